package checkin

import (
	"math/bits"
	"slices"
	"time"
)

// Weekdays is a set of days of the week.
type Weekdays uint8

const wholeWeek Weekdays = 1<<7 - 1

// With returns the set with one more day.
func (w Weekdays) With(day time.Weekday) Weekdays { return w | 1<<day }

// Has reports whether day is in the set.
func (w Weekdays) Has(day time.Weekday) bool { return w>>day&1 != 0 }

// within returns the days of a block that are in the set.
func (w Weekdays) within(block int) uint64 {
	const everySeventh, epoch = 0x0102040810204081, uint(time.Thursday)
	return uint64(w) * everySeventh >> ((uint(block)*blockDays + epoch) % 7) & wholeBlock
}

// Override says whether a day is a rest day, whatever the weekend.
type Override uint8

// The overrides. A board keeps the first two as the kinds of its holidays' words.
const (
	Rest       Override = iota // a holiday
	Work                       // a working day, even on the weekend
	NoOverride                 // as the weekend has it
)

// rest returns the rest days of a block.
func (b *Board) rest(block int) uint64 {
	if b == nil {
		return 0
	}
	rest := b.settings.Weekend.within(block)
	if len(b.holidays) == 0 {
		return rest
	}
	overrides := b.holidays.marks(block)
	return rest&^overrides[Work] | overrides[Rest]
}

func (b *Board) override(p Period, o Override) (changed int) {
	holidays := slices.Clone(b.holidays).without(p)
	for block := p.First.block(); block <= p.Last.block(); block++ {
		days, old := p.within(block), b.holidays.marks(block)
		if o == NoOverride {
			changed += bits.OnesCount64(days & old.any())
			continue
		}
		changed += bits.OnesCount64(days &^ old[o])
		tag := emptyWord(block, kind(o))
		i, found := holidays.search(tag)
		if !found {
			holidays = slices.Insert(holidays, i, tag)
		}
		holidays[i] |= word(days)
	}
	if changed > 0 {
		b.holidays = holidays
	}
	return changed
}
