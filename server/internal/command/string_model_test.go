package command

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestStringCommandsMatchModel(t *testing.T) {
	for seed, shape := range shapes() {
		t.Run(shape.name, func(t *testing.T) { runTrial(t, (*trial).runStrings, 400, seed, shape) })
	}
	t.Run("mixed", func(t *testing.T) { runTrial(t, (*trial).runStrings, 600, 100, shapes()...) })
}

func (tr *trial) runStrings(steps int) {
	keys := []string{"a", "b", "c"}
	for step := range steps {
		key := pick(tr.Rand, keys...)
		switch n := tr.IntN(100); {
		case n < 6 || step < 5:
			tr.set(key)
		case n < 8:
			tr.expectWire("GETDEL "+key, bulk(tr.model[key]))
			delete(tr.model, key)
		case n < 16:
			tr.transfer(key, pick(tr.Rand, keys...))
		case n < 20:
			pick(tr.Rand, tr.replaceIf, tr.setPair)(key)
		default:
			pick(tr.Rand, tr.setRange, tr.appendTo, tr.getRange, tr.setBit, tr.bitCount, tr.digest)(key)
		}
		if step%50 == 49 {
			pick(tr.Rand, tr.restart, tr.crash, func() { tr.must(tr.store.Checkpoint()) })()
			a, b, c := bulk(tr.model["a"]), bulk(tr.model["b"]), bulk(tr.model["c"])
			tr.expectWire("MGET a b c a", "*4\r\n"+a+b+c+a)
		}
	}
}

func bulk(value []byte) string {
	if value == nil {
		return "$-1\r\n"
	}
	return fmt.Sprintf("$%d\r\n%s\r\n", len(value), value)
}

func (h *harness) expectWire(line, want string) {
	h.t.Helper()
	if got := string(h.send(splitLine(line))); got != want {
		h.t.Fatalf("> %.300s\ngot %d bytes: %.100q\nwant %d bytes: %.100q", line, len(got), got, len(want), want)
	}
}

// patch returns bytes that are all clear, all set, sparse or dense.
func (tr *trial) patch() []byte {
	length := 1 + tr.Int64N(min(pick(tr.Rand, tr.shapes...).maxBits/8, pick[int64](tr.Rand, 4, 200, 12000)))
	p := bytes.Repeat([]byte{pick[byte](tr.Rand, 0, 0, 0xff)}, int(length))
	for range pick(tr.Rand, 0, 3, len(p)) {
		p[tr.IntN(len(p))] = byte(tr.Uint32())
	}
	return p
}

func (tr *trial) setRange(key string) {
	value, start, p := tr.model[key], tr.offset(key)/8, tr.patch()
	value.grow((start+int64(len(p)))*8 - 1)
	copy(value[start:], p)
	tr.model[key] = value
	tr.expect(fmt.Sprintf("SETRANGE %s %d %q", key, start, p), integer(len(value)))
}

func (tr *trial) appendTo(key string) {
	p := tr.patch()
	tr.model[key] = append(tr.model[key], p...)
	tr.expect(fmt.Sprintf("APPEND %s %q", key, p), integer(len(tr.model[key])))
}

func (tr *trial) getRange(key string) {
	value, first, last := tr.model[key], int(tr.offset(key)/8), int(tr.offset(key)/8)
	want := append([]byte{}, value[min(first, last+1, len(value)):min(last+1, len(value))]...)
	if last < len(value) && tr.IntN(2) == 0 {
		last -= len(value)
	}
	tr.expectWire(fmt.Sprintf("GETRANGE %s %d %d", key, first, last), bulk(want))
}

func digestOf(value []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(value)) }

func (tr *trial) digest(key string) {
	want := "(nil)"
	if value := tr.model[key]; value != nil {
		want = `"` + digestOf(value) + `"`
	}
	tr.expect("DIGEST "+key, want)
}

// replaceIf compares a key with its own value, or with one that differs in a bit.
func (tr *trial) replaceIf(key string) {
	old := tr.model[key]
	other := slices.Clone(old)
	if at := tr.offset(key); tr.IntN(2) == 0 {
		other.setBit(at, 1-other.bit(at))
	}
	condition := pick(tr.Rand, "IFEQ", "IFNE", "IFDEQ", "IFDNE")
	holds := (old != nil && bytes.Equal(old, other)) == strings.HasSuffix(condition, "EQ")
	if strings.HasPrefix(condition, "IFD") {
		other = naive(digestOf(other))
	}
	line, result, want := "DELEX "+key, naive(nil), ":1\r\n"
	switch {
	case tr.IntN(2) == 0:
		if line, result, want = "SET "+key+" new", naive("new"), "+OK\r\n"; !holds {
			want = bulk(nil)
		}
	case !holds || old == nil:
		want = ":0\r\n"
	}
	if got := string(tr.send(append(splitLine(line+" "+condition), other))); got != want {
		tr.t.Fatalf("%s %s: got %q, want %q", line, condition, got, want)
	}
	if holds {
		tr.model[key] = result
	}
}

