package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Frozen is the database as it was at one moment. Until it is closed, no page
// that it sees can be reused, so it must never wait for anything but a disk.
type Frozen struct {
	// State is what a copy will have. It starts as the original's.
	State State

	db     *DB
	tx     *bolt.Tx
	closed chan struct{}
}

// Freeze follows a finished [DB.Merge], and the close of the Frozen before. Only
// the writing goroutine may call it, but any may use the result while the writer
// carries on.
func (db *DB) Freeze() (*Frozen, error) {
	tx, _, err := db.begin(false)
	if err != nil {
		return nil, err
	}
	f := &Frozen{State: db.state, db: db, tx: tx, closed: make(chan struct{})}
	f.State.Spaces, db.frozen = slices.Clone(f.State.Spaces), f
	return f, nil
}

// Close lets the database reuse its pages again.
func (f *Frozen) Close() {
	_ = f.tx.Rollback() // It fails only when called twice.
	close(f.closed)
}

func (f *Frozen) isClosed() bool {
	select {
	case <-f.closed:
		return true
	default:
		return false
	}
}

// Counts returns the number of keys in a space.
func (f *Frozen) Counts(space SpaceID) (counts Counts, err error) {
	defer f.db.guard(&err, trapFaults())
	return readCounts(f.tx, space)
}

// CopyTo writes a new database file, and does not sync it. It copies the entries
// in use, so free space and what was deleted stay behind, swept or not. It calls
// proceed every few megabytes, and stops at its error; total counts the free space too.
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
	lost    []piece.ID // the references that a whole sweep would drop, in order
}

type pair struct{ key, value []byte }

func (c *copier) run() error {
	if err := c.to.update(func(*writer) error { return nil }, bucketNames...); err != nil {
		return err
	}
	if err := c.findLost(); err != nil {
		return err
	}
	for _, name := range bucketNames {
		if err := c.copyBucket(name); err != nil {
			return err
		}
	}
	return c.to.SetState(c.from.State)
}

func (c *copier) findLost() (err error) {
	defer c.from.db.guard(&err, trapFaults())
	err = eachValue(c.from.tx, releasedBucket, func(_, body []byte) error {
		c.lost = append(c.lost, piece.List(body).IDs()...)
		return nil
	})
	blocks := c.from.tx.Bucket(blocksBucket).Cursor()
	for key, value := blocks.First(); key != nil && err == nil; {
		if space := keyPart(key, 0); c.from.State.uses(SpaceID(space)) {
			key, value = blocks.Seek(newKey(space + 1))
			continue
		}
		var b block
		var lost []piece.ID
		if b, err = decodeBlock(key, value); err == nil {
			lost, err = b.references(c.from.tx.Bucket(piecesBucket))
		}
		c.lost = append(c.lost, lost...)
		key, value = blocks.Next()
	}
	slices.Sort(c.lost)
	return err
}

// swept returns what a whole sweep would leave of an entry, which may be nil.
func (c *copier) swept(bucket, key, value []byte) ([]byte, error) {
	switch string(bucket) {
	case string(releasedBucket):
		return nil, nil
	case string(blocksBucket), string(countsBucket):
		if !c.from.State.uses(SpaceID(keyPart(key, 0))) {
			_, err := unseal(key, value) // Its key may only seem to be a dead space's.
			return nil, err
		}
	case string(piecesBucket), string(refsBucket):
		id := piece.ID(keyPart(key, 0))
		first, found := slices.BinarySearch(c.lost, id)
		if !found {
			break
		}
		end, _ := slices.BinarySearch(c.lost, id+1)
		count, err := references(c.from.tx.Bucket(refsBucket), key)
		switch left := int64(count) - int64(end-first); {
		case err != nil || left == 0:
			return nil, err
		case left < 0:
			return nil, errGap
		case bytes.Equal(bucket, refsBucket):
			return seal(key, binary.AppendUvarint(newValue(1), uint64(left))), nil
		}
	}
	if _, err := unseal(key, value); err != nil && !bytes.Equal(key, formatKey) {
		return nil, err
	}
	return value, nil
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
		previous = key
		c.done += int64(len(key) + len(value))
		if value, err = c.swept(name, key, value); err != nil {
			return err
		}
		if value != nil {
			batch = append(batch, pair{key, value})
		}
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
