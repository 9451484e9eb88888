package storage

import (
	"github.com/bitroll/bitroll/storage/internal/keylock"
	"github.com/bitroll/bitroll/storage/value"
)

// Size returns the number of keys in the selected database. As in Redis, that
// includes expired keys in the moments before they are removed.
func (tx *Tx) Size() int64 {
	sp := tx.space(tx.db)
	size := sp.keys.Load()
	tx.DependOnAll()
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
	tx.flushed[db], tx.record.Touched = fresh, true
	for i := range tx.handles {
		if h := &tx.handles[i]; h.DB() == db {
			h.Reset()
			h.counted()
			h.space, h.fromDisk = fresh, false
		}
	}
	tx.record.Log(value.OpFlush, db, nil)
}

// space returns a database as this transaction sees it.
func (tx *Tx) space(db int) *space {
	if tx.flushed != nil && tx.flushed[db] != nil {
		return tx.flushed[db]
	}
	return tx.store.spaces[db].Load()
}

// holdOffFlushes keeps the selected database's blocks from being swept during a
// walk. A transaction that walks after declaring anything must have declared a
// key in that database, or all of it.
func (tx *Tx) holdOffFlushes() {
	if len(tx.claims) == 0 {
		tx.databases = append(tx.databases, keylock.Database{DB: tx.db, Use: keylock.Visit})
		tx.acquire(tx.addClaim(0, nil))
	}
}

// runAlone is Run while no other transaction has a key.
func (tx *Tx) runAlone(fn func() error) error {
	for db := range tx.store.spaces {
		tx.DeclareDatabase(db, Write)
	}
	return tx.Run(0, fn)
}
