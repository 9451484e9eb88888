package checkins_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

// newSmallBoard returns a harness whose board b has users 1 and 2.
func newSmallBoard(t *testing.T) *commandtest.Harness {
	t.Helper()
	h := commandtest.New(t)
	given(h, "CHECKIN.SIGN b 1 2024-10-01", "CHECKIN.SIGN b 1", "CHECKIN.SIGN b 2", "SETBIT segment 9 1")
	return h
}

// expectUntouched checks that no command of an action writes to one of the keys.
func expectUntouched(h *commandtest.Harness, keys string, action func()) {
	h.T.Helper()
	h.Expect("WATCH "+keys, "OK")
	action()
	given(h, "MULTI")
	h.Expect("EXEC", commandtest.Numbered())
}

// datedCheckinForms has each place where a date or period goes, as %s.
func datedCheckinForms() []string {
	return []string{
		"MAKEUP b 1 %s", "EXCUSE b 1 %s", "HOLIDAY b %s REST", "TRIM b %s", "ACTIVE b %s", "ACTIVE b today EXCEPT %s",
		"USERS b 0 %s", "STORE segment b %s", "DAILY b %s", "RETENTION b %s OFFSETS 1", "TOP b TOTAL 5 %s",
	}
}

func TestCheckinNamesBadDatesAndZones(t *testing.T) {
	h := newSmallBoard(t)
	expectUntouched(h, "b segment", func() {
		for _, form := range datedCheckinForms() {
			for _, bad := range []string{"05/10/2024", "2023-02-29", "2024-13", "2024-W53", "1969-12-31", "2100-01-01",
				"2024-10-05..2024-10-01", "2024-10-05T08:00:00", "someday"} {
				expectError(h, "CHECKIN."+fmt.Sprintf(form, bad), bad)
			}
			line := "CHECKIN." + fmt.Sprintf(form, "yesterday")
			expectError(h, line+" TZ Mars/Olympus", "Mars/Olympus")
			expectError(h, line+" TZ", "TZ")
			expectError(h, line+" SOON", "SOON")
		}
	})
}

func TestCheckinNamesBadOptions(t *testing.T) {
	h := newSmallBoard(t)
	for _, board := range []string{"b", "missing"} {
		expectUntouched(h, "segment "+board, func() {
			for form, named := range map[string]string{
				"CONFIG %s WEEKEND sun TZ Mars":           "Mars",
				"CONFIG %s TZ Asia/Tokyo DAYSTART 24:00":  "24:00",
				"CONFIG %s DAYSTART 04:60":                "04:60",
				"CONFIG %s DAYSTART":                      "DAYSTART",
				"CONFIG %s DAYSTART 04:00 MAKEUP -1 3":    "-1",
				"CONFIG %s MAKEUP 7 many":                 "many",
				"CONFIG %s MAKEUP 4294967297 3":           "4294967297",
				"CONFIG %s MAKEUP 7":                      "MAKEUP",
				"CONFIG %s MAKEUP 7 3 WEEKEND sat,funday": "funday",
				"CONFIG %s MAKEUP 7 3 COLOUR red":         "COLOUR",
				"HOLIDAY %s today PARTY":                  "PARTY",
				"HOLIDAY %s 2024..2025-01-01 REST":        "366",
				"EXCUSE %s 1 2024..2025-01-01":            "366",
				"EXCUSE %s 1 all":                         "366",
				`EXCUSE %s "" today`:                      "user",
				`FORGET %s ""`:                            "user",
				"MAKEUP %s 1 2024-09":                     "2024-09",
				"MAKEUP %s 1 today":                       "NOTPAST",
				"MAKEUP %s 1 2024-09-05":                  "WINDOW",
				"TRIM %s 2024-09":                         "2024-09",
				"STATS %s 1 TZ Mars":                      "Mars",
				"STATS %s 1 yesterday":                    "yesterday",
				"ACTIVE %s today EXCEPT":                  "EXCEPT",
				"USERS %s start today":                    "cursor",
				"USERS %s 0 today COUNT 0":                "COUNT",
				"USERS %s 0 today COUNT few":              "few",
				"RETENTION %s week BY YEAR OFFSETS 1":     "YEAR",
				"RETENTION %s week ALL OFFSETS 1":         "ALL",
				"RETENTION %s week BY DAY":                "OFFSETS",
				"RETENTION %s week OFFSETS 1 -7":          "-7",
				"TOP %s BEST 5":                           "BEST",
				"TOP %s STREAK -5":                        "-5",
				"TOP %s STREAK 5 month":                   "month",
			} {
				expectError(h, "CHECKIN."+fmt.Sprintf(form, board), named)
			}
		})
	}
}

func TestCheckinRefusesOtherTypes(t *testing.T) {
	h := commandtest.New(t)
	given(h, "SET b text")
	expectUntouched(h, "b segment", func() {
		for _, form := range datedCheckinForms() {
			expectError(h, "CHECKIN."+fmt.Sprintf(form, "yesterday"), "WRONGTYPE")
		}
		for _, line := range []string{"STATS b 1", "FORGET b 1", "CONFIG b", "CONFIG b WEEKEND sun", "TOP b STREAK 1"} {
			expectError(h, "CHECKIN."+line, "WRONGTYPE")
		}
	})
}

// Memory stands in for cost, since it does not depend on the machine's load.
func TestCheckinEnormousRequestsAreCheapOrRefused(t *testing.T) {
	const ever, most, budget = "1970..2099", "9223372036854775807", 16 << 20
	h := newSmallBoard(t)
	for _, line := range []string{
		"USERS b 0 all COUNT " + most, "USERS b " + most + " all", "TOP b STREAK " + most, "TOP b TOTAL 2000000000",
		"DAILY b " + ever, "RETENTION b " + ever + " OFFSETS" + strings.Repeat(" 1", 300),
		"RETENTION b today OFFSETS" + strings.Repeat(" 1", 50_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		h.Send(commandtest.SplitLine("CHECKIN." + line))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > budget {
			t.Errorf("CHECKIN.%.60s allocated %d bytes", line, used)
		}
	}
	for _, unit := range []string{"DAY", "WEEK", "MONTH"} {
		for _, offset := range []string{"65536", "4294967296", most} {
			line := "CHECKIN.RETENTION b 2024-10-01 BY " + unit + " OFFSETS " + offset
			if got := h.Do(line); !strings.HasSuffix(got, "3) (nil)") && !strings.HasPrefix(got, "(error) ") {
				t.Errorf("> %s\n%s", line, got)
			}
		}
	}
	h.Expect("CHECKIN.ACTIVE b "+ever, commandtest.Integer(2))
	h.Expect("CHECKIN.ACTIVE b "+ever+" ALL", commandtest.Integer(0))
	h.Expect("CHECKIN.ACTIVE b "+ever+" NEW EXCEPT 1970..yesterday", commandtest.Integer(1))
	h.Expect("CHECKIN.TOP b TOTAL 9 "+ever, commandtest.Numbered(datedRow("1", 2), datedRow("2", 1)))
	h.Expect("CHECKIN.UNSIGN b 1 "+ever, commandtest.Integer(2))
}