func (tr *trial) setPair(key string) {
	p, q, condition := tr.patch(), tr.patch(), pick(tr.Rand, "", "NX", "XX")
	hasKey, hasA := tr.model[key] != nil, tr.model["a"] != nil
	want := 0
	if condition == "" || hasKey == hasA && hasA == (condition == "XX") {
		want, tr.model[key], tr.model["a"] = 1, p, q
	}
	tr.expect(fmt.Sprintf("MSETEX 2 %s %q a %q %s", key, p, q, condition), integer(want))
}

func (tr *trial) transfer(from, to string) {
	if from == to || tr.model[from] == nil {
		return
	}
	tr.model[to] = slices.Clone(tr.model[from])
	if tr.IntN(3) > 0 {
		tr.expect("COPY "+from+" "+to+" REPLACE", integer(1))
		return
	}
	tr.expect("RENAME "+from+" "+to, "OK")
	delete(tr.model, from)
}

func TestStringsPastTheLimitAreRefusedUnchanged(t *testing.T) {
	h := newHarness(t)
	h.do("SETBIT far 8000000000001 1")
	for _, line := range []string{
		"GETSET far v", "GETDEL far", "GETEX far EX 5", "MGET missing far", "GETRANGE far 0 536870912",
		"DIGEST far", "SET far v IFDNE 0123456789abcdef", "DELEX far IFDNE 0123456789abcdef",
	} {
		h.expect(line, "(error) "+string(errValueTooLong))
	}
	for _, line := range []string{"APPEND far x", "SETRANGE far 536870911 xy", "SETRANGE missing 9223372036854775807 x"} {
		h.expect(line, "(error) "+string(errStringSize))
	}
	h.play(`
		> INCR far
		(error) ERR value is not an integer or out of range
		> INCRBYFLOAT far 1
		(error) ERR value is not a valid float
		> INCREX far
		(error) ERR value is not an integer or out of range
		> INCREX far BYFLOAT 1
		(error) ERR value is not a valid float
		> DELEX far IFEQ v
		(integer) 0
		> SETRANGE far 536870911 @
		(integer) 1000000000001
		> BITCOUNT far
		(integer) 2
		> TTL far
		(integer) -1
		> DBSIZE
		(integer) 1`)
}

func TestManyMiddlingValuesStream(t *testing.T) {
	const times = 1000
	h := newHarness(t)
	h.do(fmt.Sprintf("SETRANGE k %d x", maxCopyBytes-1))
	h.session.Execute(splitLine("MGET" + strings.Repeat(" k", times)))
	if held := h.replies.Size(); held > 2*maxCopiedReplies {
		t.Errorf("the pending reply takes %d bytes", held)
	}
	value := bulk(append(make([]byte, maxCopyBytes-1), 'x'))
	h.expectWire("SETRANGE k 0 y", "*1000\r\n"+strings.Repeat(value, times)+":16384\r\n")
}

func TestCounters(t *testing.T) {
	h := newHarness(t)
	h.play(`
		> SETEX n 60 9223372036854775806
		OK
		> INCR n
		(integer) 9223372036854775807
		> INCR n
		(error) ERR increment or decrement would overflow
		> DECRBY n -9223372036854775808
		(error) ERR decrement would overflow
		> INCRBY n -9223372036854775808
		(integer) -1
		> INCRBY n -9223372036854775808
		(error) ERR increment or decrement would overflow
		> INCRBYFLOAT n inf
		(error) ERR increment would produce NaN or Infinity
		> INCRBYFLOAT n 2.5
		"1.5"
		> DECR n
		(error) ERR value is not an integer or out of range
		> APPEND empty ""
		(integer) 0
		> INCR empty
		(error) ERR value is not an integer or out of range`)
	h.crash()
	h.expect("TTL n", integer(60))
	h.expect("GET n", `"1.5"`)
}

func TestGetExAndGetSetChangeTheDeadline(t *testing.T) {
	newHarness(t).play(`
		> GETEX k EX 0
		(nil)
		> PSETEX k 1500 v
		OK
		> GETEX k EX 0
		(error) ERR invalid expire time in 'getex' command
		> GETEX k KEEPTTL
		(error) ERR syntax error
		> GETEX k
		"v"
		> PTTL k
		(integer) 1500
		> GETEX k PERSIST
		"v"
		> PEXPIRE k 10 NX
		(integer) 1
		> GETSET k w
		"v"
		> PERSIST k
		(integer) 0
		> GETEX k PXAT 1
		"w"
		> DBSIZE
		(integer) 0`)
}
