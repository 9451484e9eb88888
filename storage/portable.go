package storage

import (
	"time"

	"github.com/bitroll/bitroll/bitmap"
)

// Import replaces a key, deadline included, with the bitmap in a payload (see
// [bitmap.Import]), and returns its count.
func (tx *Tx) Import(key, payload []byte, format bitmap.Format) (count uint64, err error) {
	return tx.importPayload(opImport, key, payload, format)
}

// MergeImport sets a payload's bits in a key's string, and returns the resulting count.
func (tx *Tx) MergeImport(key, payload []byte, format bitmap.Format) (count uint64, err error) {
	return tx.importPayload(opMergeImport, key, payload, format)
}

func (tx *Tx) importPayload(op opcode, key, payload []byte, format bitmap.Format) (count uint64, err error) {
	h, started := tx.handle(key), time.Now()
	result, err := bitmap.Import(payload, format)
	if err != nil {
		return 0, err
	}
	var deadline int64
	if op == opMergeImport {
		if err := h.expect(KindString); err != nil {
			return 0, err
		}
		result, deadline = bitmap.Combine(bitmap.Or, h.bitmap(), &result), h.deadline
	}
	tx.owed.replayTime += time.Since(started)
	tx.change(h)
	tx.log(op, h.db, key, uint64(format))
	tx.logBytes(payload)
	h.clear()
	h.kind, h.own, h.deadline = KindString, result, deadline
	return result.Count(), nil
}
