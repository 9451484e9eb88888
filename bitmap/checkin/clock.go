package checkin

import "time"

// Clock is a reading of the wall clock in a time zone. It gives words such as
// "today" and "month" their meaning.
type Clock struct {
	zone     *time.Location
	dayStart int32 // Seconds after midnight.
	today    Day
}

// At returns the clock that shows now in zone, and whose days begin at midnight.
func At(now time.Time, zone *time.Location) Clock { return Settings{}.Clock(now, zone) }

// Today returns the date that the clock shows. A day begins when the wall clock
// first reaches or skips its start, and stays if the clock is then put back.
func (c Clock) Today() Day { return c.today }

// dayOf returns the latest day that had begun by an instant.
func (c Clock) dayOf(instant time.Time) Day {
	now := instant.Unix()
	wall := now + c.offset(now) - int64(c.dayStart)
	if wall < 0 {
		wall -= secondsPerDay - 1 // Round down, not towards zero.
	}
	day := wall / secondsPerDay
	// The next day may have begun just before the clocks were put back. This does
	// not ask ZoneBounds, which can miss the last change of a zone's rules.
	before := c.offset(now - secondsPerDay)
	if turn := (day+1)*secondsPerDay + int64(c.dayStart) - before; turn <= now && c.offset(turn) == before {
		day++
	}
	return Day(day)
}

// offset returns how many seconds the zone was ahead of UTC at a Unix time.
func (c Clock) offset(unix int64) int64 {
	_, offset := time.Unix(unix, 0).In(c.zone).Zone()
	return int64(offset)
}
