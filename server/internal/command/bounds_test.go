package command

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

const testBound = 64 << 10

func newBoundedHarness(t testing.TB) *harness {
	h := newHarness(t)
	h.session.call.engine.bounds = bounds{replies: testBound, growth: testBound}
	return h
}

func formatEach(format string, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf(format, i))
	}
	return lines
}

func TestOneReplyIsBounded(t *testing.T) {
	h := newBoundedHarness(t)
	names := formatEach("%0100d", 1000)
	h.do("SADD set " + strings.Join(names, " "))
	h.do("MSET " + strings.Join(names, " v ") + " v")
	h.do("SET short " + names[0])
	h.do("SET long " + strings.Repeat("x", 2*testBound))
	h.do("BITMAP.FILL bits 0 99999 1")
	for _, line := range []string{
		"SMEMBERS set", "SUNION set set", "SRANDMEMBER set -1000", "SSCAN set 0 COUNT 9999", "KEYS *", "SCAN 0 COUNT 9999",
		"MGET" + strings.Repeat(" short", 1000), "GET long", "MGET long", "BITMAP.EXPORT long", "BITMAP.RANGE bits - +",
	} {
		h.expect(line, "(error) "+string(errReplyTooLong))
		h.expect("SCARD set", integer(1000))
	}
	if got := h.do("SPOP set 1000"); strings.Count(got, "\n") != 999 {
		t.Errorf("SPOP lost members: %.200s", got)
	}
}

func TestClientListStopsAtTheBound(t *testing.T) {
	h := newBoundedHarness(t)
	h.must(h.session.Connect(Peer{}))
	h.do("CLIENT SETNAME " + strings.Repeat("x", testBound/2))
	request := splitLine("CLIENT LIST ID" + strings.Repeat(" 1", 1000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reply := h.send(request)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !strings.Contains(string(reply), string(errReplyTooLong)) || taken > 100*testBound {
		t.Errorf("took %d bytes to reply %.100q", taken, reply)
	}
}

func TestEveryWriteRunsWhenRepliesOverflow(t *testing.T) {
	for _, read := range []string{"SMEMBERS set", "BITMAP.RANGE bits - +", "CHECKIN.CALENDAR b u 1970..2099", "GET long", "KEYS *", "COMMAND DOCS SET"} {
		h := newBoundedHarness(t)
		h.do("SADD set " + strings.Join(formatEach("%0100d", 100), " "))
		h.do("MSET long " + strings.Repeat("x", 20_000) + " " + strings.Repeat("k", 10_000) + " v")
		h.do("BITMAP.FILL bits 0 999 1")
		lines := []string{"INCR n"}
		for range 200 {
			lines = append(lines, read)
		}
		got := h.execLines(append(lines, "SELECT 0", "INCR n")...)
		if !strings.HasPrefix(got, "*203\r\n:1\r\n") || !strings.HasSuffix(got, "-"+string(errReplyTooLong)+"\r\n+OK\r\n:2\r\n") || len(got) > 2*testBound {
			t.Errorf("%s: %d bytes that end in %q", read, len(got), got[max(0, len(got)-100):])
		}
		h.expect("GET n", `"2"`)
	}
}

func TestTransactionThatGrowsTooMuchIsUndone(t *testing.T) {
	for _, write := range []string{
		"BITMAP.FILL k%d 0 9999999 1", "BITOP NOT k%d wide", "BITOP OR k%d long", "COPY long k%d", "SUNIONSTORE k%d set", "GETEX long EX 1%d",
		"INCRBYFLOAT k%d 1e4000", "INCREX k%d BYFLOAT 1e4000",
	} {
		for name, prepare := range map[string]func(*harness){"unsaved": func(*harness) {}, "on disk": (*harness).restart} {
			t.Run(write+"/"+name, func(t *testing.T) {
				h := newHarness(t)
				h.do("MSET short a gone b long " + strings.Repeat("x", 20_000))
				h.do("SETBIT wide 9999999 0")
				h.do("SADD set " + strings.Join(formatEach("%0100d", 100), " "))
				h.do("CHECKIN.SIGN board ada")
				prepare(h)
				h.session.call.engine.bounds.growth = testBound
				got := h.execLines(append([]string{
					"APPEND short b", "DEL gone", "SETBIT long 0 1", "SADD set new", "CHECKIN.SIGN board bob", "EXPIRE set 9",
					"SELECT 1", "SET other 1", "FLUSHDB", "SELECT 0",
				}, formatEach(write, 500)...)...)
				if want := "-" + errorText(execAborted(errGrowth)) + "\r\n"; got != want {
					t.Fatalf("EXEC gave %.200q", got)
				}
				for _, then := range []func(){h.crash, h.restart, func() {}} {
					h.expect("MGET short gone k0", "1) \"a\"\n2) \"b\"\n3) (nil)")
					for line, want := range map[string]int64{
						"DBSIZE": 6, "GETBIT long 0": 0, "SCARD set": 100, "TTL set": -1, "TTL long": -1, "CHECKIN.COUNT board bob": 0,
					} {
						h.expect(line, fmt.Sprint("(integer) ", want))
					}
					then()
				}
			})
		}
	}
}

func TestTransactionMayReuseItsMemory(t *testing.T) {
	h := newBoundedHarness(t)
	h.do("SETBIT kept 99999 1")
	var lines []string
	for i := range 100 {
		lines = append(lines, "BITMAP.FILL scratch 0 9999999 1", "DEL scratch", fmt.Sprintf("SETBIT kept %d 1", i))
	}
	if got, want := h.execLines(lines...), "*300\r\n"+strings.Repeat(":10000000\r\n:1\r\n:0\r\n", 100); got != want {
		t.Fatalf("EXEC gave %.200q", got)
	}
	for _, then := range []func(){h.crash, h.restart, func() {}} {
		h.expect("BITCOUNT kept", integer(101))
		then()
	}
}

func TestNoReplyRepeatsAPassword(t *testing.T) {
	h := newHarness(t)
	h.expect("CONFIG SET slowlog-log-slower-than 0", "OK")
	for _, line := range []string{
		"AUTH sesame", "AUTH admin sesame", "AUTH a b sesame", "HELLO 3 AUTH sesame", "HELLO 3 AUTH admin sesame", "HELLO sesame",
		"CONFIG SET requirepass sesame nothing 1", "CONFIG SET requirepass open sesame", "CONFIG SET masterauth sesame",
		"MULTI", "AUTH sesame", "CONFIG SET requirepass sesame requirepass sesame", "EXEC", "SLOWLOG GET -1", "CLIENT LIST", "INFO",
	} {
		if got := h.do(line); strings.Contains(got, "sesame") {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestReplyStopsGrowingOnceItsClientIsDropped(t *testing.T) {
	h := newHarness(t)
	h.do("BITMAP.FILL ids 0 19999999 1")
	h.do("SADD set " + strings.Repeat("x", 50_000))
	h.do("SETRANGE long 0 " + strings.Repeat("x", 2<<20))
	h.must(h.session.Connect(Peer{Drop: func() {}}))
	own, other := h.session.Account().NewGauge(), h.session.call.engine.clientMemory.Open(func() {}).NewGauge()
	own.Set(3 * minClientMemory)
	other.Set(2 * minClientMemory)
	for _, line := range []string{"BITMAP.RANGE ids - +", "SRANDMEMBER set -4000", "GET long"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		h.expect(line, "(error) "+string(errClientMemory))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 20<<20 {
			t.Errorf("%s took %d bytes", line, after.TotalAlloc-before.TotalAlloc)
		}
	}
	h.do("GETDEL long")
	h.expect("EXISTS long", integer(0))
}
