package set

// A builder makes a set out of items that come in order.
type builder struct {
	set  *Set
	open *block
}

func (b *builder) add(it item) {
	const fill = maxSize * 7 / 8 // leaves room to add members without a split
	size := sizeOf(it.member)
	switch {
	case b.open == nil:
		b.set, b.open = new(Set), newBlock()
	case b.open.size+size > fill && it.hash != b.open.hash(len(b.open.slots)-1):
		b.close()
	}
	b.open.slots = append(b.open.slots, b.open.store(it))
	b.open.size += size
}

// close gives the set a tight copy of the open block, whose buffers are used again.
func (b *builder) close() {
	full := b.open.Clone()
	full.data = append([]byte(nil), full.data...)
	b.append(full)
	*b.open = block{slots: b.open.slots[:0], data: b.open.data[:0]}
}

func (b *builder) append(full *block) { b.set.replace(len(b.set.entries), len(b.set.entries), full) }

// finish returns the set, or nil if there were no items.
func (b *builder) finish(seed uint64) *Set {
	switch {
	case b.open == nil:
		return nil
	case b.set.count == 0:
		b.append(b.open)
	default:
		b.close()
	}
	b.set.seed = seed
	return b.set
}
