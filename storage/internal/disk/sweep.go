package disk

import (
	"github.com/bitroll/bitroll/internal/piece"
)

// Sweep deletes flushed spaces and the pieces that nothing refers to, and
// returns those pieces. It follows a finished [DB.Fold]. Between steps it asks
// whether to stop; the next Sweep then carries on.
func (db *DB) Sweep(stop func() bool) (deleted []piece.ID, err error) {
	dead, err := db.deadSpaces()
	if err != nil {
		return nil, err
	}
	if found, err := db.hasFrom(releasedBucket, nil); err != nil || !found && len(dead) == 0 {
		return nil, err
	}
	err = db.repeat(func(w *writer) (bool, error) {
		if stop() {
			return false, nil
		}
		if key, value := w.released.Cursor().First(); key != nil {
			ids, err := w.sweepPieces(key, value)
			deleted = append(deleted, ids...)
			return true, err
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
	return deleted, err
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
func (w *writer) sweepPieces(key, value []byte) (deleted []piece.ID, err error) {
	list, err := unseal(key, value)
	if err != nil {
		return nil, err
	}
	for _, id := range PieceList(list).IDs() {
		gone, err := w.drop(id)
		if err != nil {
			return nil, err
		}
		if gone {
			deleted = append(deleted, id)
		}
	}
	return deleted, w.released.Delete(key)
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
	var lost []piece.ID
	for rest := b.entries; len(rest) > 0; {
		var e entry
		e, rest = firstEntry(rest)
		lost = append(lost, distinct(e.pieces().IDs())...)
	}
	if err := w.release(lost); err != nil {
		return false, err
	}
	w.cost += pageCost
	return false, w.delete(w.blocks, key)
}
