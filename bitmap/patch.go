package bitmap

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/bitroll/bitroll/internal/piece"
)

// A piece's patch is the distinct offsets in its chunk whose bits are flipped. They
// are laid out as in an array, but in no order.
const (
	// maxFlips is how many bits a patch changes before its piece is rewritten.
	maxFlips = 32
	// minPatched is the count below which a piece is cheap enough to rewrite.
	minPatched = 512
)

// Patch implements [piece.Content].
func (c *content) Patch(changes []byte) error {
	data, flips := c.Encode(nil), array(changes)
	for i := range flips.count() {
		if !canFlip(data, flips.at(i)) {
			return errBadPiece
		}
		data = flipEncoded(data, flips.at(i))
	}
	*c = content{}
	return c.Decode(data)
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

// findFlip returns the byte at which a patch has an offset, or -1.
func findFlip(flips array, at uint16) int {
	for i := range flips.count() {
		if flips.at(i) == at {
			return 2 * i
		}
	}
	return -1
}

// patchBit is setBit on the entry e at position i, if a patch is the way to do it.
func (p *pieced) patchBit(i int, e *entry, offset uint64, bit bool) (old, done bool) {
	saved, flips := e.Cell.Patch()
	if listed(e) || e.Count < minPatched || e.Count >= chunkBits-1 || array(flips).count() >= maxFlips {
		return false, false
	}
	at := uint16(offset & chunkMask)
	old, fits := inspect(saved, at, e.Count)
	again := findFlip(flips, at)
	if old = old != (again >= 0); old == bit || !fits {
		return old, old == bit
	}
	if again >= 0 {
		flips = slices.Concat(flips[:again], flips[again+2:])
	} else {
		flips = slices.Concat(flips, binary.LittleEndian.AppendUint16(make([]byte, 0, 2), at))
	}
	p.pieces.Update(i, func(e *entry) {
		e.Cell = e.Cell.Patched(flips)
		countFlip(e, bit)
	})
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
