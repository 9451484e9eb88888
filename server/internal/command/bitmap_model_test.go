package command

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// offsetList is how redis-cli prints an array of integers.
func offsetList(offsets []int64) string {
	replies := make([]string, len(offsets))
	for i, offset := range offsets {
		replies[i] = integer(offset)
	}
	return numbered(replies...)
}

func spelled(offsets []int64) string { return strings.Trim(fmt.Sprint(offsets), "[]") }

// checkListing pages from both ends of a range, whose set offsets are given in order.
func (h *harness) checkListing(key string, first, last int64, ones []int64) {
	h.t.Helper()
	for _, order := range []string{"", "REV"} {
		line := fmt.Sprintf("BITMAP.RANGE %s %d %d %s", key, first, last, order)
		h.expect(line+" LIMIT 70", offsetList(ones[:min(70, len(ones))]))
		if len(ones) < 500 {
			h.expect(line, offsetList(ones))
		}
		slices.Reverse(ones)
	}
}

func (tr *trial) setBits(key string) {
	value, bit, changed := tr.model[key], tr.IntN(2), 0
	offsets, bits := make([]int64, 1+tr.IntN(8)), []int64{}
	for i := range offsets {
		offsets[i] = tr.offset(key)
		bits = append(bits, int64(value.bit(offsets[i])))
	}
	tr.expect("BITMAP.MGET "+key+" "+spelled(offsets), offsetList(bits))
	for _, offset := range offsets {
		if value.bit(offset) != bit {
			value.setBit(offset, bit)
			changed++
		}
	}
	tr.model[key] = value
	tr.expect([]string{"BITMAP.REM ", "BITMAP.ADD "}[bit]+key+" "+spelled(offsets), integer(changed))
}

func (tr *trial) ends(key string) (first, last int64) {
	first = tr.offset(key)
	last = pick(tr.Rand, tr.offset(key), first+tr.Int64N(200), first+tr.Int64N(3000))
	return min(first, last), max(first, last)
}

func (tr *trial) fill(key string) {
	value, bit, changed := tr.model[key], tr.IntN(2), 0
	first, last := tr.ends(key)
	for offset := first; offset <= last; offset++ {
		if value.bit(offset) != bit {
			value.setBit(offset, bit)
			changed++
		}
	}
	tr.model[key] = value
	tr.expect(fmt.Sprintf("BITMAP.FILL %s %d %d %d", key, first, last, bit), integer(changed))
}

func (tr *trial) listRange(key string) {
	value, ones := tr.model[key], []int64{}
	first, last := tr.ends(key)
	for offset := first; offset <= last; offset++ {
		if value.bit(offset) == 1 {
			ones = append(ones, offset)
		}
	}
	tr.checkListing(key, first, last, ones)
}

// changeFar applies one ADD, REM or FILL to a key and to its model.
func (h *harness) changeFar(r *rand.Rand, key string, bits map[int64]int, offset func() int64) {
	h.t.Helper()
	bit, first := r.IntN(2), offset()
	offsets := []int64{first, offset(), offset(), first}
	line := []string{"BITMAP.REM ", "BITMAP.ADD "}[bit] + key + " " + spelled(offsets)
	if r.IntN(2) == 0 {
		last := first + min(r.Int64N(150), math.MaxInt64-first)
		if bit == 0 {
			last += min(r.Int64N(1<<58), math.MaxInt64-last)
		}
		line, offsets = fmt.Sprintf("BITMAP.FILL %s %d %d %d", key, first, last, bit), onesWithin(bits, first, last)
		for i := int64(0); bit == 1 && i <= last-first; i++ {
			offsets = append(offsets, first+i)
		}
	}
	changed := 0
	for _, at := range offsets {
		changed += bits[at] ^ bit
		bits[at] = bit
	}
	h.expect(line, integer(changed))
}

func onesWithin(bits map[int64]int, first, last int64) (ones []int64) {
	for at, bit := range bits {
		if bit == 1 && first <= at && at <= last {
			ones = append(ones, at)
		}
	}
	slices.Sort(ones)
	return ones
}
