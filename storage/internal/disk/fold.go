package disk

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/bitroll/bitroll/bitmap/piece"
)

// Fold merges the published stage into the blocks. Each staged run leaves in
// the transaction that merges it, so a crash repeats none.
func (db *DB) Fold() error {
	if found, err := db.hasFrom(stageBucket, nil); !found {
		return err
	}
	var f folding
	return db.repeat(func(w *writer) (bool, error) {
		key, value := w.stage.Cursor().First()
		if key == nil {
			return false, nil
		}
		run, err := unseal(key, value)
		if err != nil {
			return false, err
		}
		f = folding{writer: w, space: SpaceID(binary.LittleEndian.Uint64(run)), changes: run[8:], merged: f.merged}
		if err := f.run(); err != nil {
			return false, err
		}
		return true, w.stage.Delete(key)
	})
}

// folding merges one staged run.
type folding struct {
	*writer
	space   SpaceID
	changes []byte // the entries still to merge
	merged  []byte

	added        Counts
	gained, lost []piece.ID
}

func (f *folding) run() error {
	cursor, key := f.blocks.Cursor(), make([]byte, 16)
	for len(f.changes) > 0 {
		b, err := findBlock(cursor, key, f.space, entry(f.changes).hash())
		if err != nil {
			return err
		}
		f.merged = f.merged[:0]
		f.merge(b)
		// A block that has become small joins the next, unless that is a large record's.
		if len(f.merged) < blockSize/4 && b.high < math.MaxUint64 {
			next, err := findBlock(cursor, key, f.space, b.high+1)
			if err != nil {
				return err
			}
			if next.low < next.high || len(next.entries) <= blockSize {
				if err := f.blocks.Delete(newKey(uint64(f.space), b.high)); err != nil {
					return err
				}
				f.merge(next)
				b.high = next.high
			}
		}
		b.entries = f.merged
		f.cost += pageCost
		if err := f.putBlocks(f.space, b); err != nil {
			return err
		}
	}
	if err := f.addCounts(); err != nil {
		return err
	}
	if err := f.retain(f.gained); err != nil {
		return err
	}
	return f.release(f.lost)
}

// merge appends b's entries to f.merged, with the changes in its range applied.
func (f *folding) merge(b block) {
	old := b.entries
	for len(f.changes) > 0 && entry(f.changes).hash() <= b.high {
		var change entry
		change, f.changes = firstEntry(f.changes)
		after := change.record()
		var before Record
		kept := old
		for len(old) > 0 {
			e, rest := firstEntry(old)
			if e.hash() >= after.Hash && compareEntries(e, change) >= 0 {
				break
			}
			old = rest
		}
		f.merged = append(f.merged, kept[:len(kept)-len(old)]...)
		if len(old) > 0 && entry(old).hash() == after.Hash {
			e, rest := firstEntry(old)
			if r := e.record(); bytes.Equal(r.Key, after.Key) {
				before, old = r, rest
			}
		}
		if after.Type != 0 {
			f.merged = append(f.merged, change...)
		}
		f.account(&before, &after)
	}
	f.merged = append(f.merged, old...)
}

func (f *folding) account(before, after *Record) {
	f.added.Keys += one(after.Type != 0) - one(before.Type != 0)
	f.added.Expiring += one(after.Deadline != 0) - one(before.Deadline != 0)
	if !bytes.Equal(before.Pieces, after.Pieces) {
		f.gained, f.lost = appendDifference(f.gained, f.lost, before.Pieces.IDs(), after.Pieces.IDs())
	}
}

func (f *folding) addCounts() error {
	key := newKey(uint64(f.space))
	counts, err := decodeCounts(key, f.counts.Get(key))
	if err != nil {
		return err
	}
	counts.Keys += f.added.Keys
	counts.Expiring += f.added.Expiring
	return f.put(f.counts, key, counts.encode(newValue(0)))
}

func one(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
