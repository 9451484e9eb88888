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

// Today returns the date that the clock shows.
func (c Clock) Today() Day { return c.today }

func (c Clock) dayOf(instant time.Time) Day {
	_, offset := instant.In(c.zone).Zone()
	wall := instant.Unix() + int64(offset) - int64(c.dayStart)
	if wall < 0 {
		wall -= secondsPerDay - 1 // Round down, not towards zero.
	}
	return Day(wall / secondsPerDay)
}
