package bitmap

// Fill gives all offsets from first to last, inclusive, the value bit. The value
// grows to include last for a 1, and never for a 0.
//
// Clearing costs the pieces that are there. Setting needs 32 bytes for each 8 KB
// of the range, so the caller must bound it.
func (b *Bitmap) Fill(first, last uint64, bit bool) {
	if first > last || (!bit && first/8 >= b.Len()) {
		return
	}
	if bit {
		b.Grow(last/8 + 1)
	}
	last = min(last, b.Len()*8-1)
	switch {
	case b.long == nil:
		b.short.paint(first, last, bit)
	case last-first < crowd: // joins a list nearby, where a rebuild would start a new one
		for offset := first; offset <= last; offset++ {
			b.long.setBit(offset, bit)
		}
	default:
		b.long.fill(first, last, bit)
	}
}

// paint gives the bits from first to last the value bit.
func (d dense) paint(first, last uint64, bit bool) {
	part := d[first/8 : last/8+1]
	if !bit {
		invertBytes(part)
	}
	d.fill(uint32(first), uint32(last))
	if !bit {
		invertBytes(part)
	}
}

// fill rebuilds the pieces that reach into the chunks from first to last. It
// loads only those at the two ends.
func (p *pieced) fill(first, last uint64, bit bool) {
	low, high := chunkStart(first), chunkStart(last)
	i, lowest := p.locate(low)
	j, highest := p.locate(high)
	w := borrowWorkspace()
	if lowest != nil && listed(lowest) {
		around := lowest.Cell.Get().list
		w.addOffsets(around[:rank(around, low)])
	}
	w.addPainted(p, first, min(last, chunkEnd(first)), bit)
	if high > low {
		for at := low + chunkBits; bit && at < high; at += chunkBits {
			w.addFull(at)
		}
		w.addPainted(p, high, last, bit)
	}
	if highest != nil {
		if j++; listed(highest) {
			around := highest.Cell.Get().list
			w.addOffsets(around[rank(around, high+chunkBits):])
		}
	}
	p.splice(i, j, w)
}

// addPainted adds one chunk of p, with the value bit from first to last.
func (w *workspace) addPainted(p *pieced, first, last uint64, bit bool) {
	p.read(w.block[:], chunkStart(first)/8)
	dense(w.block[:]).paint(first&chunkMask, last&chunkMask, bit)
	w.addBytes(chunkStart(first), w.block[:])
}
