package checkin

import (
	"cmp"
	"slices"

	"github.com/bitroll/bitroll/bitmap"
)

// roll is the numbers of the users who signed on one day.
type roll struct {
	day    Day
	signed bitmap.Bitmap
}

// rolls holds a roll for each day on which anyone signed, in order.
type rolls struct {
	days []roll
	held int // The sum of the bitmaps' Held.
}

func (r *rolls) search(day Day) (i int, found bool) {
	if last := len(r.days) - 1; last >= 0 && r.days[last].day == day {
		return last, true // Most commands are about today.
	}
	return slices.BinarySearchFunc(r.days, day, func(r roll, day Day) int { return cmp.Compare(r.day, day) })
}

// load brings in the piece that set would change.
func (r *rolls) load(day Day, number uint32) {
	if i, found := r.search(day); found {
		r.days[i].signed.Bit(uint64(number))
	}
}

func (r *rolls) set(day Day, number uint32, signed bool) {
	i, found := r.search(day)
	if !found {
		r.insert(i, roll{day: day})
	}
	users := &r.days[i].signed
	r.held -= users.Held()
	users.SetBit(uint64(number), signed)
	if !signed && users.Count() == 0 {
		r.days = slices.Delete(r.days, i, i+1)
		return
	}
	r.held += users.Held()
}

func (r *rolls) insert(i int, added roll) {
	r.days = slices.Insert(r.days, i, added)
	r.held += r.days[i].signed.Held()
}
