package disk

import (
	"encoding/binary"
	"math"

	"github.com/bitroll/bitroll/internal/piece"
)

// Merge merges the published stage into the blocks. Each staged run leaves in
// the transaction that merges it, so a crash repeats none. It returns the pieces
// that records have let go of.
func (db *DB) Merge() (released []piece.ID, err error) {
	if found, err := db.hasAny(stageBucket); !found {
		return nil, err
	}
	var f merging
	err = db.repeat(func(w *writer) (bool, error) {
		key, value := w.stage.Cursor().First()
		if key == nil {
			return false, nil
		}
		run, err := unseal(key, value)
		if err != nil {
			return false, err
		}
		f = merging{writer: w, space: SpaceID(binary.LittleEndian.Uint64(run)), changes: run[8:], merged: f.merged, references: tally{}}
		if err := f.run(); err != nil {
			return false, err
		}
		released = append(released, f.lost...)
		return true, w.stage.Delete(key)
	})
	return released, err
}

// merging merges one staged run.
type merging struct {
	*writer
	space   SpaceID
	changes []byte // the entries still to merge
	merged  []byte

	added      Counts
	references tally
	lost       []piece.ID
}

func (f *merging) run() error {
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
				if err := f.delete(f.blocks, newKey(uint64(f.space), b.high)); err != nil {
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
	// What lies below a damaged page is neither gained nor lost, so it stays in the
	// file. Failing instead would keep every later checkpoint from finishing.
	_ = f.references.descend(f.pieces)
	f.lost = f.references.list(-1)
	if err := f.retain(f.references.list(+1)); err != nil {
		return err
	}
	return f.release(f.lost)
}

// merge appends b's entries to f.merged, with the changes in its range applied.
func (f *merging) merge(b block) {
	old := b.entries
	for len(f.changes) > 0 && entry(f.changes).hash() <= b.high {
		var change entry
		change, f.changes = firstEntry(f.changes)
		var kept []byte
		var replaced entry
		kept, replaced, old = cutEntries(old, change)
		f.merged = append(f.merged, kept...)
		if change.tag() != 0 {
			f.merged = append(f.merged, change...)
		}
		f.account(replaced, change)
	}
	f.merged = append(f.merged, old...)
}

// cutEntries splits sorted entries around the one with at's key, which may be missing.
func cutEntries(entries []byte, at entry) (before []byte, same entry, after []byte) {
	hash := at.hash()
	for after = entries; len(after) > 0; {
		e, rest := firstEntry(after)
		if e.hash() >= hash {
			order := compareEntries(e, at)
			if order == 0 {
				return entries[:len(entries)-len(after)], e, rest
			}
			if order > 0 {
				break
			}
		}
		after = rest
	}
	return entries[:len(entries)-len(after)], nil, after
}

func (f *merging) account(before, after entry) {
	was, is := before.tag(), after.tag()
	f.added.Keys += one(is != 0) - one(was != 0)
	f.added.Expiring += one(is&hasDeadline != 0) - one(was&hasDeadline != 0)
	if (was|is)&hasPieces != 0 {
		f.references.add(before.pieces(), -1)
		f.references.add(after.pieces(), +1)
	}
}

func (f *merging) addCounts() error {
	counts, err := readCounts(f.tx, f.space)
	if err != nil {
		return err
	}
	counts.Keys += f.added.Keys
	counts.Expiring += f.added.Expiring
	return f.put(f.counts, newKey(uint64(f.space)), counts.encode(newValue(0)))
}

func one(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
