package set

import "math"

// A walker moves forwards through a set.
type walker struct {
	set   *Set
	entry *entry // nil before the first move
	block *block
	i, at int // the entry's position, and the slot
}

func (w *walker) enter(i int, e *entry) { w.i, w.entry, w.block, w.at = i, e, blockOf(e), 0 }

// next returns the following item, if there is one.
func (w *walker) next() (it item, ok bool) {
	switch {
	case w.set.Len() == 0:
		return item{}, false
	case w.entry == nil:
		w.set.expand()
		w.enter(0, w.set.pieces.At(0))
	case w.at+1 < len(w.block.slots):
		w.at++
	case w.i+1 < w.set.pieces.Len():
		w.enter(w.i+1, w.set.pieces.At(w.i+1))
	default:
		return item{}, false
	}
	return w.block.item(w.at), true
}

// has looks for items in ascending order, in a set that is not empty. Close ones
// cost a step, as in a merge, and distant ones a lookup, which loads none of the
// pieces in between.
func (w *walker) has(it item) (found bool) {
	if w.entry == nil || uint64(it.hash) > w.entry.Last {
		w.set.expand()
		w.enter(w.set.locate(it.hash))
		w.at = guess(w.entry, it.hash)
	}
	w.at, found = w.block.find(it, w.at)
	return found
}

// Each visits every member.
func (s *Set) Each(visit func(member []byte)) { s.Scan(0, s.Len(), visit) }

// Scan visits about count members, from cursor on, and returns the cursor to go
// on with. A scan starts and ends with 0. It visits once each member that is in
// the set throughout, whatever else changes.
func (s *Set) Scan(cursor uint64, count int, visit func(member []byte)) (next uint64) {
	if s.Len() == 0 || cursor > math.MaxUint32 {
		return 0
	}
	s.expand()
	hash := uint32(cursor)
	for e := range s.pieces.Within(cursor, math.MaxUint32) {
		b, at := blockOf(e), 0
		if e.First < cursor {
			at = b.seek(hash, guess(e, hash))
		}
		for ; at < len(b.slots); at++ {
			if count <= 0 && b.hash(at) != hash { // A cursor cannot point among equal hashes.
				return uint64(b.hash(at))
			}
			hash = b.hash(at)
			visit(b.member(at))
			count--
		}
	}
	return 0
}
