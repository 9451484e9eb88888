package set

// A walker moves forwards through a set.
type walker struct {
	set   *Set
	block *block // nil before the first move
	i, at int    // the entry and the slot
}

// next returns the following item, if there is one.
func (w *walker) next() (it item, ok bool) {
	switch {
	case w.set.Len() == 0:
		return item{}, false
	case w.block == nil:
		w.block = w.set.block(0)
	case w.at+1 < len(w.block.slots):
		w.at++
	case w.i+1 < len(w.set.entries):
		w.i++
		w.block, w.at = w.set.block(w.i), 0
	default:
		return item{}, false
	}
	return w.block.item(w.at), true
}

// has looks for items in ascending order, in a set that is not empty. Close ones
// cost a step, as in a merge, and distant ones a lookup, which loads none of the
// pieces in between.
func (w *walker) has(it item) (found bool) {
	if w.block == nil || uint64(it.hash) >= w.set.end(w.i) {
		w.i = w.set.locate(it.hash)
		w.block, w.at = w.set.block(w.i), w.set.guess(w.i, it.hash)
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
	if s.Len() == 0 || cursor >= hashes {
		return 0
	}
	hash := uint32(cursor)
	i := s.locate(hash)
	at := s.block(i).seek(hash, s.guess(i, hash))
	for ; i < len(s.entries); i, at = i+1, 0 {
		for b := s.block(i); at < len(b.slots); at++ {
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
