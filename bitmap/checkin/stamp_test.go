package checkin

import (
	"strings"
	"testing"
	"time"
)

func TestStampsOfOneDay(t *testing.T) {
	for _, c := range []struct {
		notation  Notation
		isInstant bool
		stamps    []string
	}{
		{stamps: []string{
			"2024-10-05", " 2024/10/5 ", "20241005", "2024年10月5日", "2024:10:05 23:59:59", "2024-10-05 00:00:00",
			"2024-10-05T23:59:59.999999", "2024-10-05 8:30\u202fPM", "5 Oct 2024", "05-OCT-2024", "October 5th, 2024",
			"Saturday, October 5, 2024 at 8:30 AM", "2024-Oct-05", "05Oct2024",
		}},
		{isInstant: true, stamps: []string{
			"2024-10-04 16:00:00+00", "2024-10-05 15:59:59.5 UTC", "2024-10-04T21:30:00+0530", "2024-10-04t16:00z",
			"2024-10-04 09:00:00 -0700 PDT", "Fri, 04 Oct 2024 16:00:00 GMT", "2024-10-04 4:00 pm +00:00",
			"Sat Oct 05 2024 00:00:00 GMT+0800 (China Standard Time)", "2024-10-06 12:59 AM +09", "1728057600", "1728143999999",
		}},
		{notation: Notation{Zone: time.UTC}, isInstant: true, stamps: []string{"2024-10-04 16:00:00", "2024-10-05 23:00+08"}},
		{notation: Notation{Zone: time.UTC}, stamps: []string{"2024-10-05"}},
		{notation: Notation{Order: DayFirst}, stamps: []string{"05/10/2024", "5.10.24 08:30", "5-Oct-24", "2024-10-05"}},
		{notation: Notation{Order: MonthFirst}, stamps: []string{"10/5/2024", "10-05-24", "5-Oct-24"}},
		{notation: Notation{Order: YearFirst}, stamps: []string{"24/10/05", "24-Oct-05", "5 Oct 2024"}},
	} {
		for _, text := range c.stamps {
			day, isInstant, err := testClock().ParseStamp([]byte(text), c.notation)
			if err != nil || day.String() != "2024-10-05" || isInstant != c.isInstant {
				t.Errorf("ParseStamp(%q, %v) = %s, %t, %v", text, c.notation, day, isInstant, err)
			}
		}
	}
}

func TestStampsThatNeedNoOrder(t *testing.T) {
	for text, want := range map[string]string{"25/10/2024": "2024-10-25", "10/25/2024": "2024-10-25", "5.5.2024": "2024-05-05"} {
		if day, _, err := testClock().ParseStamp([]byte(text), Notation{}); err != nil || day.String() != want {
			t.Errorf("ParseStamp(%q) = %s, %v; want %s", text, day, err, want)
		}
	}
}

func TestRefusedStamps(t *testing.T) {
	for want, stamps := range map[string][]string{
		"is ambiguous":  {"05/10/2024", "10.5.2024 08:30", "25/10/24", "5-Oct-24"},
		"day number":    {"45570", "45570.5", "45570,354166"},
		"is no date":    {"2023-02-29 08:30", "31 Sep 2024", "13/13/2024"},
		"outside":       {"0000-00-00 00:00:00", "1969-12-31", "2099-12-31 23:00Z", "9999999999"},
		"no time of":    {"2024-10-05 25:00", "2024-10-05 08:30 CST", "2024-10-05 08:30+8x", "2024-10-05 08:3", "2024-10-05 08:30:99"},
		"is not a date": {"", "today", "2024", "2024-10", "Oct 2024", "5 Oct Nov 2024", "5 Okt 2024", "2024-10-01..2024-10-01", "08:30"},
	} {
		for _, text := range stamps {
			if day, _, err := testClock().ParseStamp([]byte(text), Notation{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("ParseStamp(%q) = %s, %v; want %q", text, day, err, want)
			}
		}
	}
}
