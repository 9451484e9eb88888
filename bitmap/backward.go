package bitmap

import (
	"iter"
	"math/bits"
	"slices"
)

// OnesBackward is [Bitmap.Ones] in descending order.
func (b *Bitmap) OnesBackward(first, last uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if b.long == nil {
			b.short.backward(0, first, last, yield)
			return
		}
		i, e := b.long.locate(last)
		if e == nil {
			i--
		}
		for ; i >= 0 && first <= last; i-- {
			e = b.long.pieces.At(i)
			if e.Last < first || !e.Cell.Get().backward(max(first, e.First), min(last, e.Last), yield) {
				return
			}
		}
	}
}

// backward yields the set offsets from last down to first, and reports whether
// yield wants more.
func (c *content) backward(first, last uint64, yield func(uint64) bool) bool {
	switch base := chunkStart(first); {
	case c.dense != nil:
		return c.dense.backward(base, first-base, last-base, yield)
	case c.sparse != nil:
		return c.sparse.backward(base, first-base, last-base, yield)
	}
	for _, offset := range slices.Backward(c.list.within(first, last)) {
		if !yield(offset) {
			return false
		}
	}
	return true
}

func (d dense) backward(base, first, last uint64, yield func(uint64) bool) bool {
	for end := min(last/8+1, uint64(len(d))); end > first/8; end-- {
		for rest := d[end-1]; rest != 0; rest &= rest - 1 {
			at := end*8 - 1 - uint64(bits.TrailingZeros8(rest))
			if first <= at && at <= last && !yield(base+at) {
				return false
			}
		}
	}
	return true
}

func (s *sparse) backward(base, first, last uint64, yield func(uint64) bool) bool {
	for at := int64(last); at >= int64(first); at-- {
		if at = s.bits.PreviousValue(uint32(at)); at >= int64(first) && !yield(base+uint64(at)) {
			return false
		}
	}
	return true
}
