package strs_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/commands/strs"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestSetConditions(t *testing.T) {
	h := commandtest.New(t)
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
				h.Do(setUp)
				h.Expect("SET k new "+options+" "+get, reply)
				h.Expect("GET k", after)
			}
		}
		check("DEL k", "(nil)", want.creates)
		check("SET k old", `"old"`, want.replaces)
	}
}

func TestSetComparesLongValues(t *testing.T) {
	h := commandtest.New(t)
	long := strings.Repeat("abc", engine.MaxCopyBytes)
	h.Expect("SET k "+long+"x", "OK")
	h.Expect("SET k new IFEQ "+long+"y", "(nil)")
	h.Expect("SET k new GET IFEQ "+long+"x", `"`+long+`x"`)
	h.Expect("GET k", `"new"`)
}

func TestDigestOfTheLongestStringTakesLittleMemory(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SETBIT k 4294967295 1")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	h.Expect("DIGEST k", `"8568e66b4fc96fab"`) // as Redis replies
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > engine.MaxStringBytes/16 {
		t.Errorf("allocated %d bytes", taken)
	}
	h.Do("SETBIT k 4294967296 1")
	h.Expect("DIGEST k", "(error) "+string(engine.ErrValueTooLong))
}

func TestSharedExpiryIsReplayedAsADeadline(t *testing.T) {
	h := commandtest.New(t)
	h.Do("MSETEX 2 a 1 b 2 EX 60")
	h.Do("INCREX n PX 30000")
	h.Advance(10 * time.Second)
	h.Crash()
	for key, seconds := range map[string]int{"a": 50, "b": 50, "n": 20} {
		h.Expect("TTL "+key, commandtest.Integer(seconds))
	}
}

func TestEmptyKeyAndValue(t *testing.T) {
	h := commandtest.New(t)
	h.Expect(`SET "" ""`, "OK")
	for _, restart := range []func(){h.Crash, h.Restart} {
		restart()
		h.Play(`
			> GET ""
			""
			> BITPOS "" 0
			(integer) -1
			> BITPOS missing 0
			(integer) 0`)
	}
}

func TestWrongType(t *testing.T) {
	h := commandtest.New(t)
	h.Do("CHECKIN.SIGN board 7")
	h.Expect("SET dest kept", "OK")
	for _, line := range []string{
		"SETBIT board 0 1", "GETBIT board 0", "BITCOUNT board", "BITCOUNT board -1 -2", "BITPOS board 0",
		"BITFIELD board", "BITFIELD board SET u8 0 1", "BITFIELD_RO board GET u8 0", "BITOP OR dest missing board",
		"GET board", "STRLEN board", "SET board v GET", "SET board v IFEQ v", "SET board v IFNE v",
	} {
		h.Expect(line, "(error) "+string(engine.ErrWrongType))
	}
	h.Play(`
		> SET board v NX
		(nil)
		> TYPE board
		checkin
		> BITOP OR board dest
		(integer) 4
		> GET board
		"kept"`)
}

func TestStringsPastTheLimitAreRefusedUnchanged(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SETBIT far 8000000000001 1")
	for _, line := range []string{
		"GETSET far v", "GETDEL far", "GETEX far EX 5", "MGET missing far", "GETRANGE far 0 536870912",
		"DIGEST far", "SET far v IFDNE 0123456789abcdef", "DELEX far IFDNE 0123456789abcdef",
	} {
		h.Expect(line, "(error) "+string(engine.ErrValueTooLong))
	}
	for _, line := range []string{"APPEND far x", "SETRANGE far 536870911 xy", "SETRANGE missing 9223372036854775807 x"} {
		h.Expect(line, "(error) "+string(strs.ErrStringSize))
	}
	h.Play(`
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

func TestCounters(t *testing.T) {
	h := commandtest.New(t)
	h.Play(`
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
	h.Crash()
	h.Expect("TTL n", commandtest.Integer(60))
	h.Expect("GET n", `"1.5"`)
}

func TestGetExAndGetSetChangeTheDeadline(t *testing.T) {
	commandtest.New(t).Play(`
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
