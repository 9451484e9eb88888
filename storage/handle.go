package storage

import (
	"bytes"
	"cmp"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/table"
)

// handle is a transaction's view of one declared key. A short string is copied
// into it and back; a large value is changed where it is, under the claim.
type handle struct {
	// Others read these to queue their claims, so they must not be written during one.
	key    []byte
	hash   uint64
	db     int
	access Access

	keyState
}

// keyState is the part of a handle that only its transaction uses.
type keyState struct {
	space    *space
	flags    table.Flags // of the record when it was read
	fromDisk bool
	changed  bool
	// existed and expires say how the key is counted in its space.
	existed, expires   bool
	reads, missedReads int32

	kind     Kind
	deadline int64
	value    piece.Value   // nil if the string is in own, or there is no value
	own      bitmap.Bitmap // keeps its buffer from one transaction to the next
}

func (h *handle) clear() {
	h.kind, h.deadline, h.value = KindNone, 0, nil
}

func (h *handle) setBytes(p []byte) {
	h.kind, h.value = KindString, nil
	h.own.SetBytes(p)
}

func (h *handle) setObject(value piece.Value) { h.kind, h.value = kindOf(value), value }

// expect checks that the key is missing or of the given kind.
func (h *handle) expect(kind Kind) error {
	if h.kind != kind && h.kind != KindNone {
		return ErrWrongType
	}
	return nil
}

// bitmap returns the value of a key that is a string or missing.
func (h *handle) bitmap() *bitmap.Bitmap {
	if h.value != nil {
		return h.value.(*bitmap.Bitmap)
	}
	if h.kind == KindNone {
		h.own.SetBytes(nil)
	}
	return &h.own
}

// short returns the value if it can lie in its record.
func (h *handle) short() ([]byte, bool) {
	if h.kind != KindString {
		return nil, false
	}
	return h.bitmap().Short()
}

// release returns the value in a form that outlives the handle.
func (h *handle) release() piece.Value {
	if h.value == nil {
		h.value, h.own = new(h.own), bitmap.Bitmap{}
	}
	return h.value
}

// counted notes that the handle's present state is what its space has counted.
func (h *handle) counted() { h.existed, h.expires = h.kind != KindNone, h.deadline != 0 }

// uncounted returns how the handle changes its space's counts.
func (h *handle) uncounted() (keys, expiring int64) {
	if !h.changed {
		return 0, 0
	}
	return int64(one(h.kind != KindNone) - one(h.existed)), int64(one(h.deadline != 0) - one(h.expires))
}

func compareHandles(a, b *handle) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return cmp.Or(cmp.Compare(a.db, b.db), bytes.Compare(a.key, b.key))
}
