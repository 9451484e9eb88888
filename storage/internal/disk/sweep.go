package disk

import (
	"github.com/bitroll/bitroll/internal/piece"
)

// standardReserve is how many bytes of free pages a sweep provides.
const standardReserve = 64 << 20

// sweep deletes flushed spaces and the pieces that nothing refers to, but only
// as far as the coming writes need their room. It must not run between a
// [Stage.Publish] and the end of the [DB.Merge].
//
// The file cannot shrink, so deleting more would gain nothing. It would only
// lengthen the list of free pages, which bbolt keeps in memory, searches for each
// allocation and writes whole at each commit.
func (db *DB) sweep() error {
	goal, err := db.freeGoal()
	if err != nil || goal == 0 {
		return err
	}
	dead, err := db.deadSpaces()
	if err != nil {
		return err
	}
	if found, err := db.hasAny(releasedBucket); err != nil || !found && len(dead) == 0 {
		return err
	}
	return db.repeat(func(w *writer) (bool, error) {
		if w.free >= goal {
			return false, nil
		}
		if key, value := w.released.Cursor().First(); key != nil {
			return true, w.sweepPieces(key, value)
		}
		if len(dead) == 0 {
			return false, nil
		}
		gone, err := w.sweepBlock(dead[0])
		if gone {
			dead = dead[1:]
		}
		return true, err
	})
}

// freeGoal returns how many bytes a sweep should leave free, or zero if there
// are enough.
func (db *DB) freeGoal() (goal int64, err error) {
	defer db.guard(&err, trapFaults())
	pages, err := lastCommit(db.file)
	if err != nil {
		return 0, err
	}
	free, err := pages.freeBytes()
	size := int64(pages.end * pages.pageSize)
	grown := size - db.sizeAtSweep
	db.sizeAtSweep = size
	switch {
	case grown > 0: // Whatever is free was too little, or too scattered.
		return max(db.reserve, free+2*grown), err
	case free < db.reserve/2:
		return db.reserve, err
	}
	return 0, err
}

func (db *DB) deadSpaces() (dead []SpaceID, err error) {
	err = db.view(func(r *reader) error {
		return r.tx.Bucket(countsBucket).ForEach(func(key, value []byte) error {
			id := SpaceID(keyPart(key, 0))
			if !db.state.uses(id) {
				dead = append(dead, id)
			}
			_, err := unseal(key, value)
			return err
		})
	})
	return dead, err
}

// sweepPieces works off one value of the released bucket.
func (w *writer) sweepPieces(key, value []byte) error {
	list, err := unseal(key, value)
	if err != nil {
		return err
	}
	for _, id := range piece.List(list).IDs() {
		if err := w.drop(id); err != nil {
			return err
		}
	}
	return w.released.Delete(key)
}

// sweepBlock deletes the first block of a dead space, or else its last trace.
func (w *writer) sweepBlock(space SpaceID) (gone bool, err error) {
	key, value := w.blocks.Cursor().Seek(newKey(uint64(space)))
	if key == nil || SpaceID(keyPart(key, 0)) != space {
		return true, w.counts.Delete(newKey(uint64(space)))
	}
	b, err := decodeBlock(key, value)
	if err != nil {
		return false, err
	}
	lost, err := b.references(w.pieces)
	if err != nil {
		return false, err
	}
	if err := w.release(lost); err != nil {
		return false, err
	}
	w.cost += pageCost
	w.free += int64(len(value))
	return false, w.delete(w.blocks, key)
}
