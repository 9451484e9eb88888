// Package span resolves the inclusive ranges of strings, lists and sorted sets.
package span

import (
	"math"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// A Span is an inclusive range as the client gave it, in bytes or bits.
// Negative indexes count from the end of the string.
type Span struct {
	Start, End int64
	InBits     bool
	OpenEnded  bool // no end was given
}

func Whole() Span { return Span{End: math.MaxInt64, OpenEnded: true} }

// resolve returns the span's first and last bit in a string of length bytes,
// unless it is empty. It works from the last index, because a string can hold
// 2^63 bits, one more than an int64 counts.
func (s Span) resolve(length uint64) (first, last uint64, ok bool) {
	if length == 0 {
		return 0, 0, false
	}
	bitsPerIndex := uint64(8)
	lastIndex := int64(length - 1)
	if s.InBits {
		bitsPerIndex, lastIndex = 1, int64(length*8-1)
	}
	start, end := absoluteIndex(s.Start, lastIndex), min(absoluteIndex(s.End, lastIndex), lastIndex)
	if start > end {
		return 0, 0, false
	}
	return uint64(start) * bitsPerIndex, (uint64(end)+1)*bitsPerIndex - 1, true
}

// absoluteIndex counts a negative index from the end, and stops at the start.
func absoluteIndex(index, lastIndex int64) int64 {
	if index < 0 {
		return max(index+1+lastIndex, 0)
	}
	return index
}

func (s Span) Count(value *bitmap.Bitmap) uint64 {
	if s == Whole() {
		return value.Count()
	}
	first, last, ok := s.resolve(value.Len())
	if !ok || s.reversedFromEnd() {
		return 0
	}
	return value.CountRange(first, last)
}

// Bytes returns where a span of bytes starts in a string of that length, and how many it has.
func (s Span) Bytes(length uint64) (start, n uint64) {
	first, last, ok := s.resolve(length)
	if !ok || s.reversedFromEnd() {
		return 0, 0
	}
	return first / 8, last/8 - first/8 + 1
}

// reversedFromEnd reports negative indexes in the wrong order. To BITCOUNT and
// GETRANGE, but not to BITPOS, they are empty even when both stop at the start.
func (s Span) reversedFromEnd() bool { return s.End < s.Start && s.Start < 0 }

// Find returns the offset of the span's first such bit, or -1.
func (s Span) Find(value *bitmap.Bitmap, bit bool) int64 {
	first, last, ok := s.resolve(value.Len())
	if !ok {
		return -1
	}
	if s.OpenEnded && last < bitmap.MaxOffset {
		last++ // the first of the zeros that follow the string
	}
	offset, found := value.Find(bit, first, last)
	if !found {
		return -1
	}
	return int64(offset)
}

// Parse reads the two indexes of a range of elements.
func Parse(start, end []byte) (s Span, err error) {
	if s.Start, err = engine.ParseInt(start); err == nil {
		s.End, err = engine.ParseInt(end)
	}
	return s, err
}

// Ranks returns the first of a span's elements, and the one after its last. Unlike in a
// string, an end before the first element leaves none.
func (s Span) Ranks(length int) (from, to int) {
	start, end := absoluteIndex(s.Start, int64(length-1)), min(s.End, int64(length-1))
	if s.End < 0 {
		end = s.End + int64(length)
	}
	if start > end {
		return 0, 0
	}
	return int(start), int(end) + 1
}
