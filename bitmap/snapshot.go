package bitmap

import (
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
)

// Clone returns an independent copy. The two share their pieces until either
// changes one. Clone counts as a read.
func (b *Bitmap) Clone() Bitmap {
	if b.long == nil {
		return Bitmap{short: slices.Clone(b.short)}
	}
	return Bitmap{long: b.long.share(b.long.entries)}
}

// Detach returns a snapshot that is good for reading the n bytes from start. Its
// pieces are in memory, and it never turns to a [piece.Source]. It fails only if
// the lease, which may be nil, refuses to grow.
func (b *Bitmap) Detach(start, n uint64, lease *piece.Lease) (_ Bitmap, ok bool) {
	if b.long == nil {
		return b.Clone(), true
	}
	var needed []entry
	if n > 0 {
		needed = b.long.overlapping(start*8, (start+n)*8-1)
	}
	p := b.long.share(needed)
	for i := range p.entries {
		if e := &p.entries[i]; i > 0 && needed[i].cell == needed[i-1].cell {
			e.cell = p.entries[i-1].cell
		} else if e.cell, ok = piece.Pin(e.cell, lease); !ok {
			return Bitmap{}, false
		}
	}
	return Bitmap{long: p}, true
}

// share returns a value as long as p that has only the given entries of p.
func (p *pieced) share(entries []entry) *pieced {
	q := &pieced{length: p.length, entries: make([]entry, 0, len(entries)), epoch: firstEpoch}
	for _, e := range entries {
		var unsaved int
		q.entries, unsaved = appendShared(q.entries, e)
		q.count, q.unsaved = q.count+uint64(e.count), q.unsaved+unsaved
	}
	return q
}

// Held implements [piece.Value].
func (b *Bitmap) Held() int {
	if b.long == nil {
		return cap(b.short)
	}
	p := b.long
	return p.directorySize() + int(p.cells)*piece.CellSize + int(p.patches)*patchSize + p.unsaved
}

func (p *pieced) directorySize() int {
	return int(unsafe.Sizeof(*p)) + cap(p.entries)*int(unsafe.Sizeof(entry{}))
}
