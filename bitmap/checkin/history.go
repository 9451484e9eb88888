package checkin

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/bitroll/bitroll/internal/wire"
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
	maxWords   = 1 << (64 - blockDays)
)

// kind is the way in which the days of a word are marked.
type kind uint8

const (
	kindSigned kind = iota
	kindMadeUp
	kindExcused
)

// never stands for a day that does not exist. It is later than all that do.
const never = MaxDay + 1

// marks is the days of one block, by kind. No day is of two kinds.
type marks [4]uint64

func (m *marks) checkIns() uint64 { return m[kindSigned] | m[kindMadeUp] }
func (m *marks) any() uint64      { return m.checkIns() | m[kindExcused] }

func emptyWord(block int, k kind) word { return word(block)<<blockShift | word(k)<<kindShift }

func (w word) block() int   { return int(w >> blockShift) }
func (w word) kind() kind   { return kind(w >> kindShift & 3) }
func (w word) days() uint64 { return uint64(w & wholeBlock) }

// tag returns the word without its days.
func (w word) tag() word { return w &^ wholeBlock }

// checkIns returns the word's days, unless they are only excused.
func (w word) checkIns() uint64 {
	if w.kind() == kindExcused {
		return 0
	}
	return w.days()
}

// each yields the word's days in order.
func (w word) each(yield func(Day) bool) {
	for days := w.days(); days != 0 && yield(earliest(w.block(), days)); {
		days &= days - 1
	}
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

// start returns the position of the first word in a block or after it.
func (h history) start(block int) int {
	const recent = 3 // Most commands are about the last few weeks.
	tag := emptyWord(block, 0)
	for i := len(h); i > max(len(h)-recent, 0); i-- {
		if h[i-1] < tag {
			return i
		}
	}
	i, _ := slices.BinarySearch(h, tag)
	return i
}

func (h history) marks(block int) (m marks) {
	for i := h.start(block); i < len(h) && h[i].block() == block; i++ {
		m[h[i].kind()] = h[i].days()
	}
	return m
}

// blockAfter returns the next block that has a word, or one past the last of all.
func (h history) blockAfter(block int) int {
	if i := h.start(block + 1); i < len(h) {
		return h[i].block()
	}
	return MaxDay.block() + 1
}

// blockBefore returns the previous block that has a word, or -1.
func (h history) blockBefore(block int) int {
	if i := h.start(block); i > 0 {
		return h[i-1].block()
	}
	return -1
}

// open returns w without the days that cannot take its kind of mark. Only an
// excused day gives way, and only to a check-in.
func (h history) open(w word) word {
	m := h.marks(w.block())
	return w &^ word(m.checkIns()|m[w.kind()])
}

// firstSigned returns the earliest signed day that is not before from, or never.
func (h history) firstSigned(from Day) Day {
	for day := range h.signedIn(Period{First: from, Last: MaxDay}) {
		return day
	}
	return never
}

// signedIn yields the signed days of a clipped period, in order.
func (h history) signedIn(p Period) iter.Seq[Day] {
	return func(yield func(Day) bool) {
		for _, w := range h {
			if w.kind() != kindSigned {
				continue
			}
			for days := w.days() & p.within(w.block()); days != 0; days &= days - 1 {
				if !yield(earliest(w.block(), days)) {
					return
				}
			}
		}
	}
}

// without clears the marks of every kind in a period, in place.
func (h history) without(p Period) history {
	kept := h[:0]
	for _, w := range h {
		if w &^= word(p.within(w.block())); w.days() != 0 {
			kept = append(kept, w)
		}
	}
	return kept
}

// valid reports whether h is well formed and has no kind after last.
func (h history) valid(last kind) bool {
	var taken uint64
	for i, w := range h {
		if i > 0 && h[i-1].block() != w.block() {
			taken = 0
		}
		if w.kind() > last || w.days() == 0 || w.days()&(taken|^All().within(w.block())) != 0 ||
			i > 0 && h[i-1].tag() >= w.tag() {
			return false
		}
		taken |= w.days()
	}
	return true
}

func (h history) encode(dst []byte) []byte {
	return appendWords(binary.AppendUvarint(dst, uint64(len(h))), h)
}

// readHistory reads what encode wrote, which may have no kind after last.
func readHistory(r *wire.Reader, last kind) history {
	h := history(decodeWords[word](r.Take(8 * r.Number(maxWords))))
	if !h.valid(last) {
		r.Fail()
		return nil
	}
	return h
}

// days returns the days of a block that have this kind of mark.
func (h history) days(block int, k kind) uint64 { return h.marks(block)[k] }
