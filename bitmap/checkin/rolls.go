package checkin

import (
	"slices"
	"sort"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/stored"
)

// roll is the numbers of the users who signed on one day.
type roll struct {
	day       Day
	signed    bitmap.Bitmap
	newcomers bitmap.Bitmap // Those of signed who signed on no earlier day.
}

func (r *roll) values() [2]piece.Value {
	return [...]piece.Value{stored.Bitmap(&r.signed), stored.Bitmap(&r.newcomers)}
}

func (r *roll) held() int {
	return stored.Bitmap(&r.signed).Held() + stored.Bitmap(&r.newcomers).Held()
}

// narrower is the view of a bitmap. A board has two for each day, so each keeps its
// share of the board's manifest small.
type narrower interface {
	piece.Value
	Narrow()
}

// rolls holds a roll for each day on which anyone signed, in order.
type rolls struct {
	days []roll
	held int // The sum of the bitmaps' Held.
}

func (r *rolls) search(day Day) (i int, found bool) {
	n := len(r.days)
	if n == 0 || day > r.days[n-1].day {
		return n, false
	}
	// Each day has at most one roll, which bounds its place from both ends. On
	// most boards someone signs every day, and the lower bound is the answer.
	low, high := max(0, n-1-int(r.days[n-1].day-day)), min(n-1, max(0, int(day-r.days[0].day)))
	for _, bound := range [...]int{low, high} {
		if r.days[bound].day == day {
			return bound, true
		}
	}
	i = low + sort.Search(high-low, func(i int) bool { return r.days[low+i].day >= day })
	return i, r.days[i].day == day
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
	r.setBit(&r.days[i].signed, number, signed)
	if !signed && r.days[i].signed.Count() == 0 {
		r.drop(i, i+1)
	}
}

// loadNewcomer brings in the pieces that moveNewcomer would change.
func (r *rolls) loadNewcomer(number uint32, from, to Day) {
	if from == to {
		return
	}
	for _, day := range [...]Day{from, to} {
		if i, found := r.search(day); found {
			r.days[i].newcomers.Bit(uint64(number))
		}
	}
}

// moveNewcomer records a user's new earliest signed day. Each of the two days
// is never, or has the user on its roll.
func (r *rolls) moveNewcomer(number uint32, from, to Day) {
	if from == to {
		return
	}
	for _, day := range [...]Day{from, to} {
		if day != never {
			i, _ := r.search(day)
			r.setBit(&r.days[i].newcomers, number, day == to)
		}
	}
}

func (r *rolls) setBit(users *bitmap.Bitmap, number uint32, bit bool) {
	value := stored.Bitmap(users).(narrower)
	r.held -= value.Held()
	users.SetBit(uint64(number), bit)
	value.Narrow()
	r.held += value.Held()
}

func (r *rolls) insert(i int, added roll) {
	r.days = slices.Insert(r.days, i, added)
	r.held += r.days[i].held()
}

func (r *rolls) dropBefore(day Day) {
	end, _ := r.search(day)
	r.drop(0, end)
}

func (r *rolls) drop(start, end int) {
	for i := start; i < end; i++ {
		r.held -= r.days[i].held()
	}
	r.days = slices.Delete(r.days, start, end)
}
