package checkin

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// testClock shows Monday, 2024-10-07, while it is still Sunday in UTC.
func testClock() Clock {
	return At(time.Date(2024, time.October, 6, 17, 0, 0, 0, time.UTC), time.FixedZone("", 8*60*60))
}

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-10-05": {
			"2024-10-05", "2024-10-5", "2024/10/05", "2024.10.05", "2024:10:05", "20241005",
			"2024年10月5日", "2024年10月05号", "2024 年 10 月 5 日", " 2024-10-05\t\r\n", "\u30002024-10-05",
			"2024-10-04T16:00:00Z", "2024-10-05T15:59:59.999Z", "2024-10-04t16:00:00z",
			"2024-10-04 23:00:00-07:00", "2024-10-05T23:59:60+08:00", "2024.10.05..2024.10.5",
		},
		"2024-10-06":             {"yesterday", "YESTERDAY", "2024-10-05T16:00:00Z"},
		"2024-10-07":             {"today", " Today "},
		"2024-02-29":             {"2024-2-29"},
		"1970-01-01":             {"19700101", "1969-12-31T16:00:00Z"},
		"2099-12-31":             {"2099-12-31"},
		"2024-10-01..2024-10-31": {"2024-10", "2024/10", "2024:10", "2024.10", "202410", "2024年10月", "Month"},
		"2023-02-01..2023-02-28": {"2023-2"},
		"2024-01-01..2024-12-31": {"2024", "2024年", "year", "2024-01..2024"},
		"2024-10-07..2024-10-13": {"2024-W41", "2024-w41", "2024W41", "week"},
		"2020-12-28..2021-01-03": {"2020-W53"},
		"1970-01-01..1970-01-04": {"1970-W01"},
		"1970-01-01..2099-12-31": {"all", "ALL", "1970..2099"},
		"2024-09-01..2024-10-07": {"2024-09..today", "202409 .. today"},
		"2024-10-07..2024-10-31": {"today..month"},
	} {
		for _, text := range spellings {
			if got, err := testClock().ParsePeriod([]byte(text)); err != nil || got.String() != want {
				t.Errorf("ParsePeriod(%q) = %s, %v; want %s", text, got, err, want)
			}
			day, err := testClock().ParseDate([]byte(text))
			if oneDay := !strings.Contains(want, ".."); oneDay != (err == nil) || oneDay && day.String() != want {
				t.Errorf("ParseDate(%q) = %s, %v; it spells %s", text, day, err, want)
			}
		}
	}
}

func TestRefusedSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"is ambiguous; write the year first and in full, like 2024-10-05": {"05/10/2024", "5.10.2024", "24-10-05", "10/2024"},
		"is no date: that month runs from 2023-02-01 to 2023-02-28":       {"2023-02-29", "20230200", "2023年2月30日"},
		"is no date: there is no month 13":                                {"2024-13-01", "202413", "2024..2024-13"},
		"is no week: that year runs from 2024-W01 to 2024-W52":            {"2024-W53", "2024-W0"},
		"is reversed; write the earlier end first, like 2024-09-01..2024-10-07": {
			"today..2024-09",
		},
		"needs both ends":   {"2024..", "..2024", ".."},
		"is not an instant": {"2024-10-05T08:30:00", "2024-10-05 08:30", "2023-02-29T00:00:00Z", "2024-10-05T25:00:00Z"},
		"is outside the years 1970 to 2099": {
			"1969-12-31", "2100", "0000", "210001", "05102024", "1969-W52", "1969-12-31T15:59:59Z", "2099-12-31T16:00:00Z",
		},
		"is not a date or period; write it like 2024-10-05": {
			"", " ", "tomorrow", "7", "1728086400", "2024-10-", "2024-10/05", "2024-10-05-01", "2024-100", "-2024",
			"2024-10-05x", "2024..2025..2026", "2024-W41-1", "2024-10\x00", "\xff", strings.Repeat("9", 1000),
		},
	} {
		for _, text := range spellings {
			got, err := testClock().ParsePeriod([]byte(text))
			if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
				t.Errorf("ParsePeriod(%q) = %s, %v; want a short error with %q", text, got, err, want)
			}
		}
	}
}

func TestEveryDayAgreesWithPackageTime(t *testing.T) {
	clock := testClock()
	date := time.Date(minYear, time.January, 1, 0, 0, 0, 0, time.UTC)
	for day := MinDay; day <= MaxDay; day, date = day+1, date.AddDate(0, 0, 1) {
		text := date.Format(time.DateOnly)
		if got, err := clock.ParseDate([]byte(text)); err != nil || got != day || day.String() != text {
			t.Fatalf("day %d prints as %s; %s parses as %d, %v", day, day, text, got, err)
		}
		year, week := date.ISOWeek()
		if got, err := clock.ParsePeriod(fmt.Appendf(nil, "%d-W%02d", year, week)); err != nil || got != day.Week().clipped() {
			t.Fatalf("the week of %s is %s, but %d-W%d parses as %s, %v", day, day.Week(), year, week, got, err)
		}
	}
	if date.Format(time.DateOnly) != "2100-01-01" {
		t.Errorf("the day after MaxDay is %s", date)
	}
}
