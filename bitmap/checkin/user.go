package checkin

import (
	"fmt"
	"math/bits"
)

// MaxName is the longest name of a user, in bytes.
const MaxName = 256

// CheckName returns an error unless name can be a user's. Names are compared
// byte for byte, so 7 and 007 are two users.
func CheckName(name []byte) error {
	if len(name) == 0 || len(name) > MaxName {
		return fmt.Errorf("a user must be 1 to %d bytes long, not %d", MaxName, len(name))
	}
	return nil
}

// User is one user's history. It is valid until the board changes. The zero
// value is a user who never checked in.
type User struct {
	history history
}

// Count returns the number of check-ins in a period.
func (u User) Count(p Period) int {
	p = p.clipped()
	count := 0
	for _, w := range u.history {
		count += bits.OnesCount64(w.days() & p.within(w.block()))
	}
	return count
}

// Total returns the number of all check-ins.
func (u User) Total() int {
	total := 0
	for _, w := range u.history {
		total += bits.OnesCount64(w.days())
	}
	return total
}

// AppendCalendar appends a character for each day of a period: 1 if it is
// signed, else a dot if it is after today, else 0.
func (u User) AppendCalendar(dst []byte, p Period, today Day) []byte {
	if p.all {
		if len(u.history) == 0 {
			return dst
		}
		p.First, p.Last = earliest(u.history[0].block(), u.history[0].days()), today
	}
	p = p.clipped()
	var signed uint64
	for day := p.First; day <= p.Last; day++ {
		if day == p.First || day.bit() == 1 {
			signed = u.history.days(day.block(), kindSigned)
		}
		switch {
		case signed&day.bit() != 0:
			dst = append(dst, '1')
		case day > today:
			dst = append(dst, '.')
		default:
			dst = append(dst, '0')
		}
	}
	return dst
}

func (u User) signed(day Day) bool {
	return day.inRange() && u.history.days(day.block(), kindSigned)&day.bit() != 0
}
