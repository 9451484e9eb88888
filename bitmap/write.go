package bitmap

import (
	"bytes"
	"math/bits"

	"github.com/bitroll/bitroll/internal/piece"
)

func piecedFrom(data []byte) *pieced {
	w := borrowWorkspace()
	for start := 0; start < len(data); start += chunkBytes {
		w.addBytes(uint64(start)*8, data[start:min(start+chunkBytes, len(data))])
	}
	p := w.result(uint64(len(data)))
	w.release()
	return p
}

func (p *pieced) setBit(offset uint64, bit bool) (old bool) {
	i, e := p.locate(offset)
	if e != nil && e.Cell.Patchable() {
		if old, done := p.patchBit(i, e, offset, bit); done {
			return old
		}
	}
	if bitOf(e, offset) == bit {
		return bit
	}
	if e == nil {
		var found bool
		if i, found = p.listBeside(i); !found {
			w := borrowWorkspace()
			w.addOffsets(list{offset})
			p.splice(i, i, w)
			return false
		}
	}
	unfit := false
	p.pieces.Update(i, func(e *entry) {
		c := piece.Edit(&e.Cell)
		countFlip(e, bit)
		if unfit = c.flip(offset, int(e.Count)); listed(e) && e.Count > 0 {
			e.First, e.Last = chunkStart(c.list[0]), chunkEnd(c.list[len(c.list)-1])
		}
	})
	if unfit {
		p.repack(i)
	}
	return !bit
}

// countFlip counts that one of an entry's bits has become bit.
func countFlip(e *entry, bit bool) {
	if bit {
		e.Count++
	} else {
		e.Count--
	}
}

// listBeside returns the position of a list next to the gap before position i, or else i.
func (p *pieced) listBeside(i int) (at int, found bool) {
	if i > 0 && listed(p.pieces.At(i-1)) {
		return i - 1, true
	}
	return i, i < p.pieces.Len() && listed(p.pieces.At(i))
}

// write overwrites the bytes from start.
func (p *pieced) write(start uint64, data []byte) {
	for len(data) > 0 {
		n := min(len(data), int(chunkBytes-start%chunkBytes))
		if i, e := p.locate(start * 8); e != nil && !listed(e) && e.Cell.Get().dense != nil {
			p.writeDense(i, e.Cell.Get().dense, int(start%chunkBytes), data[:n])
		} else {
			p.writeThin(start, data[:n])
		}
		start, data = start+uint64(n), data[n:]
	}
}

// writeDense overwrites bytes of the dense piece i, which holds old, in place.
func (p *pieced) writeDense(i int, old dense, at int, data []byte) {
	old = old[min(at, len(old)):min(at+len(data), len(old))]
	if bytes.Equal(old, data) {
		return
	}
	change, unfit := countOnes(data)-countOnes(old), false
	p.pieces.Update(i, func(e *entry) {
		c := piece.Edit(&e.Cell)
		c.dense.grow(at + len(data))
		copy(c.dense[at:], data)
		e.Count += uint32(change)
		unfit = denseUnfit(len(c.dense), int(e.Count))
	})
	if unfit {
		p.repack(i)
	}
}

// writeThin overwrites bytes within a chunk that is not dense: bit by bit if few
// change, and else by packing the chunk anew.
func (p *pieced) writeThin(start uint64, data []byte) {
	w := borrowWorkspace()
	old := w.block[:len(data)]
	p.read(old, start)
	if changes := countOnes(old) + countOnes(data) - 2*countCommon(old, data); changes <= crowd {
		for i := 0; changes > 0; i++ {
			for diff := old[i] ^ data[i]; diff != 0; diff, changes = diff&(diff-1), changes-1 {
				shift := bits.TrailingZeros8(diff)
				p.setBit((start+uint64(i))*8+uint64(7-shift), data[i]>>shift&1 != 0)
			}
		}
		w.release()
		return
	}

	first := chunkStart(start * 8)
	p.read(w.block[:], first/8)
	copy(w.block[start%chunkBytes:], data)
	var around list
	i, e := p.locate(first)
	j := i
	if e != nil {
		around, j = e.Cell.Get().list, i+1
	}
	w.addOffsets(around[:rank(around, first)])
	w.addBytes(first, w.block[:])
	w.addOffsets(around[rank(around, first+chunkBits):])
	p.splice(i, j, w)
}

// repack replaces piece i with as many as its bits call for, each in its best form.
func (p *pieced) repack(i int) {
	w := borrowWorkspace()
	e := p.pieces.At(i)
	if c := e.Cell.Get(); listed(e) {
		w.addOffsets(c.list)
	} else {
		c.read(w.block[:], 0)
		w.addBytes(e.First, w.block[:])
	}
	p.splice(i, i+1, w)
}

// splice replaces the entries from i up to j with those built in w, and releases w.
func (p *pieced) splice(i, j int, w *workspace) {
	w.flush()
	p.pieces.Replace(i, j, w.entries...)
	w.release()
}
