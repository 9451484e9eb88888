package command

import (
	"bytes"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestSetConditions(t *testing.T) {
	h := newHarness(t)
	for options, want := range map[string]struct{ creates, replaces bool }{
		"":                    {true, true},
		"NX":                  {true, false},
		"xx xx":               {false, true},
		"IFEQ old":            {false, true},
		"IFEQ odd":            {false, false},
		"IFEQ older":          {false, false},
		"IFNE old":            {true, false},
		"IFNE odd":            {true, true},
		"IFEQ odd IFEQ old":   {false, true},
		"IFEQ old NX":         {false, false},
		"IFNE odd XX KEEPTTL": {false, true},
	} {
		check := func(setUp, old string, stores bool) {
			reply, after := "(nil)", old
			if stores {
				reply, after = "OK", `"new"`
			}
			for get, reply := range map[string]string{"": reply, "GET": old} {
				h.do(setUp)
				h.expect("SET k new "+options+" "+get, reply)
				h.expect("GET k", after)
			}
		}
		check("DEL k", "(nil)", want.creates)
		check("SET k old", `"old"`, want.replaces)
	}
}

func TestSetComparesLongValues(t *testing.T) {
	h := newHarness(t)
	long := strings.Repeat("abc", maxCopyBytes)
	h.expect("SET k "+long+"x", "OK")
	h.expect("SET k new IFEQ "+long+"y", "(nil)")
	h.expect("SET k new GET IFEQ "+long+"x", `"`+long+`x"`)
	h.expect("GET k", `"new"`)
}

func TestDigestOfTheLongestStringTakesLittleMemory(t *testing.T) {
	h := newHarness(t)
	h.do("SETBIT k 4294967295 1")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	h.expect("DIGEST k", `"8568e66b4fc96fab"`) // as Redis replies
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > maxStringBytes/16 {
		t.Errorf("allocated %d bytes", taken)
	}
	h.do("SETBIT k 4294967296 1")
	h.expect("DIGEST k", "(error) "+string(errValueTooLong))
}

func TestSharedExpiryIsReplayedAsADeadline(t *testing.T) {
	h := newHarness(t)
	h.do("MSETEX 2 a 1 b 2 EX 60")
	h.do("INCREX n PX 30000")
	h.advance(10 * time.Second)
	h.crash()
	for key, seconds := range map[string]int{"a": 50, "b": 50, "n": 20} {
		h.expect("TTL "+key, integer(seconds))
	}
}

func TestEmptyKeyAndValue(t *testing.T) {
	h := newHarness(t)
	h.expect(`SET "" ""`, "OK")
	for _, restart := range []func(){h.crash, h.restart} {
		restart()
		h.play(`
			> GET ""
			""
			> BITPOS "" 0
			(integer) -1
			> BITPOS missing 0
			(integer) 0`)
	}
}

func TestLongGetStreamsASnapshot(t *testing.T) {
	const length = 4 << 20
	h := newHarness(t)
	h.expect("SETBIT k 33554431 1", "(integer) 0")
	h.restart()

	h.session.Execute(splitLine("GET k"))
	h.session.Execute(splitLine("SETBIT k 33554430 1"))
	h.session.Execute(splitLine("DEL k"))
	h.must(h.session.Sync())
	h.must(h.store.Checkpoint())

	want := "$4194304\r\n" + strings.Repeat("\x00", length-1) + "\x01\r\n:0\r\n:1\r\n+PONG\r\n"
	if got := h.send(splitLine("PING")); !bytes.Equal(got, []byte(want)) {
		t.Fatalf("got %d bytes ending in %q", len(got), got[max(0, len(got)-30):])
	}
	if kept := cap(h.session.call.buffer); kept > 2*maxCopyBytes {
		t.Errorf("GET expanded %d bytes at once", kept)
	}
}

func TestWrongType(t *testing.T) {
	h := newHarness(t)
	h.do("CHECKIN.SIGN board 7")
	h.expect("SET dest kept", "OK")
	for _, line := range []string{
		"SETBIT board 0 1", "GETBIT board 0", "BITCOUNT board", "BITCOUNT board -1 -2", "BITPOS board 0",
		"BITFIELD board", "BITFIELD board SET u8 0 1", "BITFIELD_RO board GET u8 0", "BITOP OR dest missing board",
		"GET board", "STRLEN board", "SET board v GET", "SET board v IFEQ v", "SET board v IFNE v",
	} {
		h.expect(line, "(error) "+string(errWrongType))
	}
	h.play(`
		> SET board v NX
		(nil)
		> TYPE board
		checkin
		> BITOP OR board dest
		(integer) 4
		> GET board
		"kept"`)
}
