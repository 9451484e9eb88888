package command

import (
	"fmt"
	"testing"
	"time"
)

// given runs commands that must succeed.
func (h *harness) given(lines ...string) {
	h.t.Helper()
	for _, line := range lines {
		if reply := h.send(splitLine(line)); reply[0] == '-' {
			h.t.Fatalf("> %s\n%s", line, reply)
		}
	}
}

// datedRow prints a row of DAILY or RETENTION, or of TOP.
func datedRow(label string, figures ...int) string {
	items := []string{quote([]byte(label))}
	for _, figure := range figures {
		items = append(items, integer(figure))
	}
	return numbered(items...)
}

func TestCheckinLeapDay(t *testing.T) {
	h := newHarness(t)
	h.setClockTo("2024-03-01T12:00:00Z")
	h.given("CHECKIN.CONFIG b MAKEUP 1 1", "CHECKIN.SIGN b u 2023-02-28", "CHECKIN.SIGN b u 2024-02-28")
	h.expect("CHECKIN.SIGN b u 2023-03-01", signed(1, "2023-03-01", 2, 3, 1))
	h.expect("CHECKIN.SIGN b u", signed(1, "2024-03-01", 1, 4, 1))
	h.expectError("CHECKIN.MAKEUP b other 2024-02-28", "(error) WINDOW ")
	h.expect("CHECKIN.MAKEUP b u yesterday", signed(1, "2024-02-29", 3, 5, 0))
	h.expect("CHECKIN.CALENDAR b u 2024-02", `"0000000000000000000000000001M"`)
	h.expect("CHECKIN.EXCUSE b other 2024", integer(366))
	h.expect("CHECKIN.HOLIDAY b 2023 REST", integer(365))
}

func TestCheckinYearEndAndWeek53(t *testing.T) {
	h := newHarness(t)
	h.given("CHECKIN.CONFIG b WEEKEND sat,sun", "CHECKIN.HOLIDAY b 2021-01-01 REST")
	for i, date := range []string{"2020-12-28", "2020-12-29", "2020-12-30", "2020-12-31", "2021-01-04"} {
		h.setClockTo(date + "T23:59:59Z")
		h.expect("CHECKIN.SIGN b u", signed(1, date, i+1, i+1, 1))
	}
	h.restart()
	h.expect("CHECKIN.CALENDAR b u 2020-W53", `"1111---"`)
	h.expect("CHECKIN.ACTIVE b 2020-W53 ALL", integer(1))
	h.expect("CHECKIN.TOP b STREAK 1", numbered(datedRow("u", 5)))
	h.expect("CHECKIN.TOP b TOTAL 1 year", numbered(datedRow("u", 1)))
	h.expect("CHECKIN.RETENTION b 2021-01-02 BY WEEK OFFSETS 1", numbered(datedRow("2020-12-28", 1, 1)))
	h.expect("CHECKIN.RETENTION b 2020-12-31 BY MONTH OFFSETS 1", numbered(datedRow("2020-12-01", 1, 1)))
	h.expectError("CHECKIN.ACTIVE b 2021-W53", "2021-W53")
	h.setClockTo("2021-01-03T12:00:00Z")
	h.expect("CHECKIN.CALENDAR b u week", `"1111---"`)
}

func TestCheckinTodayAcrossClockChanges(t *testing.T) {
	for _, c := range []struct{ dayStart, now, today string }{
		// New York skips 02:00 to 03:00 at 07:00Z on March 10.
		{"00:00", "2024-03-10T04:59:59Z", "2024-03-09"},
		{"00:00", "2024-03-10T05:00:00Z", "2024-03-10"},
		{"00:00", "2024-03-11T03:59:59Z", "2024-03-10"},
		{"00:00", "2024-03-11T04:00:00Z", "2024-03-11"},
		{"02:30", "2024-03-10T06:59:59Z", "2024-03-09"},
		{"02:30", "2024-03-10T07:00:00Z", "2024-03-10"},
		{"04:00", "2024-03-10T07:59:59Z", "2024-03-09"},
		{"04:00", "2024-03-10T08:00:00Z", "2024-03-10"},
		// It repeats 01:00 to 02:00 at 06:00Z on November 3.
		{"00:00", "2024-11-04T04:59:59Z", "2024-11-03"},
		{"00:00", "2024-11-04T05:00:00Z", "2024-11-04"},
		{"04:00", "2024-11-03T08:59:59Z", "2024-11-02"},
		{"04:00", "2024-11-03T09:00:00Z", "2024-11-03"},
		{"01:30", "2024-11-03T05:30:00Z", "2024-11-03"},
		{"01:30", "2024-11-03T06:00:00Z", "2024-11-03"},
		{"01:30", "2024-11-03T06:30:00Z", "2024-11-03"},
	} {
		t.Run(c.dayStart+" at "+c.now, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t)
			h.given("CHECKIN.CONFIG b TZ America/New_York DAYSTART " + c.dayStart)
			h.setClockTo(c.now)
			h.expect("CHECKIN.SIGN b live", signed(1, c.today, 1, 1, 1))
			h.advance(72 * time.Hour)
			h.expect("CHECKIN.SIGN b queued "+c.now, signed(1, c.today, 1, 1, 2))
		})
	}
}

