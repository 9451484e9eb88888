package command

import (
	"math"

	"github.com/bitroll/bitroll/bitmap"
)

const errBitArgument replyError = "ERR The bit argument must be 1 or 0."

func bitRangeCommands() []command {
	return []command{{
		name:    "BITCOUNT",
		syntax:  "key [start end [BYTE|BIT]]",
		summary: "Counts the set bits, in the whole string or an inclusive range. Negative indexes count from the end.",
		arity:   -2,
		keys:    readsKey(1),
		flags:   readOnly | instant,
		run:     bitCount,
		example: `
			> SET flags "\xff\x0f"
			OK
			> BITCOUNT flags
			(integer) 12
			> BITCOUNT flags -1 -1
			(integer) 4
			> BITCOUNT flags 6 12 BIT
			(integer) 3`,
	}, {
		name:    "BITPOS",
		syntax:  "key bit [start [end [BYTE|BIT]]]",
		summary: "Returns the offset of the first set or clear bit, or -1. Without an end, zeros follow the string.",
		arity:   -3,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     bitPos,
		example: `
			> SET flags "\x0f\xff"
			OK
			> BITPOS flags 1
			(integer) 4
			> BITPOS flags 0 1
			(integer) 16
			> BITPOS flags 0 4 15 BIT
			(integer) -1`,
	}}
}

func bitCount(c *call, args [][]byte) error {
	span, err := parseCountSpan(args[1:])
	if err != nil {
		return err
	}
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	c.reply.Int(int64(span.count(value)))
	return nil
}

func bitPos(c *call, args [][]byte) error {
	bit, err := parseInt(args[1])
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return errBitArgument
	}
	span, err := parseSearchSpan(args[2:])
	if err != nil {
		return err
	}
	value, exists, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	if !exists && bit == 0 {
		c.reply.Int(0) // whatever the range
		return nil
	}
	c.reply.Int(span.find(value, bit == 1))
	return nil
}

// A span is an inclusive range as the client gave it, in bytes or bits.
// Negative indexes count from the end of the string.
type span struct {
	start, end int64
	inBits     bool
	openEnded  bool // no end was given
}

func wholeString() span { return span{end: math.MaxInt64, openEnded: true} }

// parseCountSpan reads [start end [BYTE|BIT]].
func parseCountSpan(args [][]byte) (s span, err error) {
	if len(args) == 0 {
		return wholeString(), nil
	}
	if len(args) != 2 && len(args) != 3 {
		return s, errSyntax
	}
	if s.start, err = parseInt(args[0]); err != nil {
		return s, err
	}
	if s.end, err = parseInt(args[1]); err != nil {
		return s, err
	}
	s.inBits, err = parseUnit(args[2:])
	return s, err
}

// parseSearchSpan reads [start [end [BYTE|BIT]]]. For BITPOS, Redis checks the unit before the end.
func parseSearchSpan(args [][]byte) (s span, err error) {
	s = wholeString()
	if len(args) > 3 {
		return s, errSyntax
	}
	if len(args) > 0 {
		if s.start, err = parseInt(args[0]); err != nil {
			return s, err
		}
	}
	if len(args) > 1 {
		if s.inBits, err = parseUnit(args[2:]); err != nil {
			return s, err
		}
		s.openEnded = false
		s.end, err = parseInt(args[1])
	}
	return s, err
}

// parseUnit reads [BYTE|BIT].
func parseUnit(args [][]byte) (inBits bool, err error) {
	switch {
	case len(args) == 0 || is(args[0], "BYTE"):
		return false, nil
	case is(args[0], "BIT"):
		return true, nil
	}
	return false, errSyntax
}

// resolve returns the span's first and last bit in a string of length bytes,
// unless it is empty. It works from the last index, because a string can hold
// 2^63 bits, one more than an int64 counts.
func (s span) resolve(length uint64) (first, last uint64, ok bool) {
	if length == 0 {
		return 0, 0, false
	}
	bitsPerIndex := uint64(8)
	lastIndex := int64(length - 1)
	if s.inBits {
		bitsPerIndex, lastIndex = 1, int64(length*8-1)
	}
	start, end := absoluteIndex(s.start, lastIndex), min(absoluteIndex(s.end, lastIndex), lastIndex)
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

func (s span) count(value *bitmap.Bitmap) uint64 {
	if s == wholeString() {
		return value.Count()
	}
	first, last, ok := s.resolve(value.Len())
	// Reversed negative indexes count nothing, even when both stop at the start.
	if !ok || (s.end < s.start && s.start < 0) {
		return 0
	}
	return value.CountRange(first, last)
}

// find returns the offset of the span's first such bit, or -1.
func (s span) find(value *bitmap.Bitmap, bit bool) int64 {
	first, last, ok := s.resolve(value.Len())
	if !ok {
		return -1
	}
	if s.openEnded && last < bitmap.MaxOffset {
		last++ // the first of the zeros that follow the string
	}
	offset, found := value.Find(bit, first, last)
	if !found {
		return -1
	}
	return int64(offset)
}
