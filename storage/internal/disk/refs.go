package disk

import (
	"encoding/binary"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/piece"
)

// releaseSize bounds the pieces in one value of the released bucket.
const releaseSize = 256

// appendDifference appends the pieces that only after has to gained, and those
// that only before has to lost. A record counts once for a piece that it repeats.
func appendDifference(gained, lost, before, after []piece.ID) (_, _ []piece.ID) {
	before, after = distinct(before), distinct(after)
	for len(before) > 0 && len(after) > 0 {
		switch {
		case before[0] < after[0]:
			lost, before = append(lost, before[0]), before[1:]
		case before[0] > after[0]:
			gained, after = append(gained, after[0]), after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
	return append(gained, after...), append(lost, before...)
}

func distinct(ids []piece.ID) []piece.ID {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// retain adds a reference to each piece.
func (w *writer) retain(ids []piece.ID) error {
	slices.Sort(ids) // bbolt is quadratic in unsorted insertions.
	for _, id := range ids {
		key := newKey(uint64(id))
		count, err := references(w.refs, key)
		if err != nil {
			return err
		}
		if err := w.setReferences(key, count+1); err != nil {
			return err
		}
	}
	return nil
}

// release queues the loss of a reference to each piece. It must wait for the
// end of the fold, as a later record may gain the same piece.
func (w *writer) release(ids []piece.ID) error {
	for some := range slices.Chunk(ids, releaseSize) {
		sequence, err := w.released.NextSequence()
		if err != nil {
			return err
		}
		if err := w.put(w.released, newKey(sequence), append(newValue(0), NewPieceList(some)...)); err != nil {
			return err
		}
	}
	return nil
}

// drop takes a reference from a piece, and deletes it with the last one.
func (w *writer) drop(id piece.ID) error {
	key := newKey(uint64(id))
	count, err := references(w.refs, key)
	switch {
	case err != nil:
		return err
	case count == 0:
		return errGap
	case count > 1:
		w.cost += pageCost
		return w.setReferences(key, count-1)
	}
	size := len(w.pieces.Get(key))
	// The rest of its leaf is rewritten, unless that goes too.
	if w.cost += pageCost / 8; id != w.dropped+1 {
		w.cost += pageCost + 2*size
	}
	w.dropped, w.free = id, w.free+int64(size)
	if err := w.delete(w.refs, key); err != nil {
		return err
	}
	return w.delete(w.pieces, key)
}

func references(refs *bolt.Bucket, key []byte) (uint64, error) {
	value := refs.Get(key)
	if value == nil {
		return 0, nil
	}
	body, err := unseal(key, value)
	count, _ := binary.Uvarint(body)
	return count, err
}

func (w *writer) setReferences(key []byte, count uint64) error {
	return w.put(w.refs, key, binary.AppendUvarint(newValue(1), count))
}
