package checkin

import (
	"fmt"
	"time"
)

// Day is a calendar date, counted from January 1, 1970. It has no time zone,
// and the next day is always d+1.
type Day int32

// The days that a board can hold.
const (
	MinDay Day = 0     // 1970-01-01
	MaxDay Day = 47481 // 2099-12-31
)

const (
	minYear       = 1970
	maxYear       = 2099
	secondsPerDay = 24 * 60 * 60
)

// Date returns the day of a date. Like [time.Date], it carries over a month or
// day that is out of range.
func Date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// Date returns the year, month and day of the month.
func (d Day) Date() (year int, month time.Month, day int) {
	return time.Unix(int64(d)*secondsPerDay, 0).UTC().Date()
}

// Append appends the day to dst as YYYY-MM-DD.
func (d Day) Append(dst []byte) []byte {
	year, month, day := d.Date()
	return append(dst,
		digit(year/1000), digit(year/100), digit(year/10), digit(year), '-',
		digit(int(month)/10), digit(int(month)), '-',
		digit(day/10), digit(day))
}

func digit(n int) byte { return '0' + byte(uint(n)%10) }

// String returns the day as YYYY-MM-DD.
func (d Day) String() string { return string(d.Append(nil)) }

func (d Day) inRange() bool { return MinDay <= d && d <= MaxDay }

// Period returns the period of this day alone.
func (d Day) Period() Period { return Period{First: d, Last: d} }

// Week returns the day's week, from Monday to Sunday.
func (d Day) Week() Period {
	const epochAfterMonday = 3
	monday := d - ((d+epochAfterMonday)%7+7)%7
	return Period{First: monday, Last: monday + 6}
}

// Month returns the day's calendar month.
func (d Day) Month() Period {
	year, month, _ := d.Date()
	return Period{First: Date(year, month, 1), Last: Date(year, month+1, 0)}
}

// Year returns the day's calendar year.
func (d Day) Year() Period {
	year, _, _ := d.Date()
	return Period{First: Date(year, time.January, 1), Last: Date(year, time.December, 31)}
}

// Period is the days from First to Last, both included. It is empty if Last is
// before First.
type Period struct {
	First, Last Day
	all         bool
}

// All returns the period of every day. Where a result has an entry for each
// day, it stands for the first check-in to today.
func All() Period { return Period{First: MinDay, Last: MaxDay, all: true} }

// String returns the period as FIRST..LAST, or as a date if it is one day.
func (p Period) String() string {
	if p.First == p.Last {
		return p.First.String()
	}
	return p.First.String() + ".." + p.Last.String()
}

func (p Period) empty() bool { return p.Last < p.First }

// clipped returns the part of p that a board can hold.
func (p Period) clipped() Period {
	p.First, p.Last = max(p.First, MinDay), min(p.Last, MaxDay)
	return p
}

func outOfRange(what string) error {
	return fmt.Errorf("%s is outside the years %d to %d; write a date like %s", what, minYear, maxYear, sampleDate)
}
