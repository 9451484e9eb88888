package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

const testBound = 64 << 10

func newBoundedHarness(t testing.TB) *commandtest.Harness {
	h := commandtest.New(t)
	h.Engine.LimitReplies(testBound)
	h.Engine.LimitGrowth(testBound)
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
	h.Do("SADD set " + strings.Join(names, " "))
	h.Do("MSET " + strings.Join(names, " v ") + " v")
	h.Do("SET short " + names[0])
	h.Do("SET long " + strings.Repeat("x", 2*testBound))
	h.Do("BITMAP.FILL bits 0 99999 1")
	for _, line := range []string{
		"SMEMBERS set", "SUNION set set", "SRANDMEMBER set -1000", "SSCAN set 0 COUNT 9999", "KEYS *", "SCAN 0 COUNT 9999",
		"MGET" + strings.Repeat(" short", 1000), "GET long", "MGET long", "BITMAP.EXPORT long", "BITMAP.RANGE bits - +",
	} {
		h.Expect(line, "(error) "+string(engine.ErrReplyTooLong))
		h.Expect("SCARD set", commandtest.Integer(1000))
	}
	if got := h.Do("SPOP set 1000"); strings.Count(got, "\n") != 999 {
		t.Errorf("SPOP lost members: %.200s", got)
	}
}

