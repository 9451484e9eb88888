package set

import "github.com/bitroll/bitroll/internal/piece"

// A builder makes a set out of items that come in order.
type builder struct {
	spill   piece.Scratch // takes the pieces that do not fit in memory, or is nil
	entries []entry
	size    int
	open    *block
}

func (b *builder) add(it item) {
	const fill = maxSize * 7 / 8 // leaves room to add members without a split
	switch {
	case b.open == nil:
		b.open = newBlock()
	case b.open.size+sizeOf(it.member) > fill && it.hash != b.open.hash(len(b.open.slots)-1):
		b.close()
	}
	b.open.append(it)
}

// close gives the set a tight copy of the open block, whose buffers are used again.
func (b *builder) close() {
	full := b.open.Clone()
	full.data = append([]byte(nil), full.data...)
	e := entryOf(full)
	e.Cell.Spill(b.spill)
	b.entries, b.size = append(b.entries, e), b.size+full.size
	*b.open = block{slots: b.open.slots[:0], data: b.open.data[:0]}
}

// finish returns the set, or nil if there were no items.
func (b *builder) finish(seed uint64) *Set {
	switch {
	case b.open == nil:
		return nil
	case b.entries == nil:
		b.entries, b.size = []entry{entryOf(b.open)}, b.open.size
	default:
		b.close()
	}
	s := &Set{pieces: piece.Build(b.entries), seed: seed, size: b.size}
	s.count = int(s.pieces.Count())
	return s
}
