package checkin

import (
	"math/bits"

	"github.com/bitroll/bitroll/internal/piece"
)

func (b *Board) unsign(name []byte, period Period) (cleared int) {
	number, user, _ := b.find(name)
	if cleared = user.history.countMarks(period); cleared > 0 {
		b.leaveRolls(number, user.history, period)
		b.editPage(int(number/pageUsers), func(p *page) { p.unmark(int(number%pageUsers), period) })
	}
	return cleared
}

func (b *Board) forget(name []byte) int {
	number, user, found := b.find(name)
	if !found {
		return 0
	}
	b.leaveRolls(number, user.history, All())
	b.editPage(int(number/pageUsers), func(p *page) { p.vacate(int(number % pageUsers)) })
	b.index.remove(b.hash(name), number)
	b.present--
	return 1
}

// leaveRolls takes a user with history h off the rolls of a period.
func (b *Board) leaveRolls(number uint32, h history, period Period) {
	wasFirst := h.firstSigned(MinDay)
	first := wasFirst
	if period.First <= wasFirst {
		first = h.firstSigned(period.Last + 1)
	}
	for day := range h.signedIn(period) {
		b.rolls.load(day, number)
	}
	b.rolls.loadNewcomer(number, wasFirst, first)
	b.rolls.moveNewcomer(number, wasFirst, first)
	for day := range h.signedIn(period) {
		b.rolls.set(day, number, false)
	}
}

// CheckInsBefore returns the number of check-ins that [Trim] would erase.
func (b *Board) CheckInsBefore(day Day) (count int) {
	if b == nil {
		return 0
	}
	for e := range b.pages.All() {
		// A count does not depend on whose the words are, or on their order.
		count += User{history: e.Cell.Get().words}.Count(Period{First: MinDay, Last: day - 1})
	}
	return count
}

func (b *Board) trim(start Day, spill piece.Scratch) (cleared int) {
	old := Period{First: MinDay, Last: start - 1}
	var stale []int
	for i := range b.pages.Len() {
		p := b.page(i)
		if marks := history(p.words).countMarks(old); marks > 0 {
			cleared, stale = cleared+marks, append(stale, i)
			p.eachNewStart(i, start, b.rolls.loadNewcomer)
		}
	}
	b.rolls.dropBefore(start)
	for _, i := range stale {
		b.editPage(i, func(p *page) {
			p.eachNewStart(i, start, b.rolls.moveNewcomer)
			for slot := range pageUsers {
				p.unmark(slot, old)
			}
			p.words = append([]word(nil), p.words...) // Give the memory back.
		})
		b.pages.Spill(i, spill)
	}
	return cleared
}

// eachNewStart visits the users of the i-th page who signed before start, with
// their earliest signed day from start on. The old one goes with its roll.
func (p *page) eachNewStart(i int, start Day, visit func(number uint32, from, to Day)) {
	for slot := range pageUsers {
		if h := p.history(slot); h.firstSigned(MinDay) < start {
			visit(uint32(i*pageUsers+slot), never, h.firstSigned(start))
		}
	}
}

// countMarks returns the number of marks of any kind in a clipped period.
func (h history) countMarks(p Period) (count int) {
	for _, w := range h {
		count += bits.OnesCount64(w.days() & p.within(w.block()))
	}
	return count
}