func TestCheckinDayTurnsOnce(t *testing.T) {
	for _, c := range []struct{ settings, first, second, today string }{
		{"TZ Europe/Berlin DAYSTART 02:30", "2024-10-27T00:50:00Z", "2024-10-27T01:10:00Z", "2024-10-27"},
		// Clocks that go back from 00:01, at midnight, and from midnight.
		{"TZ America/St_Johns", "2010-11-07T02:30:30Z", "2010-11-07T03:00:00Z", "2010-11-07"},
		{"TZ America/Havana", "2024-11-03T04:30:00Z", "2024-11-03T05:30:00Z", "2024-11-03"},
		{"TZ America/Santiago", "2024-04-07T02:59:59Z", "2024-04-07T03:59:59Z", "2024-04-06"},
	} {
		h := newHarness(t)
		h.given("CHECKIN.CONFIG b " + c.settings)
		h.setClockTo(c.first)
		h.expect("CHECKIN.SIGN b u", signed(1, c.today, 1, 1, 1))
		h.setClockTo(c.second)
		h.expect("CHECKIN.SIGN b u", signed(0, c.today, 1, 1, 0))
		h.expect("CHECKIN.SIGN b u "+c.first, signed(0, c.today, 1, 1, 0))
		h.expect("CHECKIN.STREAK b u", integer(1))
	}
}

func TestCheckinUsersTwoDatesApart(t *testing.T) {
	const east, west = " TZ Pacific/Kiritimati", " TZ Pacific/Pago_Pago"
	h := newHarness(t)
	for i := range 3 {
		h.setClockTo(fmt.Sprintf("2024-10-0%dT10:30:00Z", 4+i))
		h.expect("CHECKIN.SIGN b east"+east, signed(1, fmt.Sprint("2024-10-0", 5+i), i+1, i+1, 1))
		h.expect("CHECKIN.SIGN b west"+west, signed(1, fmt.Sprint("2024-10-0", 3+i), i+1, i+1, 1+i/2))
	}
	h.crash()
	h.expect("CHECKIN.STREAK b east"+east, integer(3))
	h.expect("CHECKIN.STREAK b west"+west, integer(3))
	h.expect("CHECKIN.CALENDAR b east week"+east, `"1......"`)
	h.expect("CHECKIN.CALENDAR b west week"+west, `"000111."`)
	h.expect("CHECKIN.ACTIVE b today"+west, integer(2))
	h.expect("CHECKIN.DAILY b 2024-10-05..2024-10-09", numbered(datedRow("2024-10-05", 2, 1), datedRow("2024-10-06", 1, 0)))
	h.expectError("CHECKIN.MAKEUP b west 2024-10-05"+west, "(error) NOTPAST ")
}

func TestCheckinCrashBeforeMidnightKeepsItsDates(t *testing.T) {
	h := newHarness(t)
	h.setClockTo("2024-10-31T23:59:59Z")
	h.given("CHECKIN.CONFIG b MAKEUP 1 1", "CHECKIN.SIGN b u 2024-10-27", "CHECKIN.SIGN b u 2024-10-28",
		"CHECKIN.SIGN b u", "CHECKIN.MAKEUP b u yesterday", "CHECKIN.EXCUSE b away today",
		"CHECKIN.HOLIDAY b yesterday REST", "CHECKIN.TRIM b 2024-10-28", "CHECKIN.STORE segment b yesterday")
	h.setClockTo("2024-11-01T11:00:00Z")
	h.crash()
	h.given("CHECKIN.CONFIG b TZ Pacific/Kiritimati")
	h.expect("CHECKIN.CALENDAR b u 2024-10-27..today", `"010M100"`)
	h.expect("CHECKIN.CALENDAR b away 2024-10-27..today", `"000-E00"`)
	h.expect("EXISTS segment", integer(0))
	h.expect("CHECKIN.SIGN b u", signed(1, "2024-11-02", 1, 4, 1))
	h.expect("CHECKIN.MAKEUP b u yesterday", signed(1, "2024-11-01", 4, 5, 0))
}
