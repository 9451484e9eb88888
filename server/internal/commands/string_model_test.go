package commands_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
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
		key := commandtest.Pick(tr.Rand, keys...)
		switch n := tr.IntN(100); {
		case n < 6 || step < 5:
			tr.set(key)
		case n < 8:
			tr.ExpectWire("GETDEL "+key, commandtest.Bulk(tr.model[key]))
			delete(tr.model, key)
		case n < 16:
			tr.transfer(key, commandtest.Pick(tr.Rand, keys...))
		case n < 20:
			commandtest.Pick(tr.Rand, tr.replaceIf, tr.setPair)(key)
		default:
			commandtest.Pick(tr.Rand, tr.setRange, tr.appendTo, tr.getRange, tr.setBit, tr.bitCount, tr.digest)(key)
		}
		if step%50 == 49 {
			commandtest.Pick(tr.Rand, tr.Restart, tr.Crash, func() { tr.Must(tr.Store.Checkpoint()) })()
			a, b, c := commandtest.Bulk(tr.model["a"]), commandtest.Bulk(tr.model["b"]), commandtest.Bulk(tr.model["c"])
			tr.ExpectWire("MGET a b c a", "*4\r\n"+a+b+c+a)
		}
	}
}

// patch returns bytes that are all clear, all set, sparse or dense.
func (tr *trial) patch() []byte {
	length := 1 + tr.Int64N(min(commandtest.Pick(tr.Rand, tr.shapes...).maxBits/8, commandtest.Pick[int64](tr.Rand, 4, 200, 12000)))
	p := bytes.Repeat([]byte{commandtest.Pick[byte](tr.Rand, 0, 0, 0xff)}, int(length))
	for range commandtest.Pick(tr.Rand, 0, 3, len(p)) {
		p[tr.IntN(len(p))] = byte(tr.Uint32())
	}
	return p
}

func (tr *trial) setRange(key string) {
	value, start, p := tr.model[key], tr.offset(key)/8, tr.patch()
	value.grow((start+int64(len(p)))*8 - 1)
	copy(value[start:], p)
	tr.model[key] = value
	tr.Expect(fmt.Sprintf("SETRANGE %s %d %q", key, start, p), commandtest.Integer(len(value)))
}

func (tr *trial) appendTo(key string) {
	p := tr.patch()
	tr.model[key] = append(tr.model[key], p...)
	tr.Expect(fmt.Sprintf("APPEND %s %q", key, p), commandtest.Integer(len(tr.model[key])))
}

func (tr *trial) getRange(key string) {
	value, first, last := tr.model[key], int(tr.offset(key)/8), int(tr.offset(key)/8)
	want := append([]byte{}, value[min(first, last+1, len(value)):min(last+1, len(value))]...)
	if last < len(value) && tr.IntN(2) == 0 {
		last -= len(value)
	}
	tr.ExpectWire(fmt.Sprintf("GETRANGE %s %d %d", key, first, last), commandtest.Bulk(want))
}

func digestOf(value []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(value)) }

func (tr *trial) digest(key string) {
	want := "(nil)"
	if value := tr.model[key]; value != nil {
		want = `"` + digestOf(value) + `"`
	}
	tr.Expect("DIGEST "+key, want)
}

// replaceIf compares a key with its own value, or with one that differs in a bit.
func (tr *trial) replaceIf(key string) {
	old := tr.model[key]
	other := slices.Clone(old)
	if at := tr.offset(key); tr.IntN(2) == 0 {
		other.setBit(at, 1-other.bit(at))
	}
	condition := commandtest.Pick(tr.Rand, "IFEQ", "IFNE", "IFDEQ", "IFDNE")
	holds := (old != nil && bytes.Equal(old, other)) == strings.HasSuffix(condition, "EQ")
	if strings.HasPrefix(condition, "IFD") {
		other = naive(digestOf(other))
	}
	line, result, want := "DELEX "+key, naive(nil), ":1\r\n"
	switch {
	case tr.IntN(2) == 0:
		if line, result, want = "SET "+key+" new", naive("new"), "+OK\r\n"; !holds {
			want = commandtest.Bulk(nil)
		}
	case !holds || old == nil:
		want = ":0\r\n"
	}
	if got := string(tr.Send(append(commandtest.SplitLine(line+" "+condition), other))); got != want {
		tr.T.Fatalf("%s %s: got %q, want %q", line, condition, got, want)
	}
	if holds {
		tr.model[key] = result
	}
}

func (tr *trial) setPair(key string) {
	p, q, condition := tr.patch(), tr.patch(), commandtest.Pick(tr.Rand, "", "NX", "XX")
	hasKey, hasA := tr.model[key] != nil, tr.model["a"] != nil
	want := 0
	if condition == "" || hasKey == hasA && hasA == (condition == "XX") {
		want, tr.model[key], tr.model["a"] = 1, p, q
	}
	tr.Expect(fmt.Sprintf("MSETEX 2 %s %q a %q %s", key, p, q, condition), commandtest.Integer(want))
}

func (tr *trial) transfer(from, to string) {
	if from == to || tr.model[from] == nil {
		return
	}
	tr.model[to] = slices.Clone(tr.model[from])
	if tr.IntN(3) > 0 {
		tr.Expect("COPY "+from+" "+to+" REPLACE", commandtest.Integer(1))
		return
	}
	tr.Expect("RENAME "+from+" "+to, "OK")
	delete(tr.model, from)
}
