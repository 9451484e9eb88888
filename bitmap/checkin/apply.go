package checkin

import (
	"errors"
	"math"
	"math/bits"

	"github.com/bitroll/bitroll/internal/piece"
)

// maxJoined is how many users can ever join a board, as numbers are not reused.
const maxJoined = min(math.MaxUint32, math.MaxInt-pageUsers)

var errFull = errors.New("the board is full and takes no new users")

// Check returns an error if a change needs room that the board lacks.
func (b *Board) Check(c Change) error {
	joins := c.action == actionSign || c.action == actionSignDays || c.action == actionMakeUp || c.action == actionExcuse
	if joins && b != nil && b.joined == maxJoined {
		if _, _, found := b.find(c.user); !found {
			return errFull
		}
	}
	return nil
}

// Apply makes a change and returns how much it changed, as the function that
// made the change describes. Zero means that the board is exactly as it was,
// which is also the outcome of a change that [Board.Check] refuses.
func (b *Board) Apply(c Change) (changed int) { return b.apply(c, nil) }

func (b *Board) apply(c Change, spill piece.Scratch) (changed int) {
	if b.Check(c) != nil {
		return 0
	}
	// Each action loads what it needs before its first write, so that an
	// unreadable piece cannot leave the pages and the rolls at odds.
	switch c.action {
	case actionSign:
		day := c.period.First
		return b.sign(c.user, history{emptyWord(day.block(), kindSigned) | word(day.bit())})
	case actionSignDays:
		return b.sign(c.user, c.days)
	case actionMakeUp:
		return b.mark(c.user, c.period, kindMadeUp)
	case actionExcuse:
		return b.mark(c.user, c.period, kindExcused)
	case actionUnsign:
		return b.unsign(c.user, c.period)
	case actionForget:
		return b.forget(c.user)
	case actionConfigure:
		return b.configure(*c.settings)
	case actionHoliday:
		return b.override(c.period, c.override)
	case actionTrim:
		return b.trim(c.period.First, spill)
	}
	return 0
}

func (b *Board) sign(name []byte, days history) (added int) {
	number, user, found := b.find(name)
	wasFirst := user.history.firstSigned(MinDay)
	first := wasFirst
	for _, w := range days {
		for day := range user.history.open(w).each {
			first = min(first, day)
			added++
		}
	}
	if added == 0 {
		return 0
	}
	if added > 1 || !found { // Otherwise the only roll is the first to be written.
		for _, w := range days {
			for day := range user.history.open(w).each {
				b.rolls.load(day, number)
			}
		}
	}
	b.rolls.loadNewcomer(number, wasFirst, first)
	if !found {
		b.join(name)
	}
	for _, w := range days {
		for day := range user.history.open(w).each {
			b.rolls.set(day, number, true)
		}
	}
	b.rolls.moveNewcomer(number, wasFirst, first)
	b.addMarks(number, days)
	return added
}

// mark gives a period a kind of mark that the rolls do not record.
func (b *Board) mark(name []byte, period Period, k kind) (added int) {
	number, user, found := b.find(name)
	wanted := func(block int) word { return emptyWord(block, k) | word(period.within(block)) }
	for block := period.First.block(); block <= period.Last.block(); block++ {
		added += bits.OnesCount64(user.history.open(wanted(block)).days())
	}
	if added == 0 {
		return 0
	}
	if !found {
		b.join(name)
	}
	marks := make(history, 0, 8)
	for block := period.First.block(); block <= period.Last.block(); block++ {
		marks = append(marks, wanted(block))
	}
	b.addMarks(number, marks)
	return added
}
