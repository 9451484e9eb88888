package storage

import (
	"github.com/bitroll/bitroll/bitmap"
)

// Bitmap returns a key's string, which is empty if the key does not exist.
func (tx *Tx) Bitmap(key []byte) (b *bitmap.Bitmap, exists bool, err error) {
	h := tx.handle(key)
	if err := h.expect(KindString); err != nil {
		return nil, false, err
	}
	return h.bitmap(), h.kind != KindNone, nil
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
