package storage

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/bitroll/bitroll/internal/wire"
)

const (
	// maxFill is the most bits that one fill may set.
	maxFill = 1 << 32
	// maxFilled is the most set bits that a fill may leave in a bitmap. Full chunks
	// take a directory entry each, so this holds fills to 8 MB of directory a key.
	maxFilled = 1 << 34
)

// SetBits sets or clears bits, and returns how many changed. The string is
// created or grown only to hold a 1. SetBits uses offsets as scratch space.
func (tx *Tx) SetBits(key []byte, offsets []uint64, bit bool) (changed int, err error) {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return 0, err
	}
	b := h.bitmap()
	slices.Sort(offsets) // Each piece is then visited once, and the journal holds small gaps.
	offsets = slices.DeleteFunc(slices.Compact(offsets), func(offset uint64) bool { return b.Bit(offset) == bit })
	if len(offsets) == 0 {
		return 0, nil
	}
	b = tx.editBitmap(h)
	tx.log(opSetBits, h.db, key, uint64(one(bit)), uint64(len(offsets)))
	var previous uint64
	for _, offset := range offsets {
		b.SetBit(offset, bit)
		tx.record, previous = binary.AppendUvarint(tx.record, offset-previous), offset
	}
	return len(offsets), nil
}

func readOffsets(r *wire.Reader) []uint64 {
	offsets := make([]uint64, r.Count())
	var offset uint64
	for i := range offsets {
		offset += r.Uvarint()
		offsets[i] = offset
	}
	return offsets
}

// Fill sets or clears the bits from first to last, which is not below it, and
// returns how many changed. The string is created or grown only to hold a 1.
func (tx *Tx) Fill(key []byte, first, last uint64, bit bool) (changed uint64, err error) {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return 0, err
	}
	started, b := time.Now(), h.bitmap()
	if changed = b.CountRange(first, last); bit {
		changed = last - first + 1 - changed
	}
	switch {
	case changed == 0:
		return 0, nil
	case bit && changed > maxFill:
		return 0, ErrTooManyBits
	case bit && b.Count()+changed > maxFilled:
		return 0, ErrTooFull
	}
	tx.editBitmap(h).Fill(first, last, bit)
	tx.log(opFill, h.db, key, first, last, uint64(one(bit)))
	tx.owed.replayTime += time.Since(started)
	return changed, nil
}
