package bitmap

import (
	"bytes"
	"math/bits"
	"slices"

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
	if old, done := p.patchBit(offset, bit); done {
		return old
	}
	if p.bit(offset) == bit {
		return bit
	}
	i, ok := p.pieceFor(offset)
	if !ok {
		w := borrowWorkspace()
		w.addOffsets(list{offset})
		p.splice(i, i, w)
		return false
	}
	e := &p.entries[i]
	c := p.edit(e)
	p.recount(e, 2*one(bit)-1)
	unfit := c.flip(offset, int(e.count))
	p.charge(e)
	if unfit {
		p.repack(i)
	} else if e.listed {
		e.first, e.last = chunkStart(c.list[0]), chunkEnd(c.list[len(c.list)-1])
	}
	return !bit
}

// pieceFor returns the index of the piece that should hold offset: the one that
// covers it, or a list next to it. Failing both, it is where a new piece belongs.
func (p *pieced) pieceFor(offset uint64) (i int, ok bool) {
	i, covered := p.locate(offset)
	if !covered && i > 0 && p.entries[i-1].listed {
		return i - 1, true
	}
	return i, covered || (i < len(p.entries) && p.entries[i].listed)
}

// write overwrites the bytes from start.
func (p *pieced) write(start uint64, data []byte) {
	for len(data) > 0 {
		n := min(len(data), int(chunkBytes-start%chunkBytes))
		i, covered := p.locate(start * 8)
		if covered && !p.entries[i].listed && p.entries[i].cell.Get().dense != nil {
			p.writeDense(i, int(start%chunkBytes), data[:n])
		} else {
			p.writeThin(start, data[:n])
		}
		start, data = start+uint64(n), data[n:]
	}
}

// writeDense overwrites bytes of the dense piece i in place.
func (p *pieced) writeDense(i, at int, data []byte) {
	e := &p.entries[i]
	old := e.cell.Get().dense
	old = old[min(at, len(old)):min(at+len(data), len(old))]
	if bytes.Equal(old, data) {
		return
	}
	change := countOnes(data) - countOnes(old)
	c := p.edit(e)
	c.dense.grow(at + len(data))
	copy(c.dense[at:], data)
	p.recount(e, change)
	p.charge(e)
	if denseUnfit(len(c.dense), int(e.count)) {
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
	i, covered := p.locate(first)
	if covered {
		around = p.entries[i].cell.Get().list
	}
	w.addOffsets(around[:rank(around, first)])
	w.addBytes(first, w.block[:])
	w.addOffsets(around[rank(around, first+chunkBits):])
	p.splice(i, i+one(covered), w)
}

// repack replaces piece i with as many as its bits call for, each in its best form.
func (p *pieced) repack(i int) {
	w := borrowWorkspace()
	e := &p.entries[i]
	if c := e.cell.Get(); e.listed {
		w.addOffsets(c.list)
	} else {
		c.read(w.block[:], 0)
		w.addBytes(e.first, w.block[:])
	}
	p.splice(i, i+1, w)
}

// splice replaces the entries from i up to j with those built in w, and releases w.
func (p *pieced) splice(i, j int, w *workspace) {
	w.flush()
	for k := i; k < j; k++ {
		p.refund(&p.entries[k])
		p.count -= uint64(p.entries[k].count)
	}
	for k := range w.entries {
		if e := &w.entries[k]; e.epoch != 0 { // a shared cell is charged once
			p.charge(e)
		}
	}
	p.count += w.count
	p.entries = slices.Replace(p.entries, i, j, w.entries...)
	if len(p.entries) < cap(p.entries)/4 {
		p.entries = slices.Clone(p.entries)
	}
	w.release()
}

// edit returns the content of e for changing. A call to charge ends the change.
func (p *pieced) edit(e *entry) *content {
	p.refund(e)
	c, _ := piece.Edit(&e.cell)
	return c
}

func (p *pieced) recount(e *entry, change int) {
	e.count += uint32(change)
	p.count += uint64(change)
}

// charge counts the piece of e as unsaved, and refund undoes that.
func (p *pieced) charge(e *entry) {
	e.epoch = p.epoch
	p.unsaved += piece.CellSize + e.cell.Size()
}

func (p *pieced) refund(e *entry) {
	if e.epoch == p.epoch {
		// Epochs come round again, so a very old entry can pass for a new one.
		p.unsaved = max(0, p.unsaved-piece.CellSize-e.cell.Size())
	}
}
