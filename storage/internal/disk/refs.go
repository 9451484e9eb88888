package disk

import (
	"cmp"
	"encoding/binary"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/piece"
)

// releaseSize bounds the pieces in one value of the released bucket.
const releaseSize = 256

// tally counts references to pieces that are gained, or with a negative number lost.
//
// A record refers to the pieces that it lists, and to all that lies below those that
// are pages. A piece counts once for each list that has it, however often.
type tally map[piece.ID]int

func (t tally) add(list piece.List, times int) {
	ids := list.IDs()
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		t[id] += times
	}
}

// descend adds what lies below the pages. It reads no page that is lost as often as
// it is gained, so replacing a tree by a changed copy costs only the changed pages.
// It goes on past a page that it cannot read, and returns the first such error.
func (t tally) descend(pieces *bolt.Bucket) (err error) {
	top := 0
	for id := range t {
		top = max(top, id.Height())
	}
	for height := top; height > 0; height-- {
		for id, times := range t {
			if id.Height() != height || times == 0 {
				continue
			}
			key := newKey(uint64(id))
			page, damage := unseal(key, pieces.Get(key))
			t.add(piece.ChildrenOf(page), times)
			err = cmp.Or(err, damage)
		}
	}
	return err
}

// list returns, in order, each piece as often as its count has the given sign.
func (t tally) list(sign int) (ids []piece.ID) {
	for id, times := range t {
		for range sign * times {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids) // bbolt is quadratic in unsorted insertions.
	return ids
}

// references returns a piece once for each reference that b's records have to it.
func (b block) references(pieces *bolt.Bucket) ([]piece.ID, error) {
	t := tally{}
	for rest := b.entries; len(rest) > 0; {
		var e entry
		e, rest = firstEntry(rest)
		t.add(e.pieces(), 1)
	}
	err := t.descend(pieces)
	return t.list(1), err
}

// retain adds a reference to each piece.
func (w *writer) retain(ids []piece.ID) error {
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
// end of the merge, as a later record may gain the same piece.
func (w *writer) release(ids []piece.ID) error {
	for some := range slices.Chunk(ids, releaseSize) {
		sequence, err := w.released.NextSequence()
		if err != nil {
			return err
		}
		if err := w.put(w.released, newKey(sequence), append(newValue(0), piece.NewList(some)...)); err != nil {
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
