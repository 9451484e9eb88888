package checkin

import (
	"math/bits"
	"slices"
)

// word holds one user's marks of one kind in a block of 52 days, the earliest
// day in the lowest bit:
//
//	| block: 10 bits | kind: 2 bits | days: 52 bits |
//
// A word says where it belongs, so a history costs 56 bytes for a year with
// marks throughout, and nothing for the time without any.
type word uint64

const (
	blockDays  = 52
	wholeBlock = 1<<blockDays - 1
	kindShift  = blockDays
	blockShift = kindShift + 2
)

// kind is the way in which the days of a word are marked.
type kind uint8

const kindSigned kind = 0

func emptyWord(block int, k kind) word { return word(block)<<blockShift | word(k)<<kindShift }

func (w word) block() int   { return int(w >> blockShift) }
func (w word) kind() kind   { return kind(w >> kindShift & 3) }
func (w word) days() uint64 { return uint64(w & wholeBlock) }

// tag returns the word without its days.
func (w word) tag() word { return w &^ wholeBlock }

func (w word) valid() bool {
	return w.kind() == kindSigned && w.days() != 0 && w.days()&^All().within(w.block()) == 0
}

func (d Day) block() int  { return int(uint32(d) / blockDays) }
func (d Day) bit() uint64 { return 1 << (uint32(d) % blockDays) }

// earliest returns the first of some days of a block.
func earliest(block int, days uint64) Day {
	return Day(block*blockDays + bits.TrailingZeros64(days))
}

// within returns the days of a block that are in p, which must be clipped.
func (p Period) within(block int) uint64 {
	start := Day(block * blockDays)
	first, last := max(p.First-start, 0), min(p.Last-start, blockDays-1)
	if last < first {
		return 0
	}
	return 2<<uint(last) - 1<<uint(first)
}

// history is a user's words in ascending order. None of them is empty.
type history []word

// search returns where the word with this tag is, or belongs.
func (h history) search(tag word) (i int, found bool) {
	if last := len(h) - 1; last >= 0 && h[last].tag() == tag {
		return last, true // Most commands are about today.
	}
	i, _ = slices.BinarySearch(h, tag)
	return i, i < len(h) && h[i].tag() == tag
}

// days returns the days of a block that have this kind of mark.
func (h history) days(block int, k kind) uint64 {
	if i, found := h.search(emptyWord(block, k)); found {
		return h[i].days()
	}
	return 0
}
