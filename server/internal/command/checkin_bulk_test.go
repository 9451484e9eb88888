package command

import (
	"strings"
	"testing"
)

func TestCheckinLoad(t *testing.T) {
	h := newHarness(t)
	h.given("CHECKIN.CONFIG b MAKEUP 0 0", "CHECKIN.EXCUSE b u 2024-10-02")
	const load = "CHECKIN.LOAD b u today 2024-10-01 2024/10/1 2020-02-29 madeup 2024-10-01 2024-10-02 2019-01-01"
	h.expect(load, integer(5))
	h.expect("CHECKIN.LOAD b late MADEUP 2024-10-04", integer(1))
	h.expect("CHECKIN.LOAD b east 2024-10-07 TZ Pacific/Kiritimati", integer(1))
	for _, interrupt := range []func(){func() {}, h.crash, h.restart} {
		interrupt()
		h.expect(load, integer(0))
		h.expect("CHECKIN.LOAD b u 2024-10-02 MADEUP today", integer(0))
		h.expect("CHECKIN.CALENDAR b u week", `"01M0001"`)
		h.expect("CHECKIN.CALENDAR b late week", `"0000M00"`)
		h.expect("CHECKIN.COUNT b u", integer(5))
		h.expect("CHECKIN.ACTIVE b 2024-10-01..2024-10-05", integer(1))
	}
}

func TestCheckinLoadIsAllOrNone(t *testing.T) {
	h := newHarness(t)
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
		if got := h.do("CHECKIN.LOAD b " + args); !strings.Contains(got, want) {
			t.Errorf("LOAD b %s = %s, want %q", args, got, want)
		}
		h.expect("DBSIZE", integer(0))
	}
}

func TestCheckinRecords(t *testing.T) {
	h := newHarness(t)
	h.given("CHECKIN.LOAD b both 2024-10-03 1999-01-01 MADEUP 2024-10-02", "CHECKIN.SIGN b gone",
		"CHECKIN.LOAD b late MADEUP 2024-10-04", "CHECKIN.EXCUSE b away 2025-01-01..2025-01-02", "CHECKIN.FORGET b gone")
	h.restart()
	h.expect("CHECKIN.RECORDS b 0 COUNT 2", numbered(`"3"`, numbered(
		numbered(`"both"`, `"1999-01-01 2024-10-03"`, `"2024-10-02"`, `""`),
		numbered(`"late"`, `""`, `"2024-10-04"`, `""`))))
	h.expect("CHECKIN.RECORDS b 3", numbered(`"0"`, numbered(numbered(`"away"`, `""`, `""`, `"2025-01-01 2025-01-02"`))))
	for _, past := range []string{"b 18446744073709551615", "missing 0"} {
		h.expect("CHECKIN.RECORDS "+past, numbered(`"0"`, "(empty array)"))
	}
	h.expect("CHECKIN.RECORDS b 0 all", `(error) ERR syntax error at "all"; only COUNT and a number may come there`)
}
