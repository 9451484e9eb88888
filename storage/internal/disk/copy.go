package disk

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Frozen is the database as it was at one moment. Until it is closed, no page
// that it sees can be reused, so it must never wait for anything but a disk.
type Frozen struct {
	// State is what a copy will have. It starts as the original's.
	State State

	db *DB
	tx *bolt.Tx
}

// Freeze follows a finished [DB.Fold]. Only the writing goroutine may call it,
// but any may use the result while the writer carries on.
func (db *DB) Freeze() (*Frozen, error) {
	tx, _, err := db.begin(false)
	if err != nil {
		return nil, err
	}
	f := &Frozen{State: db.state, db: db, tx: tx}
	f.State.Spaces = slices.Clone(f.State.Spaces)
	return f, nil
}

// Close lets the database reuse its pages again.
func (f *Frozen) Close() { _ = f.tx.Rollback() } // It fails only when called twice.

// Counts returns the number of keys in a space.
func (f *Frozen) Counts(space SpaceID) (counts Counts, err error) {
	defer f.db.guard(&err, trapFaults())
	return readCounts(f.tx, space)
}

// CopyTo writes a new database file, and does not sync it. It copies entries,
// not pages, so free space and what was deleted stay behind. It calls proceed
// every few megabytes, and stops at its error; total counts the free space too.
func (f *Frozen) CopyTo(path string, proceed Proceed) error {
	c := copier{from: f, to: &DB{dir: folder.OS(filepath.Dir(path)), path: path}, proceed: proceed}
	if err := c.to.openBolt(f.tx.Size()); err != nil {
		return err
	}
	c.to.bolt.NoSync, c.to.bolt.NoGrowSync = true, true
	err := c.run()
	size := c.to.Size()
	if err := errors.Join(err, c.to.Close()); err != nil {
		return err
	}
	return os.Truncate(path, size)
}

type copier struct {
	from    *Frozen
	to      *DB
	proceed Proceed
	done    int64
}

type pair struct{ key, value []byte }

func (c *copier) run() error {
	if err := c.to.update(func(*writer) error { return nil }, bucketNames...); err != nil {
		return err
	}
	for _, name := range bucketNames {
		if err := c.copyBucket(name); err != nil {
			return err
		}
	}
	return c.to.SetState(c.from.State)
}

func (c *copier) copyBucket(name []byte) (err error) {
	defer c.from.db.guard(&err, trapFaults())
	bucket := c.from.tx.Bucket(name)
	var batch []pair
	var previous []byte
	cost, cursor := 0, bucket.Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		if bytes.Compare(key, previous) <= 0 {
			return c.from.db.damaged("its keys are out of order")
		}
		if _, err := unseal(key, value); err != nil && !bytes.Equal(key, formatKey) {
			return err
		}
		batch, previous = append(batch, pair{key, value}), key
		c.done += int64(len(key) + len(value))
		if cost += len(value) + 128; cost >= transactionCost {
			if err := c.store(name, bucket.Sequence(), batch); err != nil {
				return err
			}
			batch, cost = batch[:0], 0
		}
	}
	return c.store(name, bucket.Sequence(), batch)
}

func (c *copier) store(name []byte, sequence uint64, batch []pair) error {
	if err := c.proceed(c.done, c.from.tx.Size()); err != nil {
		return err
	}
	return c.to.update(func(w *writer) error {
		bucket := w.tx.Bucket(name)
		bucket.FillPercent = 1
		for _, p := range batch {
			if err := bucket.Put(p.key, p.value); err != nil {
				return err
			}
		}
		return bucket.SetSequence(sequence)
	})
}
