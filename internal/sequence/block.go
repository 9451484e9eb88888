package sequence

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/wire"
)

// A block holds up to maxItems in maxSize bytes, or else a single item.
const (
	maxItems = 128
	maxSize  = 4 << 10
)

var errBadPiece = errors.New("sequence: malformed piece")

// A block is the content of a piece: items end to end.
type block struct {
	data []byte
	ends []uint32
}

func (b *block) start(at int) uint32 {
	if at == 0 {
		return 0
	}
	return b.ends[at-1]
}

func (b *block) item(at int) []byte { return b.data[b.start(at):b.ends[at]:b.ends[at]] }

func (b *block) last() []byte { return b.item(len(b.ends) - 1) }

func (b *block) insert(at int, item []byte) {
	start := b.start(at)
	b.data = slices.Insert(withRoom(b.data, len(item)), int(start), item...)
	b.ends = slices.Insert(withRoom(b.ends, 1), at, start)
	shift(b.ends[at:], uint32(len(item)))
}

func (b *block) remove(from, to int) {
	const tolerated = 512
	start, end := b.start(from), b.start(to)
	b.data, b.ends = append(b.data[:start], b.data[end:]...), append(b.ends[:from], b.ends[to:]...)
	if shift(b.ends[from:], start-end); cap(b.data) > 4*len(b.data)+tolerated {
		*b = *b.Clone()
	}
}

// add appends a copy of some items of another block.
func (b *block) add(other *block, from, to int) *block {
	first, start := len(b.ends), other.start(from)
	b.ends = append(b.ends, other.ends[from:to]...)
	shift(b.ends[first:], uint32(len(b.data))-start)
	b.data = append(b.data, other.data[start:other.start(to)]...)
	return b
}

func shift(ends []uint32, by uint32) {
	for i := range ends {
		ends[i] += by
	}
}

// withRoom grows by a quarter, where append would double.
func withRoom[E any](s []E, n int) []E {
	const least = 8
	if len(s)+n <= cap(s) {
		return s
	}
	return append(slices.Grow([]E(nil), len(s)+len(s)/4+n+least), s...)
}

// Size implements [piece.Content].
func (b *block) Size() int { return int(unsafe.Sizeof(*b)) + cap(b.data) + 4*cap(b.ends) }

// Clone implements [piece.Content].
func (b *block) Clone() *block { return &block{slices.Clone(b.data), slices.Clone(b.ends)} }

// Encode implements [piece.Content]. A piece is its count and each item's length as
// varints, then the items.
func (b *block) Encode(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(b.ends)))
	for at, end := range b.ends {
		dst = binary.AppendUvarint(dst, uint64(end-b.start(at)))
	}
	return append(dst, b.data...)
}

// Decode implements [piece.Content].
func (b *block) Decode(data []byte) error {
	r, end := wire.NewReader(data), uint64(0)
	b.ends = make([]uint32, r.Count())
	for at := range b.ends {
		end += r.Number(uint64(len(data)) - end)
		b.ends[at] = uint32(end)
	}
	if b.data = slices.Clone(r.Take(end)); r.End() != nil || len(b.ends) == 0 {
		return errBadPiece
	}
	return nil
}

// Patch implements [piece.Content]. No block has one.
func (*block) Patch([]byte) error { return errBadPiece }
