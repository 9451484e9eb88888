package disk

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/zeebo/xxh3"
	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Proceed learns the bytes done and their total. Its error stops the work.
type Proceed func(done, total int64) error

// Inspect opens a database file for reading only, and verifies all its pages.
// Without progress it leaves out the leaves of the data, as [Open] does.
func Inspect(path string, progress Proceed) (*DB, error) {
	db := &DB{path: path}
	// The lock comes first: a file that is being written would look damaged.
	opened := db.openBoltWith(&bolt.Options{ReadOnly: true, Timeout: time.Millisecond})
	if errors.Is(opened, folder.ErrInUse) {
		return nil, opened
	}
	err := db.verifyPages(progress)
	if opened != nil {
		return nil, cmp.Or(err, opened)
	}
	if err == nil {
		err = db.loadState()
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Check verifies every checksum and how the buckets agree, one block at a time.
// It passes the records in use to verify, and returns their number, counting
// none that are only staged.
func (db *DB) Check(verify func(Record) error, progress Proceed) (keys int64, err error) {
	err = db.view(func(r *reader) error {
		c := checker{tx: r.tx, state: db.state, verify: verify, progress: progress, counted: map[SpaceID]Counts{}}
		for _, step := range []func() error{c.blocks, c.counts, c.stage, c.pieces, c.references} {
			if err := step(); err != nil {
				return err
			}
		}
		for _, counts := range c.counted {
			keys += counts.Keys
		}
		return nil
	})
	return keys, err
}

type checker struct {
	tx       *bolt.Tx
	state    State
	verify   func(Record) error
	progress Proceed
	done     int64

	counted map[SpaceID]Counts // of the spaces in use that have blocks
	staged  bool               // a published stage waits to be merged
	// balance sums a hash of each reference to a piece, less those that the refs
	// bucket knows of. It ends at zero if they agree.
	balance uint64
}

func (c *checker) refer(id piece.ID, times uint64) {
	c.balance += times * xxh3.Hash(newKey(uint64(id)))
}

func (c *checker) each(bucket []byte, visit func(key, body []byte) error) error {
	return eachValue(c.tx, bucket, func(key, body []byte) error {
		c.done += int64(len(body))
		if err := c.progress(c.done, c.tx.Size()); err != nil {
			return err
		}
		return visit(key, body)
	})
}

// eachValue visits the verified values of a bucket.
func eachValue(tx *bolt.Tx, bucket []byte, visit func(key, body []byte) error) error {
	return tx.Bucket(bucket).ForEach(func(key, value []byte) error {
		body, err := unseal(key, value)
		if err != nil {
			return fmt.Errorf("%w in %s at %x", err, bucket, key)
		}
		return visit(key, body)
	})
}

func (c *checker) blocks() error {
	var space SpaceID
	var next uint64 // zero again after a space's last block
	err := c.each(blocksBucket, func(key, body []byte) error {
		id, b := SpaceID(keyPart(key, 0)), viewBlock(key, body)
		inUse := c.state.uses(id)
		// The sweep takes a flushed space's blocks from the front.
		if id != space && next != 0 || b.low != next && (inUse || id == space) || b.low > b.high {
			return flaw(fmt.Sprintf("block %x does not follow the one before", key))
		}
		if c.tx.Bucket(countsBucket).Get(key[:8]) == nil {
			return flaw(fmt.Sprintf("block %x belongs to no database", key))
		}
		space, next = id, b.high+1
		counts := c.counted[id]
		err := eachRecord(b, func(r Record) error {
			counts.Keys, counts.Expiring = counts.Keys+1, counts.Expiring+one(r.Deadline != 0)
			if !inUse {
				return nil
			}
			return c.record(r)
		})
		if inUse {
			c.counted[id] = counts
		}
		if err != nil {
			return err
		}
		references, err := b.references(c.tx.Bucket(piecesBucket))
		for _, id := range references {
			c.refer(id, 1)
		}
		return err
	})
	if err == nil && next != 0 {
		return errGap
	}
	return err
}

// eachRecord visits a block's records, which must be in order and in its range.
func eachRecord(b block, visit func(Record) error) error {
	var previous entry
	for rest := b.entries; len(rest) > 0; {
		var e entry
		if e, rest = firstEntry(rest); e.hash() < b.low || e.hash() > b.high || previous != nil && compareEntries(previous, e) >= 0 {
			return flaw(fmt.Sprintf("the record with hash %x is out of place", e.hash()))
		}
		if err := visit(e.record()); err != nil {
			return err
		}
		previous = e
	}
	return nil
}

func (c *checker) record(r Record) error {
	err := c.verify(r)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return flaw(fmt.Sprintf("key %.64q: %v", r.Key, err))
	}
	return err
}

func (c *checker) counts() error {
	return c.tx.Bucket(countsBucket).ForEach(func(key, value []byte) error {
		space := SpaceID(keyPart(key, 0))
		saved, err := decodeCounts(key, value)
		if found, hasBlocks := c.counted[space]; err == nil && c.state.uses(space) && (found != saved || !hasBlocks) {
			return flaw(fmt.Sprintf("a database has %d keys, %d of them expiring, but counts %d and %d", found.Keys, found.Expiring, saved.Keys, saved.Expiring))
		}
		return err
	})
}

func (c *checker) stage() error {
	return c.each(stageBucket, func(key, body []byte) error {
		if keyPart(key, 0) > c.state.Epoch {
			return nil // It was never published.
		}
		c.staged = true
		return eachRecord(block{high: math.MaxUint64, entries: body[8:]}, func(r Record) error {
			if r.Type == 0 {
				return nil
			}
			return c.record(r)
		})
	})
}

func (c *checker) pieces() error {
	refs := c.tx.Bucket(refsBucket).Cursor()
	counted, _ := refs.First()
	err := c.each(piecesBucket, func(key, _ []byte) error {
		if id := piece.ID(keyPart(key, 0)); bytes.Equal(key, counted) && id.Serial() < c.state.nextPiece {
			counted, _ = refs.Next()
		} else if id.Serial() < c.state.nextPiece && !c.staged {
			return flaw(fmt.Sprintf("piece %d has no count of references", id))
		}
		return nil
	})
	if err == nil && counted != nil {
		return flaw(fmt.Sprintf("piece %d is missing", keyPart(counted, 0)))
	}
	return err
}

func (c *checker) references() error {
	err := cmp.Or(
		c.each(releasedBucket, func(_, body []byte) error {
			for _, id := range piece.List(body).IDs() {
				c.refer(id, 1)
			}
			return nil
		}),
		c.each(refsBucket, func(key, body []byte) error {
			count, _ := binary.Uvarint(body)
			c.refer(piece.ID(keyPart(key, 0)), -count)
			return nil
		}))
	if err == nil && c.balance != 0 {
		return flaw("the counts of references to pieces are wrong")
	}
	return err
}
