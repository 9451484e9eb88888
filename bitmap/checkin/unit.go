package checkin

import "time"

// Unit is a step of the calendar.
type Unit uint8

// The units. Weeks start on Monday.
const (
	Days Unit = iota
	Weeks
	Months
)

// index returns the number of the unit that holds d, counting from that of [MinDay].
func (u Unit) index(d Day) int {
	switch u {
	case Weeks:
		return int(d.Week().First-MinDay.Week().First) / 7
	case Months:
		year, month, _ := d.Date()
		return (year-minYear)*12 + int(month-time.January)
	default:
		return int(d)
	}
}

// period is the inverse of index.
func (u Unit) period(index int) Period {
	switch u {
	case Weeks:
		return Day(7 * index).Week()
	case Months:
		return Date(minYear, time.January+time.Month(index), 1).Month()
	default:
		return Day(index).Period()
	}
}
