package storage

import (
	"time"

	"github.com/bitroll/bitroll/bitmap"
)

// maxComplement is the length of the longest string whose bits NOT will flip.
const maxComplement = 1 << 32 / 8

// Bitmap returns a key's string, which is empty if the key does not exist.
func (tx *Tx) Bitmap(key []byte) (b *bitmap.Bitmap, exists bool, err error) {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return nil, false, err
	}
	return h.bitmap(), h.kind != KindNone, nil
}

// expect checks that the key is missing or of the given kind.
func (h *handle) expect(kind Kind) error {
	if h.kind != kind && h.kind != KindNone {
		return ErrWrongType
	}
	return nil
}

// editBitmap returns a key's string for changing, and creates it if it is missing.
func (tx *Tx) editBitmap(h *handle) *bitmap.Bitmap {
	b := h.bitmap()
	tx.change(h)
	h.kind = KindString
	return b
}

// Put replaces a key with a string and a deadline (see [Tx.SetDeadline]).
func (tx *Tx) Put(key, value []byte, deadline int64) {
	h := tx.handle(key)
	tx.change(h)
	h.setBytes(value)
	h.deadline = deadline
	tx.log(opPut, h.db, key, uint64(deadline))
	tx.logBytes(value)
}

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

// Grow creates a string, or pads it with zeros, so that it has at least length bytes.
func (tx *Tx) Grow(key []byte, length uint64) error {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return err
	}
	if h.kind == KindNone || h.bitmap().Len() < length {
		tx.editBitmap(h).Grow(length)
		tx.log(opGrow, h.db, key, length)
	}
	return nil
}

// SetRange overwrites a string from byte start on, growing it as needed.
func (tx *Tx) SetRange(key []byte, start uint64, p []byte) error {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return err
	}
	tx.editBitmap(h).SetRange(start, p)
	tx.log(opSetRange, h.db, key, start)
	tx.logBytes(p)
	return nil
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
