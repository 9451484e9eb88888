package keys_test

import (
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func TestExpiryAcrossRestarts(t *testing.T) {
	for name, restart := range map[string]func(*commandtest.Harness){"clean": (*commandtest.Harness).Restart, "crash": (*commandtest.Harness).Crash} {
		t.Run(name, func(t *testing.T) {
			h := commandtest.New(t)
			h.Play(`
				> SETBIT long 1000000 1
				(integer) 0
				> EXPIRE long 100
				(integer) 1
				> SET short v EX 10
				OK
				> SET renewed v EX 10
				OK
				> EXPIRE renewed 1000
				(integer) 1`)
			h.Advance(40 * time.Second)
			restart(h)
			h.Play(`
				> TTL long
				(integer) 60
				> SETBIT long 5 1
				(integer) 0
				> GET short
				(nil)
				> TTL renewed
				(integer) 960`)
			h.Advance(61 * time.Second)
			h.Expect("SETBIT long 7 1", "(integer) 0")
			restart(h)
			h.Play(`
				> GET long
				"\x01"
				> TTL long
				(integer) -1
				> EXISTS short renewed
				(integer) 1`)
		})
	}
}

func TestExpireConditions(t *testing.T) {
	h := commandtest.New(t)
	// For a key with no deadline, an earlier one, the same and a later one.
	before := []string{"", "EX 50", "EX 100", "EX 200"}
	kept := []int{-1, 50, 100, 200}
	for options, changes := range map[string][]int{
		"":      {1, 1, 1, 1},
		"NX":    {1, 0, 0, 0},
		"XX":    {0, 1, 1, 1},
		"GT":    {0, 1, 0, 0},
		"lt":    {1, 0, 0, 1},
		"XX LT": {0, 0, 0, 1},
	} {
		h.Expect("EXPIRE missing 100 "+options, "(integer) 0")
		for _, line := range []string{"EXPIRE k 100 ", "EXPIREAT k 1728216100 "} {
			for i, changed := range changes {
				h.Expect("SET k v "+before[i], "OK")
				h.Expect(line+options, commandtest.Integer(changed))
				h.Expect("TTL k", commandtest.Integer([]int{kept[i], 100}[changed]))
			}
		}
	}
}

func TestDeadlines(t *testing.T) {
	h := commandtest.New(t)
	for lines, ttl := range map[string]int64{
		"SET k v PX 1499":                     1,
		"SET k v PX 1500":                     2,
		"SET k v EX x EX 7":                   7,
		"SET k v EXAT 1728216009":             9,
		"SET k v PXAT 1728216009000":          9,
		"SET k v PXAT 9223372036854775807":    9223370308638776,
		"SET k v; SET k v PXAT 1":             -2,
		"SET k v EX 5; SET k w":               -1,
		"SET k v EX 5; SET k w KEEPTTL":       5,
		"SET k v EX 5; SET k w NX EXAT 1":     5,
		"SET k v EX 5; BITFIELD k SET u8 9 1": 5,
		"SET k v; EXPIRE k 0":                 -2,
		"SET k v; EXPIREAT k 0":               -2,
		"SET k v; EXPIRE k -1 GT":             -1,
	} {
		for line := range strings.SplitSeq(lines, ";") {
			h.Do(line)
		}
		if got := h.Do("TTL k"); got != commandtest.Integer(ttl) {
			t.Errorf("%s: TTL is %s, want %d", lines, got, ttl)
		}
	}
}

func TestFlushAllSurvivesRestarts(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SETBIT stored 1000000 1", "(integer) 0")
	h.Restart()
	h.Play(`
		> SET journaled v
		OK
		> FLUSHALL ASYNC
		OK
		> SET later v
		OK`)
	for _, restart := range []func(){h.Crash, h.Restart} {
		restart()
		h.Play(`
			> DBSIZE
			(integer) 1
			> EXISTS stored journaled
			(integer) 0
			> GET later
			"v"`)
	}
}
