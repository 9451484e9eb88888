package checkins_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

// given runs commands that must succeed.
func given(h *commandtest.Harness, lines ...string) {
	h.T.Helper()
	for _, line := range lines {
		if reply := h.Send(commandtest.SplitLine(line)); reply[0] == '-' {
			h.T.Fatalf("> %s\n%s", line, reply)
		}
	}
}

// datedRow prints a row of DAILY or RETENTION, or of TOP.
func datedRow(label string, figures ...int) string {
	items := []string{commandtest.Quote([]byte(label))}
	for _, figure := range figures {
		items = append(items, commandtest.Integer(figure))
	}
	return commandtest.Numbered(items...)
}

func TestCheckinLeapDay(t *testing.T) {
	h := commandtest.New(t)
	h.SetClockTo("2024-03-01T12:00:00Z")
	given(h, "CHECKIN.CONFIG b MAKEUP 1 1", "CHECKIN.SIGN b u 2023-02-28", "CHECKIN.SIGN b u 2024-02-28")
	h.Expect("CHECKIN.SIGN b u 2023-03-01", signed(1, "2023-03-01", 2, 3, 1))
	h.Expect("CHECKIN.SIGN b u", signed(1, "2024-03-01", 1, 4, 1))
	expectError(h, "CHECKIN.MAKEUP b other 2024-02-28", "(error) WINDOW ")
	h.Expect("CHECKIN.MAKEUP b u yesterday", signed(1, "2024-02-29", 3, 5, 0))
	h.Expect("CHECKIN.CALENDAR b u 2024-02", `"0000000000000000000000000001M"`)
	h.Expect("CHECKIN.EXCUSE b other 2024", commandtest.Integer(366))
	h.Expect("CHECKIN.HOLIDAY b 2023 REST", commandtest.Integer(365))
}

func TestCheckinYearEndAndWeek53(t *testing.T) {
	h := commandtest.New(t)
	given(h, "CHECKIN.CONFIG b WEEKEND sat,sun", "CHECKIN.HOLIDAY b 2021-01-01 REST")
	for i, date := range []string{"2020-12-28", "2020-12-29", "2020-12-30", "2020-12-31", "2021-01-04"} {
		h.SetClockTo(date + "T23:59:59Z")
		h.Expect("CHECKIN.SIGN b u", signed(1, date, i+1, i+1, 1))
	}
	h.Restart()
	h.Expect("CHECKIN.CALENDAR b u 2020-W53", `"1111---"`)
	h.Expect("CHECKIN.ACTIVE b 2020-W53 ALL", commandtest.Integer(1))
	h.Expect("CHECKIN.TOP b STREAK 1", commandtest.Numbered(datedRow("u", 5)))
	h.Expect("CHECKIN.TOP b TOTAL 1 year", commandtest.Numbered(datedRow("u", 1)))
	h.Expect("CHECKIN.RETENTION b 2021-01-02 BY WEEK OFFSETS 1", commandtest.Numbered(datedRow("2020-12-28", 1, 1)))
	h.Expect("CHECKIN.RETENTION b 2020-12-31 BY MONTH OFFSETS 1", commandtest.Numbered(datedRow("2020-12-01", 1, 1)))
	expectError(h, "CHECKIN.ACTIVE b 2021-W53", "2021-W53")
	h.SetClockTo("2021-01-03T12:00:00Z")
	h.Expect("CHECKIN.CALENDAR b u week", `"1111---"`)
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
			h := commandtest.New(t)
			given(h, "CHECKIN.CONFIG b TZ America/New_York DAYSTART "+c.dayStart)
			h.SetClockTo(c.now)
			h.Expect("CHECKIN.SIGN b live", signed(1, c.today, 1, 1, 1))
			h.Advance(72 * time.Hour)
			h.Expect("CHECKIN.SIGN b queued "+c.now, signed(1, c.today, 1, 1, 2))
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
		h := commandtest.New(t)
		given(h, "CHECKIN.CONFIG b "+c.settings)
		h.SetClockTo(c.first)
		h.Expect("CHECKIN.SIGN b u", signed(1, c.today, 1, 1, 1))
		h.SetClockTo(c.second)
		h.Expect("CHECKIN.SIGN b u", signed(0, c.today, 1, 1, 0))
		h.Expect("CHECKIN.SIGN b u "+c.first, signed(0, c.today, 1, 1, 0))
		h.Expect("CHECKIN.STREAK b u", commandtest.Integer(1))
	}
}

func TestCheckinUsersTwoDatesApart(t *testing.T) {
	const east, west = " TZ Pacific/Kiritimati", " TZ Pacific/Pago_Pago"
	h := commandtest.New(t)
	for i := range 3 {
		h.SetClockTo(fmt.Sprintf("2024-10-0%dT10:30:00Z", 4+i))
		h.Expect("CHECKIN.SIGN b east"+east, signed(1, fmt.Sprint("2024-10-0", 5+i), i+1, i+1, 1))
		h.Expect("CHECKIN.SIGN b west"+west, signed(1, fmt.Sprint("2024-10-0", 3+i), i+1, i+1, 1+i/2))
	}
	h.Crash()
	h.Expect("CHECKIN.STREAK b east"+east, commandtest.Integer(3))
	h.Expect("CHECKIN.STREAK b west"+west, commandtest.Integer(3))
	h.Expect("CHECKIN.CALENDAR b east week"+east, `"1......"`)
	h.Expect("CHECKIN.CALENDAR b west week"+west, `"000111."`)
	h.Expect("CHECKIN.ACTIVE b today"+west, commandtest.Integer(2))
	h.Expect("CHECKIN.DAILY b 2024-10-05..2024-10-09", commandtest.Numbered(datedRow("2024-10-05", 2, 1), datedRow("2024-10-06", 1, 0)))
	expectError(h, "CHECKIN.MAKEUP b west 2024-10-05"+west, "(error) NOTPAST ")
}

func TestCheckinCrashBeforeMidnightKeepsItsDates(t *testing.T) {
	h := commandtest.New(t)
	h.SetClockTo("2024-10-31T23:59:59Z")
	given(h, "CHECKIN.CONFIG b MAKEUP 1 1", "CHECKIN.SIGN b u 2024-10-27", "CHECKIN.SIGN b u 2024-10-28",
		"CHECKIN.SIGN b u", "CHECKIN.MAKEUP b u yesterday", "CHECKIN.EXCUSE b away today",
		"CHECKIN.HOLIDAY b yesterday REST", "CHECKIN.TRIM b 2024-10-28", "CHECKIN.STORE segment b yesterday")
	h.SetClockTo("2024-11-01T11:00:00Z")
	h.Crash()
	given(h, "CHECKIN.CONFIG b TZ Pacific/Kiritimati")
	h.Expect("CHECKIN.CALENDAR b u 2024-10-27..today", `"010M100"`)
	h.Expect("CHECKIN.CALENDAR b away 2024-10-27..today", `"000-E00"`)
	h.Expect("EXISTS segment", commandtest.Integer(0))
	h.Expect("CHECKIN.SIGN b u", signed(1, "2024-11-02", 1, 4, 1))
	h.Expect("CHECKIN.MAKEUP b u yesterday", signed(1, "2024-11-01", 4, 5, 0))
}
