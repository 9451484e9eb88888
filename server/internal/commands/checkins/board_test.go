package checkins_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/resp"
)

func TestCheckinBoardCommandsNameWhatIsWrong(t *testing.T) {
	h := commandtest.New(t)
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
		if got := h.Do("CHECKIN." + line); !strings.HasPrefix(got, "(error) "+want) {
			t.Errorf("> %s\ngot %s\nwant the error %s", line, got, want)
		}
	}
	for _, idle := range []string{"CONFIG b", "CONFIG b MAKEUP 30 31 TZ default", "HOLIDAY b week DEFAULT", "TRIM b today", "FORGET b u"} {
		if got := h.Do("CHECKIN." + idle); strings.HasPrefix(got, "(error)") {
			t.Errorf("> %s\ngot %s", idle, got)
		}
	}
	h.Expect("EXISTS b", commandtest.Integer(0))
}

func TestCheckinConfigReadsOrdinarySpellings(t *testing.T) {
	h := commandtest.New(t)
	want := commandtest.Numbered(`"tz"`, `"America/New_York"`, `"daystart"`, `"04:30"`, `"window"`, commandtest.Integer(30),
		`"quota"`, commandtest.Integer(31), `"weekend"`, `"sat,sun"`, `"users"`, commandtest.Integer(0))
	h.Expect(`CHECKIN.CONFIG b tz america/new_york daystart 4:30 weekend "Sunday, SAT"`, want)
	h.Crash()
	h.Expect("CHECKIN.CONFIG b", want)
}

func TestCheckinTrimOfLeaveAloneIsDurable(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("CHECKIN.EXCUSE b u yesterday..today", commandtest.Integer(2))
	h.Expect("CHECKIN.TRIM b today", commandtest.Integer(0))
	h.Crash()
	h.Expect("CHECKIN.CALENDAR b u yesterday..today", `"0E"`)
}

func TestCheckinTrimRefusesTheFuture(t *testing.T) {
	h := commandtest.New(t)
	given(h, "CHECKIN.LOAD b u yesterday today")
	h.SetClockTo("2024-10-06T11:00:00Z")
	for _, date := range []string{"2062-01-01", "2024-10-07", "2024-10-07T00:00:00Z", "2024-10-06 TZ Etc/GMT+12"} {
		expectError(h, "CHECKIN.TRIM b "+date, "is in the future")
	}
	h.Expect("CHECKIN.TRIM b today", commandtest.Integer(1))
	h.Expect("CHECKIN.COUNT b u", commandtest.Integer(1))
}

func TestCheckinReplaysATrimOfAFutureDate(t *testing.T) {
	h := commandtest.New(t)
	given(h, "CHECKIN.SIGN b u")
	h.SetClockTo("2062-01-01T12:00:00Z")
	given(h, "CHECKIN.TRIM b today", "CHECKIN.SIGN b other 2024-10-06")
	h.SetClockTo("2024-10-06T12:00:00Z")
	h.Crash()
	h.Expect("CHECKIN.USERS b 0 all", commandtest.Numbered(`"0"`, commandtest.Numbered(`"other"`)))
}

func TestCheckinScreenDoesNotAllocate(t *testing.T) {
	h := commandtest.New(t)
	h.Do("CHECKIN.CONFIG b TZ Asia/Tokyo WEEKEND sat,sun")
	h.Do("CHECKIN.HOLIDAY b 2024-10-01 REST")
	h.Do("CHECKIN.MAKEUP b u yesterday")
	for _, name := range []string{"SIGN", "STREAK", "STATS"} {
		request := commandtest.SplitLine("CHECKIN." + name + " b u")
		if allocs := testing.AllocsPerRun(100, func() { h.Session.Execute(request); h.Replies.Rewind(resp.Mark{}) }); allocs != 0 {
			t.Errorf("CHECKIN.%s: %v allocations", name, allocs)
		}
	}
	h.Expect("CHECKIN.STREAK b u", commandtest.Integer(2))
}

// BenchmarkCheckinSeries pipelines commands on random users out of a million.
func BenchmarkCheckinSeries(b *testing.B) {
	const users = 1_000_000
	h := commandtest.New(b)
	sign := signer(h, "yesterday")
	for user := range users {
		sign(user)
	}
	for _, name := range []string{"SIGN", "STREAK", "STATS"} {
		b.Run(name, func(b *testing.B) {
			random, requests := rand.New(rand.NewPCG(1, 1)), make([][][]byte, 32)
			for i := range requests {
				requests[i] = commandtest.SplitLine("CHECKIN." + name + " daily user")
			}
			b.ReportAllocs()
			for done := 0; done < b.N; {
				for _, request := range requests {
					request[2] = strconv.AppendInt(request[2][:0], random.Int64N(users), 10)
				}
				h.Replies.Rewind(resp.Mark{})
				done += h.Session.ExecuteSome(requests)
			}
		})
	}
}
