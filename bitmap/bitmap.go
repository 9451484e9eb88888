package bitmap

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/stored"
)

// MaxOffset is the highest offset of a bit. No write may reach past it.
const MaxOffset = 1<<63 - 1

const (
	maxShort  = stored.MaxShort
	maxLength = MaxOffset/8 + 1
)

// Bitmap is a Redis string seen as bits. The zero value is the empty string.
type Bitmap struct {
	short dense   // the value, while long is nil
	long  *pieced // the value, once it is longer than maxShort
}

// FromBytes returns a bitmap that holds a copy of p.
func FromBytes(p []byte) Bitmap {
	var b Bitmap
	b.SetBytes(p)
	return b
}

// SetBytes replaces the value with a copy of p.
func (b *Bitmap) SetBytes(p []byte) {
	if len(p) > maxShort {
		*b = Bitmap{long: piecedFrom(p)}
		return
	}
	b.short, b.long = append(b.short[:0], p...), nil
}

// Clone returns an independent copy. The two share their pieces until either
// changes one. Clone counts as a read.
func (b *Bitmap) Clone() Bitmap {
	if b.long == nil {
		return Bitmap{short: slices.Clone(b.short)}
	}
	return Bitmap{long: &pieced{b.long.length, b.long.pieces.Clone()}}
}

// Footprint returns the bytes of memory that the value takes, including pieces
// that it shares with others.
func (b *Bitmap) Footprint() int {
	if b.long == nil {
		return cap(b.short)
	}
	return int(unsafe.Sizeof(*b.long)) + b.long.pieces.Footprint()
}

// asPieced returns the value in the long form, for reading.
func (b *Bitmap) asPieced() *pieced {
	if b.long == nil {
		return piecedFrom(b.short)
	}
	return b.long
}

// Len returns the length in bytes.
func (b *Bitmap) Len() uint64 {
	if b.long != nil {
		return b.long.length
	}
	return uint64(len(b.short))
}

// Count returns the number of set bits, in constant time.
func (b *Bitmap) Count() uint64 {
	if b.long != nil {
		return b.long.pieces.Count()
	}
	return uint64(countOnes(b.short))
}

// CountRange returns the number of set bits from offset first to last, inclusive.
func (b *Bitmap) CountRange(first, last uint64) uint64 {
	switch {
	case first > last:
		return 0
	case b.long != nil:
		return b.long.countRange(first, last)
	}
	return b.short.countRange(first, last)
}

// Find returns the lowest offset from first to last, inclusive, that holds bit.
// Bits past the end of the value read as 0.
func (b *Bitmap) Find(bit bool, first, last uint64) (uint64, bool) {
	var offset uint64
	if b.long != nil {
		offset = b.long.next(bit, first, last)
	} else {
		offset = b.short.next(bit, first)
	}
	if offset > last || (bit && offset == nowhere) {
		return 0, false
	}
	return offset, true
}

// Ones yields the set offsets from first to last, inclusive, in ascending order.
// The bitmap must not change meanwhile.
func (b *Bitmap) Ones(first, last uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if b.long != nil {
			b.long.ones(first, last, yield)
			return
		}
		offset, ok := b.Find(true, first, last)
		for ok && yield(offset) {
			offset, ok = b.Find(true, offset+1, last)
		}
	}
}

// Bit returns the bit at offset.
func (b *Bitmap) Bit(offset uint64) bool {
	if b.long != nil {
		return b.long.bit(offset)
	}
	return b.short.bit(offset)
}

// SetBit sets the bit at offset and returns what it was. The value grows to
// include offset, even for a 0.
func (b *Bitmap) SetBit(offset uint64, bit bool) (old bool) {
	b.Grow(offset/8 + 1)
	if b.long != nil {
		return b.long.setBit(offset, bit)
	}
	if old = b.short.bit(offset); old != bit {
		b.short.flip(offset)
	}
	return old
}

// Grow pads the value with zeros to at least length bytes.
func (b *Bitmap) Grow(length uint64) {
	switch {
	case length <= b.Len():
	case length <= maxShort:
		b.short.grow(int(length))
	default:
		if b.long == nil {
			*b = Bitmap{long: piecedFrom(b.short)}
		}
		b.long.length = length
	}
}

// AppendRange appends to dst the n bytes from start, which must lie within the value.
func (b *Bitmap) AppendRange(dst []byte, start, n uint64) []byte {
	end := len(dst)
	dst = slices.Grow(dst, int(n))[:end+int(n)]
	b.read(dst[end:], start)
	return dst
}

// read fills dst with the bytes from start, and zeros past the end of the value.
func (b *Bitmap) read(dst []byte, start uint64) {
	if b.long != nil {
		b.long.read(dst, start)
	} else {
		b.short.read(dst, start)
	}
}

// SetRange overwrites the bytes from start with p, growing the value as needed.
// As in Redis, an empty p changes nothing.
func (b *Bitmap) SetRange(start uint64, p []byte) {
	if len(p) == 0 {
		return
	}
	b.Grow(start + uint64(len(p)))
	if b.long != nil {
		b.long.write(start, p)
	} else {
		copy(b.short[start:], p)
	}
}
