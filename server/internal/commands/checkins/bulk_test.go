package checkins_test

import (
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func TestCheckinLoad(t *testing.T) {
	h := commandtest.New(t)
	given(h, "CHECKIN.CONFIG b MAKEUP 0 0", "CHECKIN.EXCUSE b u 2024-10-02")
	const load = "CHECKIN.LOAD b u today 2024-10-01 2024/10/1 2020-02-29 madeup 2024-10-01 2024-10-02 2019-01-01"
	h.Expect(load, commandtest.Integer(5))
	h.Expect("CHECKIN.LOAD b late MADEUP 2024-10-04", commandtest.Integer(1))
	h.Expect("CHECKIN.LOAD b east 2024-10-07 TZ Pacific/Kiritimati", commandtest.Integer(1))
	for _, interrupt := range []func(){func() {}, h.Crash, h.Restart} {
		interrupt()
		h.Expect(load, commandtest.Integer(0))
		h.Expect("CHECKIN.LOAD b u 2024-10-02 MADEUP today", commandtest.Integer(0))
		h.Expect("CHECKIN.CALENDAR b u week", `"01M0001"`)
		h.Expect("CHECKIN.CALENDAR b late week", `"0000M00"`)
		h.Expect("CHECKIN.COUNT b u", commandtest.Integer(5))
		h.Expect("CHECKIN.ACTIVE b 2024-10-01..2024-10-05", commandtest.Integer(1))
	}
}

func TestCheckinLoadIsAllOrNone(t *testing.T) {
	h := commandtest.New(t)
	for args, want := range map[string]string{
		"u":                                 "a date is missing",
		"u TZ UTC":                          "a date is missing",
		"u today MADEUP":                    "a date is missing",
		"u today 2024-10-07":                "in the future",
		"u today MADEUP 2024-10-07":         "in the future",
		"u today 2024-10":                   "more than one day",
		"u MADEUP yesterday MADEUP today":   "is not a date",
		"u today TZ Nowhere":                "unknown time zone",
		strings.Repeat("u", 257) + " today": "1 to 256 bytes",
	} {
		if got := h.Do("CHECKIN.LOAD b " + args); !strings.Contains(got, want) {
			t.Errorf("LOAD b %s = %s, want %q", args, got, want)
		}
		h.Expect("DBSIZE", commandtest.Integer(0))
	}
}

func TestCheckinRecords(t *testing.T) {
	h := commandtest.New(t)
	given(h, "CHECKIN.LOAD b both 2024-10-03 1999-01-01 MADEUP 2024-10-02", "CHECKIN.SIGN b gone",
		"CHECKIN.LOAD b late MADEUP 2024-10-04", "CHECKIN.EXCUSE b away 2025-01-01..2025-01-02", "CHECKIN.FORGET b gone")
	h.Restart()
	h.Expect("CHECKIN.RECORDS b 0 COUNT 2", commandtest.Numbered(`"3"`, commandtest.Numbered(
		commandtest.Numbered(`"both"`, `"1999-01-01 2024-10-03"`, `"2024-10-02"`, `""`),
		commandtest.Numbered(`"late"`, `""`, `"2024-10-04"`, `""`))))
	h.Expect("CHECKIN.RECORDS b 3", commandtest.Numbered(`"0"`, commandtest.Numbered(commandtest.Numbered(`"away"`, `""`, `""`, `"2025-01-01 2025-01-02"`))))
	for _, past := range []string{"b 18446744073709551615", "missing 0"} {
		h.Expect("CHECKIN.RECORDS "+past, commandtest.Numbered(`"0"`, "(empty array)"))
	}
	h.Expect("CHECKIN.RECORDS b 0 all", `(error) ERR syntax error at "all"; only COUNT and a number may come there`)
}
