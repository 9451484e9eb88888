package command

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/resp"
)

func TestCheckinBoardCommandsNameWhatIsWrong(t *testing.T) {
	h := newHarness(t)
	for line, want := range map[string]string{
		"CONFIG b WEEKEND sat TZ Mars": `ERR unknown time zone "Mars"`,
		"CONFIG b TZ":                  "ERR TZ needs",
		"CONFIG b DAYSTART":            "ERR DAYSTART needs",
		"CONFIG b DAYSTART 24:00":      `ERR DAYSTART "24:00" is not a time`,
		"CONFIG b MAKEUP 7":            "ERR MAKEUP needs",
		"CONFIG b MAKEUP -1 3":         `ERR MAKEUP window "-1"`,
		"CONFIG b MAKEUP 7 x":          `ERR MAKEUP quota "x"`,
		"CONFIG b WEEKEND sat,s":       `ERR WEEKEND "s" is not a day`,
		`CONFIG b WEEKEND ""`:          "ERR WEEKEND needs",
		"CONFIG b COLOUR red":          `ERR unknown option "COLOUR"`,
		"HOLIDAY b today OFF":          `ERR unknown option "OFF"`,
		"HOLIDAY b today REST UTC":     `ERR syntax error at "UTC"`,
		"HOLIDAY b all REST":           "ERR period 1970-01-01..2099-12-31 has 47482 days",
		"EXCUSE b u 2024..2025-01-01":  "ERR period 2024-01-01..2025-01-01 has 367 days",
		"EXCUSE b u TZ UTC":            "ERR wrong number of arguments",
		"MAKEUP b u TZ UTC":            "ERR wrong number of arguments",
		"MAKEUP b u today":             "NOTPAST 2024-10-06",
		"MAKEUP b u 2024-09-05":        "WINDOW 2024-09-05",
		"STATS b u today":              `ERR syntax error at "today"`,
		"TRIM b 2024":                  `ERR "2024" is more than one day`,
		"TRIM b today TZ Mars":         `ERR unknown time zone "Mars"`,
		`FORGET b ""`:                  "ERR a user must be",
	} {
		if got := h.do("CHECKIN." + line); !strings.HasPrefix(got, "(error) "+want) {
			t.Errorf("> %s\ngot %s\nwant the error %s", line, got, want)
		}
	}
	for _, idle := range []string{"CONFIG b", "CONFIG b MAKEUP 30 31 TZ default", "HOLIDAY b week DEFAULT", "TRIM b today", "FORGET b u"} {
		if got := h.do("CHECKIN." + idle); strings.HasPrefix(got, "(error)") {
			t.Errorf("> %s\ngot %s", idle, got)
		}
	}
	h.expect("EXISTS b", integer(0))
}

func TestCheckinConfigReadsOrdinarySpellings(t *testing.T) {
	h := newHarness(t)
	want := numbered(`"tz"`, `"America/New_York"`, `"daystart"`, `"04:30"`, `"window"`, integer(30),
		`"quota"`, integer(31), `"weekend"`, `"sat,sun"`, `"users"`, integer(0))
	h.expect(`CHECKIN.CONFIG b tz america/new_york daystart 4:30 weekend "Sunday, SAT"`, want)
	h.crash()
	h.expect("CHECKIN.CONFIG b", want)
}

func TestCheckinTrimOfLeaveAloneIsDurable(t *testing.T) {
	h := newHarness(t)
	h.expect("CHECKIN.EXCUSE b u yesterday..today", integer(2))
	h.expect("CHECKIN.TRIM b today", integer(0))
	h.crash()
	h.expect("CHECKIN.CALENDAR b u yesterday..today", `"0E"`)
}

func TestCheckinTrimRefusesTheFuture(t *testing.T) {
	h := newHarness(t)
	h.given("CHECKIN.LOAD b u yesterday today")
	h.setClockTo("2024-10-06T11:00:00Z")
	for _, date := range []string{"2062-01-01", "2024-10-07", "2024-10-07T00:00:00Z", "2024-10-06 TZ Etc/GMT+12"} {
		h.expectError("CHECKIN.TRIM b "+date, "is in the future")
	}
	h.expect("CHECKIN.TRIM b today", integer(1))
	h.expect("CHECKIN.COUNT b u", integer(1))
}

func TestCheckinReplaysATrimOfAFutureDate(t *testing.T) {
	h := newHarness(t)
	h.given("CHECKIN.SIGN b u")
	h.setClockTo("2062-01-01T12:00:00Z")
	h.given("CHECKIN.TRIM b today", "CHECKIN.SIGN b other 2024-10-06")
	h.setClockTo("2024-10-06T12:00:00Z")
	h.crash()
	h.expect("CHECKIN.USERS b 0 all", numbered(`"0"`, numbered(`"other"`)))
}

func TestCheckinScreenDoesNotAllocate(t *testing.T) {
	h := newHarness(t)
	h.do("CHECKIN.CONFIG b TZ Asia/Tokyo WEEKEND sat,sun")
	h.do("CHECKIN.HOLIDAY b 2024-10-01 REST")
	h.do("CHECKIN.MAKEUP b u yesterday")
	for _, name := range []string{"SIGN", "STREAK", "STATS"} {
		request := splitLine("CHECKIN." + name + " b u")
		if allocs := testing.AllocsPerRun(100, func() { h.session.Execute(request); h.replies.Rewind(resp.Mark{}) }); allocs != 0 {
			t.Errorf("CHECKIN.%s: %v allocations", name, allocs)
		}
	}
	h.expect("CHECKIN.STREAK b u", integer(2))
}

// BenchmarkCheckinSeries pipelines commands on random users out of a million.
func BenchmarkCheckinSeries(b *testing.B) {
	const users = 1_000_000
	h := newHarness(b)
	sign := h.signer("yesterday")
	for user := range users {
		sign(user)
	}
	for _, name := range []string{"SIGN", "STREAK", "STATS"} {
		b.Run(name, func(b *testing.B) {
			random, requests := rand.New(rand.NewPCG(1, 1)), make([][][]byte, 32)
			for i := range requests {
				requests[i] = splitLine("CHECKIN." + name + " daily user")
			}
			b.ReportAllocs()
			for done := 0; done < b.N; {
				for _, request := range requests {
					request[2] = strconv.AppendInt(request[2][:0], random.Int64N(users), 10)
				}
				h.replies.Rewind(resp.Mark{})
				done += h.session.ExecuteSome(requests)
			}
		})
	}
}
