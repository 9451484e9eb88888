package disk

import (
	"errors"
	"fmt"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/piece"
)

const (
	// transactionCost bounds the memory that one write transaction holds.
	transactionCost = 8 << 20
	// pageCost is what bbolt holds for a leaf that it has to rewrite.
	pageCost = 4 << 10
)

// writer is a write transaction that keeps track of its cost.
type writer struct {
	tx *bolt.Tx

	meta, blocks, counts, pieces, refs, stage, released *bolt.Bucket

	leaves  leafGuard
	cost    int
	limit   int      // on cost
	free    int64    // about how many bytes of the file are free, or will be after the commit
	dropped piece.ID // the latest that was deleted
}

func (w *writer) full() bool { return w.cost >= w.limit }

// put seals and stores a value that began as newValue. Neither slice may be reused.
func (w *writer) put(bucket *bolt.Bucket, key, value []byte) error {
	w.cost += 2*len(value) + 128
	if err := w.leaves.approach(uint64(bucket.Root()), key); err != nil {
		return err
	}
	return bucket.Put(key, seal(key, value))
}

func (w *writer) delete(bucket *bolt.Bucket, key []byte) error {
	if err := w.leaves.approach(uint64(bucket.Root()), key); err != nil {
		return err
	}
	return bucket.Delete(key)
}

// update runs one write transaction, after creating the named buckets.
func (db *DB) update(write func(*writer) error, create ...[]byte) (err error) {
	defer db.guard(&err, trapFaults())
	transaction := func() error {
		tx, pages, err := db.begin(true)
		if err != nil {
			return err
		}
		// After a panic, bolt.Update would read the file again before it unlocks.
		defer func() { _ = tx.Rollback() }() // It fails only after a commit.
		for _, name := range create {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		w := &writer{
			tx: tx, meta: tx.Bucket(metaBucket), blocks: tx.Bucket(blocksBucket), counts: tx.Bucket(countsBucket),
			pieces: tx.Bucket(piecesBucket), refs: tx.Bucket(refsBucket), stage: tx.Bucket(stageBucket), released: tx.Bucket(releasedBucket),
		}
		// New pieces only ever go at the end of those of their height, so their pages need no spare room.
		w.pieces.FillPercent, w.refs.FillPercent = 1, 1
		w.leaves = leafGuard{pages, db.unread, map[uint64]branch{}}
		if w.free, err = pages.freeBytes(); err != nil {
			return db.blame(err)
		}
		// Each commit writes the whole free list, so a long one calls for fewer commits.
		list := w.free / int64(pages.pageSize) * 8
		w.limit = transactionCost + int(min(4*list, 3*transactionCost))
		if err := write(w); err != nil {
			return db.blame(err)
		}
		return db.commit(tx)
	}
	err = db.dir.Commit(filepath.Base(db.path), transaction)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("writing %s: %w", db.path, err)
	}
	return err
}

// repeat runs step until it has nothing left to do, in as many transactions as
// its cost demands.
func (db *DB) repeat(step func(*writer) (more bool, err error)) error {
	for more := true; more; {
		err := db.update(func(w *writer) (err error) {
			for more && err == nil && !w.full() {
				more, err = step(w)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
