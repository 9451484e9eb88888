package checkin

import "iter"

// Apply makes a change and returns the number of days that it changed. Zero
// means that the board is exactly as it was.
func (b *Board) Apply(c Change) (changed int) {
	// Each action loads what it needs before its first write, so that an
	// unreadable piece cannot leave the pages and the rolls at odds.
	switch c.action {
	case actionSign:
		return b.sign(c.user, c.period.First)
	case actionUnsign:
		return b.unsign(c.user, c.period)
	}
	return 0
}

func (b *Board) sign(name []byte, day Day) int {
	number, user, found := b.find(name)
	if user.signed(day) {
		return 0
	}
	if !found {
		b.rolls.load(day, number)
		b.join(name)
	}
	b.rolls.set(day, number, true)
	b.editUser(number, func(p *page, slot int) { p.mark(slot, day, kindSigned) })
	return 1
}

func (b *Board) unsign(name []byte, period Period) (cleared int) {
	number, user, _ := b.find(name)
	for day := range user.history.marked(period) {
		b.rolls.load(day, number)
		cleared++
	}
	if cleared == 0 {
		return 0
	}
	for day := range user.history.marked(period) {
		b.rolls.set(day, number, false)
	}
	b.editUser(number, func(p *page, slot int) { p.unmark(slot, period) })
	return cleared
}

// marked yields the days of a clipped period that have a mark.
func (h history) marked(p Period) iter.Seq[Day] {
	return func(yield func(Day) bool) {
		for _, w := range h {
			for days := w.days() & p.within(w.block()); days != 0; days &= days - 1 {
				if !yield(earliest(w.block(), days)) {
					return
				}
			}
		}
	}
}
