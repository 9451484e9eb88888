package keys_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/commands/keys"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestTransfersSurviveRestarts(t *testing.T) {
	const length = 100_000
	for name, restart := range map[string]func(*commandtest.Harness){"none": func(*commandtest.Harness) {}, "crash": (*commandtest.Harness).Crash, "clean": (*commandtest.Harness).Restart} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, value := commandtest.New(t), strings.Repeat("U", length)
			for _, step := range [][2]string{
				{"SET big " + value + " EX 60", "OK"},
				{`COPY big ""`, commandtest.Integer(1)},
				{"COPY big far DB 2", commandtest.Integer(1)},
				{"SETRANGE big 50000 changed", commandtest.Integer(length)},
				{"SET target old", "OK"},
				{`RENAME "" target`, "OK"},
				{"MOVE target 2", commandtest.Integer(1)},
				{"COPY big target", commandtest.Integer(1)},
				{"MOVE target 2", commandtest.Integer(0)},
				{"GETRANGE target 49999 50007", `"UchangedU"`},
				{"DEL big", commandtest.Integer(1)},
				{"KEYS *", `1) "target"`},
				{"FLUSHDB", "OK"},
			} {
				h.Expect(step[0], step[1])
				restart(h)
			}
			h.Must(h.Store.Checkpoint())
			h.Expect("SELECT 2", "OK")
			h.Expect("DBSIZE", commandtest.Integer(2))
			for _, key := range []string{"far", "target"} {
				h.ExpectWire("GET "+key, commandtest.Bulk([]byte(value)))
				h.Expect("TTL "+key, commandtest.Integer(60))
			}
			h.Advance(time.Minute + time.Millisecond)
			h.Expect("KEYS *", "(empty array)")
			h.Expect("RANDOMKEY", "(nil)")
		})
	}
}

func TestCopiesOfSetsAndBoardsAreIndependent(t *testing.T) {
	h := commandtest.New(t)
	for _, line := range []string{
		"SADD set a b", "COPY set set2", "SREM set a", "RENAME set2 set3",
		"CHECKIN.SIGN board 7", "COPY board board2", "CHECKIN.SIGN board 7 2024-10-05", "RENAME board2 board3",
	} {
		h.Do(line)
	}
	for _, restart := range []func(){func() {}, h.Crash, h.Restart} {
		restart()
		h.Expect("SCARD set", commandtest.Integer(1))
		h.Expect("SCARD set3", commandtest.Integer(2))
		h.Expect("CHECKIN.COUNT board 7", commandtest.Integer(2))
		h.Expect("CHECKIN.COUNT board3 7", commandtest.Integer(1))
		h.Expect("SCAN 0 TYPE CHECKIN MATCH *3", commandtest.Numbered(`"0"`, `1) "board3"`))
	}
}

func TestTransferRefusals(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SET k v")
	for line, want := range map[string]engine.Error{
		"RENAME missing missing": keys.ErrNoSuchKey,
		"RENAMENX missing k":     keys.ErrNoSuchKey,
		"COPY k k":               keys.ErrSameKey,
		"COPY k k DB 1 DB 0":     keys.ErrSameKey,
		"COPY k j DB 16 DB 1":    engine.ErrDatabaseRange,
		"COPY k j DB DB 1":       engine.ErrNotInteger,
		"COPY k j DB 1 DB":       engine.ErrSyntax,
		"MOVE k 0":               keys.ErrSameKey,
		"MOVE k -1":              engine.ErrDatabaseRange,
	} {
		h.Expect(line, "(error) "+string(want))
	}
	h.Expect("RENAME k k", "OK")
	h.Expect("RENAMENX k k", commandtest.Integer(0))
	h.Expect("KEYS *", `1) "k"`)
}

func TestObjectEncoding(t *testing.T) {
	h := commandtest.New(t)
	numbers := func(n int) (words string) {
		for i := range n {
			words += " " + strconv.Itoa(i)
		}
		return words
	}
	for line, want := range map[string]string{
		"SET k -12":                         "int",
		"SET k " + strings.Repeat("v", 40):  "embstr",
		"SET k " + strings.Repeat("v", 41):  "raw",
		"CHECKIN.SIGN k 7":                  "raw",
		"SADD k" + numbers(512):             "intset",
		"SADD k" + numbers(513):             "hashtable",
		"SADD k x" + numbers(127):           "listpack",
		"SADD k x" + numbers(128):           "hashtable",
		"SADD k " + strings.Repeat("v", 65): "hashtable",
	} {
		h.Do("DEL k")
		h.Do(line)
		h.Expect("OBJECT ENCODING k", strconv.Quote(want))
	}
}

func TestMemoryUsageFollowsTheBitsThatAreSet(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SETBIT sparse 4000000000 1")
	h.Do("SET dense " + strings.Repeat("U", 100_000))
	for key, want := range map[string][2]int{"sparse": {20, 1000}, "dense": {100_000, 120_000}} {
		var size int
		_, err := fmt.Sscanf(h.Do("MEMORY USAGE "+key+" SAMPLES 0"), "(integer) %d", &size)
		if err != nil || size < want[0] || size > want[1] {
			t.Errorf("%s takes %d bytes (%v), want within %v", key, size, err, want)
		}
	}
}
