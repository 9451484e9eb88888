package storage

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/wire"
)

const (
	// maxComplement is the length of the longest string whose bits NOT will flip.
	maxComplement = 1 << 32 / 8
	// maxFill is the most bits that one fill may set.
	maxFill = 1 << 32
	// maxFilled is the most set bits that a fill may leave in a bitmap. Full chunks
	// take a directory entry each, so this holds fills to 8 MB of directory a key.
	maxFilled = 1 << 34
)

// SetBit sets or clears a bit, growing the string to hold it, and returns its old value.
func (tx *Tx) SetBit(key []byte, offset uint64, bit bool) (old bool, err error) {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return false, err
	}
	if b := h.bitmap(); b.Bit(offset) == bit && offset/8 < b.Len() {
		return bit, nil
	}
	old = tx.editBitmap(h).SetBit(offset, bit)
	tx.log(opClearBit+opcode(one(bit)), h.db, key, offset)
	return old, nil
}

// SetField stores the low width bits of value at offset, growing the string to hold them.
func (tx *Tx) SetField(key []byte, offset uint64, width uint, value uint64) error {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return err
	}
	value &= 1<<width - 1
	if b := h.bitmap(); b.Field(offset, width) == value && (offset+uint64(width)-1)/8 < b.Len() {
		return nil
	}
	tx.editBitmap(h).SetField(offset, width, value)
	tx.log(opSetField, h.db, key, offset, uint64(width), value)
	return nil
}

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

// Combine replaces dest with the result of a bitwise operation, or deletes it
// if that is the empty string, and returns the result's length.
func (tx *Tx) Combine(op bitmap.Op, dest []byte, sources [][]byte) (length uint64, err error) {
	handles := tx.appendHandles(make([]*handle, 0, 8), sources)
	return tx.combine(op, tx.handle(dest), handles)
}

func (tx *Tx) combine(op bitmap.Op, dest *handle, sources []*handle) (length uint64, err error) {
	inputs := make([]*bitmap.Bitmap, 0, 8)
	for _, h := range sources {
		if err := h.expect(KindString); err != nil {
			return 0, err
		}
		inputs = append(inputs, h.bitmap())
	}
	if op == bitmap.Not && inputs[0].Len() > maxComplement {
		return 0, ErrTooManyBits
	}
	started := time.Now()
	result := bitmap.Combine(op, inputs...)
	if result.Len() == 0 {
		tx.delete(dest)
		return 0, nil
	}
	replaced, _ := dest.value.(*bitmap.Bitmap)
	tx.clearForResult(opCombine, dest, sources, started, uint64(op))
	if replaced != nil {
		replaced.Discard()
	}
	dest.kind, dest.own = KindString, result
	return result.Len(), nil
}
