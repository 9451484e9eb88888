package command

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestTransfersSurviveRestarts(t *testing.T) {
	const length = 100_000
	for name, restart := range map[string]func(*harness){"none": func(*harness) {}, "crash": (*harness).crash, "clean": (*harness).restart} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, value := newHarness(t), strings.Repeat("U", length)
			for _, step := range [][2]string{
				{"SET big " + value + " EX 60", "OK"},
				{`COPY big ""`, integer(1)},
				{"COPY big far DB 2", integer(1)},
				{"SETRANGE big 50000 changed", integer(length)},
				{"SET target old", "OK"},
				{`RENAME "" target`, "OK"},
				{"MOVE target 2", integer(1)},
				{"COPY big target", integer(1)},
				{"MOVE target 2", integer(0)},
				{"GETRANGE target 49999 50007", `"UchangedU"`},
				{"DEL big", integer(1)},
				{"KEYS *", `1) "target"`},
				{"FLUSHDB", "OK"},
			} {
				h.expect(step[0], step[1])
				restart(h)
			}
			h.must(h.store.Checkpoint())
			h.expect("SELECT 2", "OK")
			h.expect("DBSIZE", integer(2))
			for _, key := range []string{"far", "target"} {
				h.expectWire("GET "+key, bulk([]byte(value)))
				h.expect("TTL "+key, integer(60))
			}
			h.advance(time.Minute + time.Millisecond)
			h.expect("KEYS *", "(empty array)")
			h.expect("RANDOMKEY", "(nil)")
		})
	}
}

func TestCopiesOfSetsAndBoardsAreIndependent(t *testing.T) {
	h := newHarness(t)
	for _, line := range []string{
		"SADD set a b", "COPY set set2", "SREM set a", "RENAME set2 set3",
		"CHECKIN.SIGN board 7", "COPY board board2", "CHECKIN.SIGN board 7 2024-10-05", "RENAME board2 board3",
	} {
		h.do(line)
	}
	for _, restart := range []func(){func() {}, h.crash, h.restart} {
		restart()
		h.expect("SCARD set", integer(1))
		h.expect("SCARD set3", integer(2))
		h.expect("CHECKIN.COUNT board 7", integer(2))
		h.expect("CHECKIN.COUNT board3 7", integer(1))
		h.expect("SCAN 0 TYPE CHECKIN MATCH *3", numbered(`"0"`, `1) "board3"`))
	}
}

func TestTransferRefusals(t *testing.T) {
	h := newHarness(t)
	h.do("SET k v")
	for line, want := range map[string]replyError{
		"RENAME missing missing": errNoSuchKey,
		"RENAMENX missing k":     errNoSuchKey,
		"COPY k k":               errSameKey,
		"COPY k k DB 1 DB 0":     errSameKey,
		"COPY k j DB 16 DB 1":    errDatabaseRange,
		"COPY k j DB DB 1":       errNotInteger,
		"COPY k j DB 1 DB":       errSyntax,
		"MOVE k 0":               errSameKey,
		"MOVE k -1":              errDatabaseRange,
	} {
		h.expect(line, "(error) "+string(want))
	}
	h.expect("RENAME k k", "OK")
	h.expect("RENAMENX k k", integer(0))
	h.expect("KEYS *", `1) "k"`)
}

func TestObjectEncoding(t *testing.T) {
	h := newHarness(t)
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
		h.do("DEL k")
		h.do(line)
		h.expect("OBJECT ENCODING k", strconv.Quote(want))
	}
}

func TestMemoryUsageFollowsTheBitsThatAreSet(t *testing.T) {
	h := newHarness(t)
	h.do("SETBIT sparse 4000000000 1")
	h.do("SET dense " + strings.Repeat("U", 100_000))
	for key, want := range map[string][2]int{"sparse": {20, 1000}, "dense": {100_000, 120_000}} {
		var size int
		_, err := fmt.Sscanf(h.do("MEMORY USAGE "+key+" SAMPLES 0"), "(integer) %d", &size)
		if err != nil || size < want[0] || size > want[1] {
			t.Errorf("%s takes %d bytes (%v), want within %v", key, size, err, want)
		}
	}
}
