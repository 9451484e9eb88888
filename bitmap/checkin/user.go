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
	board   *Board // For its rest days.
}

// Count returns the number of check-ins in a period.
func (u User) Count(p Period) int {
	p = p.clipped()
	count := 0
	for _, w := range u.history {
		count += bits.OnesCount64(w.checkIns() & p.within(w.block()))
	}
	return count
}

// Total returns the number of all check-ins.
func (u User) Total() int {
	total := 0
	for _, w := range u.history {
		total += bits.OnesCount64(w.checkIns())
	}
	return total
}

// MadeUp returns the number of made-up days in a period.
func (u User) MadeUp(p Period) int {
	p = p.clipped()
	count := 0
	for _, w := range u.history {
		if w.kind() == kindMadeUp {
			count += bits.OnesCount64(w.days() & p.within(w.block()))
		}
	}
	return count
}

// CheckedIn reports whether a day is signed or made up.
func (u User) CheckedIn(day Day) bool {
	m := u.history.marks(day.block())
	return day.inRange() && m.checkIns()&day.bit() != 0
}

// Span returns the period from the first check-in to the last, if there is any.
func (u User) Span() (p Period, found bool) {
	p = Period{First: never, Last: MinDay}
	for _, w := range u.history {
		if days := w.checkIns(); days != 0 {
			p.First = min(p.First, earliest(w.block(), days))
			p.Last = max(p.Last, Day(w.block()*blockDays+bits.Len64(days)-1))
		}
	}
	return p, !p.empty()
}

// AppendCalendar appends a character for each day of a period: 1 if it is
// signed, M if made up, E if excused. An unmarked day is a dash if it is a rest
// day, else a dot if it is after today, else 0.
func (u User) AppendCalendar(dst []byte, p Period, today Day) []byte {
	if p.all {
		span, _ := u.Span()
		p.First, p.Last = span.First, today
	}
	p = p.clipped()
	var (
		m    marks
		rest uint64
	)
	for day := p.First; day <= p.Last; day++ {
		bit := day.bit()
		if day == p.First || bit == 1 {
			m, rest = u.history.marks(day.block()), u.board.rest(day.block())
		}
		// Signed days are too irregular for a branch to predict.
		char := '0' + byte(bits.OnesCount64(m[kindSigned]&bit))
		switch {
		case m[kindMadeUp]&bit != 0:
			char = 'M'
		case m[kindExcused]&bit != 0:
			char = 'E'
		case rest&^m[kindSigned]&bit != 0:
			char = '-'
		case day > today && char == '0':
			char = '.'
		}
		dst = append(dst, char)
	}
	return dst
}
