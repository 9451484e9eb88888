package bitmap

import (
	"slices"
	"sort"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
)

const (
	// maxFlips is how many bits a patch changes before its piece is rewritten.
	maxFlips = 32
	// minPatched is the count below which a piece is cheap enough to rewrite.
	minPatched = 512
	patchSize  = int(unsafe.Sizeof(patch{})) + 2*maxFlips
)

// patch is the source of a saved piece with a few bits flipped. While memory is
// short, a write to such a piece only notes its bit, and the note is saved in the
// bitmap's head. Scattered writes would otherwise cost 8 KB each, in memory and
// on disk. A patch never changes, and to the store its cell is the saved piece.
type patch struct {
	piece.Source
	flips []uint16 // distinct offsets in the chunk
}

// Read implements [piece.Source].
func (p *patch) Read(id piece.ID, decode func([]byte) error) error {
	return p.Source.Read(id, func(data []byte) error {
		data = slices.Clone(data)
		for _, at := range p.flips {
			if !canFlip(data, at) {
				return errBadPiece
			}
			data = flipEncoded(data, at)
		}
		return decode(data)
	})
}

func canFlip(data []byte, at uint16) bool {
	return len(data) > 0 && (data[0] == tagArray || data[0] == tagDense && int(at/8) < len(data)-1)
}

func flipEncoded(data []byte, at uint16) []byte {
	if data[0] == tagDense {
		dense(data[1:]).flip(uint64(at))
		return data
	}
	a := array(data[1:])
	i := sort.Search(a.count(), func(i int) bool { return a.at(i) >= at })
	if i < a.count() && a.at(i) == at {
		return slices.Delete(data, 1+2*i, 3+2*i)
	}
	return slices.Insert(data, 1+2*i, byte(at), byte(at>>8))
}

// unpatched returns where a cell's piece is saved, and the bits flipped since.
func unpatched(c *cell) (saved piece.Ref, flips []uint16) {
	saved = c.Ref()
	if p, ok := saved.Source.(*patch); ok {
		return piece.Ref{Source: p.Source, ID: saved.ID}, p.flips
	}
	return saved, nil
}

func patched(saved piece.Ref, flips []uint16) *cell {
	if len(flips) > 0 {
		saved.Source = &patch{saved.Source, flips}
	}
	return piece.Stored[content](saved)
}

// patchBit is setBit, if a patch is the way to do it.
func (p *pieced) patchBit(offset uint64, bit bool) (old, done bool) {
	i, covered := p.locate(offset)
	if !covered || p.entries[i].cell.ID() == 0 {
		return false, false
	}
	e, at := &p.entries[i], uint16(offset&chunkMask)
	saved, flips := unpatched(e.cell)
	if e.listed || e.count < minPatched || e.count >= chunkBits-1 || len(flips) == maxFlips || !saved.Source.Crowded() {
		return false, false
	}
	old, fits := inspect(saved, at, e.count)
	again := slices.Index(flips, at)
	if old = old != (again >= 0); old == bit || !fits {
		return old, old == bit
	}
	if again >= 0 {
		flips = slices.Concat(flips[:again], flips[again+1:])
	} else {
		flips = slices.Concat(flips, []uint16{at})
	}
	p.refund(e)
	p.patches += int32(one(len(flips) > 0) - one(e.patched))
	e.cell, e.epoch, e.patched = patched(saved, flips), 0, len(flips) > 0
	p.recount(e, 2*one(bit)-1)
	return old, true
}

// inspect returns a bit of a saved chunk, and whether a patch may flip it.
func inspect(saved piece.Ref, at uint16, count uint32) (bit, fits bool) {
	piece.Read(saved, func(data []byte) (err error) {
		fits = canFlip(data, at) && (data[0] != tagArray || count < maxArray)
		bit, err = encodedBit(data, uint64(at))
		return err
	})
	return bit, fits
}
