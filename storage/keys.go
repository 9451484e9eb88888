package storage

import "github.com/bitroll/bitroll/storage/internal/keylock"

// Kind returns the type of a key's value.
func (tx *Tx) Kind(key []byte) Kind { return tx.handle(key).kind }

// Deadline returns when a key expires, in Unix milliseconds, or 0 if it does not.
func (tx *Tx) Deadline(key []byte) int64 { return tx.handle(key).deadline }

// SetDeadline makes a key, if it exists, expire after a time in Unix
// milliseconds, or for 0 never.
func (tx *Tx) SetDeadline(key []byte, unixMilli int64) {
	h := tx.handle(key)
	if h.kind != KindNone && (unixMilli != 0 || h.deadline != 0) {
		tx.change(h)
		h.deadline = unixMilli
		tx.log(opDeadline, h.db, key, uint64(unixMilli))
	}
}

// Delete removes a key and reports whether it existed.
func (tx *Tx) Delete(key []byte) bool { return tx.delete(tx.handle(key)) }

func (tx *Tx) delete(h *handle) bool {
	if h.kind == KindNone {
		return false
	}
	tx.change(h)
	h.clear()
	tx.log(opDelete, h.db, h.key)
	return true
}

// Footprint returns the bytes that a key and its value now take in memory.
func (tx *Tx) Footprint(key []byte) int {
	h := tx.handle(key)
	if h.kind == KindNone {
		return 0
	}
	size := recordOverhead + len(key) + 8*one(h.deadline != 0)
	if short, ok := h.short(); ok {
		return size + len(short)
	}
	return size + objectOverhead + h.release().Footprint()
}

// Held returns, in constant time, the bytes of a key's value that cannot leave
// memory while the transaction runs.
func (tx *Tx) Held(db int, key []byte) int {
	switch h := tx.handleIn(db, key); {
	case h.kind == KindNone:
		return 0
	case h.value != nil:
		return h.value.Held()
	default:
		return h.own.Held()
	}
}

// Size returns the number of keys in the selected database. As in Redis, that
// includes expired keys in the moments before they are removed.
func (tx *Tx) Size() int64 {
	sp := tx.space(tx.db)
	size := sp.keys.Load()
	tx.depends = max(tx.depends, tx.store.journal.End())
	for i := range tx.handles {
		if h := &tx.handles[i]; h.space == sp {
			keys, _ := h.uncounted()
			size += keys
		}
	}
	return size
}

// Flush removes every key of a database, in constant time. It needs
// [Tx.DeclareDatabase] with Write.
func (tx *Tx) Flush(db int) {
	if at, found := tx.findDatabase(db); !found || tx.databases[at].Use != keylock.Flush {
		panic("storage: flush of a database that was not declared for writing")
	}
	if tx.space(db).keys.Load() == 0 && len(tx.handles) == 0 {
		return
	}
	if tx.flushed == nil {
		tx.flushed = make(map[int]*space)
	}
	fresh := tx.store.newSpace(tx.epoch)
	tx.flushed[db], tx.touched = fresh, true
	for i := range tx.handles {
		if h := &tx.handles[i]; h.db == db {
			h.clear()
			h.counted()
			h.space, h.changed, h.fromDisk = fresh, false, false
		}
	}
	tx.log(opFlush, db, nil)
}
