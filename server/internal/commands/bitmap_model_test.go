package commands_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

// checkListing pages from both ends of a range, whose set offsets are given in order.
func checkListing(h *commandtest.Harness, key string, first, last int64, ones []int64) {
	h.T.Helper()
	for _, order := range []string{"", "REV"} {
		line := fmt.Sprintf("BITMAP.RANGE %s %d %d %s", key, first, last, order)
		h.Expect(line+" LIMIT 70", commandtest.OffsetList(ones[:min(70, len(ones))]))
		if len(ones) < 500 {
			h.Expect(line, commandtest.OffsetList(ones))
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
	tr.Expect("BITMAP.MGET "+key+" "+commandtest.Spelled(offsets), commandtest.OffsetList(bits))
	for _, offset := range offsets {
		if value.bit(offset) != bit {
			value.setBit(offset, bit)
			changed++
		}
	}
	tr.model[key] = value
	tr.Expect([]string{"BITMAP.REM ", "BITMAP.ADD "}[bit]+key+" "+commandtest.Spelled(offsets), commandtest.Integer(changed))
}

func (tr *trial) ends(key string) (first, last int64) {
	first = tr.offset(key)
	last = commandtest.Pick(tr.Rand, tr.offset(key), first+tr.Int64N(200), first+tr.Int64N(3000))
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
	tr.Expect(fmt.Sprintf("BITMAP.FILL %s %d %d %d", key, first, last, bit), commandtest.Integer(changed))
}

func (tr *trial) listRange(key string) {
	value, ones := tr.model[key], []int64{}
	first, last := tr.ends(key)
	for offset := first; offset <= last; offset++ {
		if value.bit(offset) == 1 {
			ones = append(ones, offset)
		}
	}
	checkListing(tr.Harness, key, first, last, ones)
}

// changeFar applies one ADD, REM or FILL to a key and to its model.
func changeFar(h *commandtest.Harness, r *rand.Rand, key string, bits map[int64]int, offset func() int64) {
	h.T.Helper()
	bit, first := r.IntN(2), offset()
	offsets := []int64{first, offset(), offset(), first}
	line := []string{"BITMAP.REM ", "BITMAP.ADD "}[bit] + key + " " + commandtest.Spelled(offsets)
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
	h.Expect(line, commandtest.Integer(changed))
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