func TestClientListStopsAtTheBound(t *testing.T) {
	h := newBoundedHarness(t)
	h.Must(h.Session.Connect(engine.Peer{}))
	h.Do("CLIENT SETNAME " + strings.Repeat("x", testBound/2))
	request := commandtest.SplitLine("CLIENT LIST ID" + strings.Repeat(" 1", 1000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reply := h.Send(request)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !strings.Contains(string(reply), string(engine.ErrReplyTooLong)) || taken > 100*testBound {
		t.Errorf("took %d bytes to reply %.100q", taken, reply)
	}
}

func TestEveryWriteRunsWhenRepliesOverflow(t *testing.T) {
	for _, read := range []string{"SMEMBERS set", "BITMAP.RANGE bits - +", "CHECKIN.CALENDAR b u 1970..2099", "GET long", "KEYS *", "COMMAND DOCS SET"} {
		h := newBoundedHarness(t)
		h.Do("SADD set " + strings.Join(formatEach("%0100d", 100), " "))
		h.Do("MSET long " + strings.Repeat("x", 20_000) + " " + strings.Repeat("k", 10_000) + " v")
		h.Do("BITMAP.FILL bits 0 999 1")
		lines := []string{"INCR n"}
		for range 200 {
			lines = append(lines, read)
		}
		got := execLines(h, append(lines, "SELECT 0", "INCR n")...)
		if !strings.HasPrefix(got, "*203\r\n:1\r\n") || !strings.HasSuffix(got, "-"+string(engine.ErrReplyTooLong)+"\r\n+OK\r\n:2\r\n") || len(got) > 2*testBound {
			t.Errorf("%s: %d bytes that end in %q", read, len(got), got[max(0, len(got)-100):])
		}
		h.Expect("GET n", `"2"`)
	}
}

func TestTransactionThatGrowsTooMuchIsUndone(t *testing.T) {
	for _, write := range []string{
		"BITMAP.FILL k%d 0 9999999 1", "BITOP NOT k%d wide", "BITOP OR k%d long", "COPY long k%d", "SUNIONSTORE k%d set", "GETEX long EX 1%d",
		"INCRBYFLOAT k%d 1e4000", "INCREX k%d BYFLOAT 1e4000",
	} {
		for name, prepare := range map[string]func(*commandtest.Harness){"unsaved": func(*commandtest.Harness) {}, "on disk": (*commandtest.Harness).Restart} {
			t.Run(write+"/"+name, func(t *testing.T) {
				h := commandtest.New(t)
				h.Do("MSET short a gone b long " + strings.Repeat("x", 20_000))
				h.Do("SETBIT wide 9999999 0")
				h.Do("SADD set " + strings.Join(formatEach("%0100d", 100), " "))
				h.Do("CHECKIN.SIGN board ada")
				prepare(h)
				h.Engine.LimitGrowth(testBound)
				got := execLines(h, append([]string{
					"APPEND short b", "DEL gone", "SETBIT long 0 1", "SADD set new", "CHECKIN.SIGN board bob", "EXPIRE set 9",
					"SELECT 1", "SET other 1", "FLUSHDB", "SELECT 0",
				}, formatEach(write, 500)...)...)
				if want := "-" + engine.ErrorText(engine.ExecAborted(engine.ErrGrowth)) + "\r\n"; got != want {
					t.Fatalf("EXEC gave %.200q", got)
				}
				for _, then := range []func(){h.Crash, h.Restart, func() {}} {
					h.Expect("MGET short gone k0", "1) \"a\"\n2) \"b\"\n3) (nil)")
					for line, want := range map[string]int64{
						"DBSIZE": 6, "GETBIT long 0": 0, "SCARD set": 100, "TTL set": -1, "TTL long": -1, "CHECKIN.COUNT board bob": 0,
					} {
						h.Expect(line, fmt.Sprint("(integer) ", want))
					}
					then()
				}
			})
		}
	}
}

func TestTransactionMayReuseItsMemory(t *testing.T) {
	h := newBoundedHarness(t)
	h.Do("SETBIT kept 99999 1")
	var lines []string
	for i := range 100 {
		lines = append(lines, "BITMAP.FILL scratch 0 9999999 1", "DEL scratch", fmt.Sprintf("SETBIT kept %d 1", i))
	}
	if got, want := execLines(h, lines...), "*300\r\n"+strings.Repeat(":10000000\r\n:1\r\n:0\r\n", 100); got != want {
		t.Fatalf("EXEC gave %.200q", got)
	}
	for _, then := range []func(){h.Crash, h.Restart, func() {}} {
		h.Expect("BITCOUNT kept", commandtest.Integer(101))
		then()
	}
}

func TestNoReplyRepeatsAPassword(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("CONFIG SET slowlog-log-slower-than 0", "OK")
	for _, line := range []string{
		"AUTH sesame", "AUTH admin sesame", "AUTH a b sesame", "HELLO 3 AUTH sesame", "HELLO 3 AUTH admin sesame", "HELLO sesame",
		"CONFIG SET requirepass sesame nothing 1", "CONFIG SET requirepass open sesame", "CONFIG SET masterauth sesame",
		"MULTI", "AUTH sesame", "CONFIG SET requirepass sesame requirepass sesame", "EXEC", "SLOWLOG GET -1", "CLIENT LIST", "INFO",
	} {
		if got := h.Do(line); strings.Contains(got, "sesame") {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestReplyStopsGrowingOnceItsClientIsDropped(t *testing.T) {
	h := commandtest.New(t)
	h.Do("BITMAP.FILL ids 0 19999999 1")
	h.Do("SADD set " + strings.Repeat("x", 50_000))
	h.Do("SETRANGE long 0 " + strings.Repeat("x", 2<<20))
	h.Must(h.Session.Connect(engine.Peer{Drop: func() {}}))
	own, other := h.Session.Account().NewGauge(), h.Engine.ClientPool().Open(func() {}).NewGauge()
	own.Set(3 * engine.MinClientMemory)
	other.Set(2 * engine.MinClientMemory)
	for _, line := range []string{"BITMAP.RANGE ids - +", "SRANDMEMBER set -4000", "GET long"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		h.Expect(line, "(error) "+string(engine.ErrClientMemory))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 20<<20 {
			t.Errorf("%s took %d bytes", line, after.TotalAlloc-before.TotalAlloc)
		}
	}
	h.Do("GETDEL long")
	h.Expect("EXISTS long", commandtest.Integer(0))
}
