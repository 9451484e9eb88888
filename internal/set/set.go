// Package set holds a Redis set of binary members. It has no I/O, locks or clock.
//
// Members are ordered by a seeded 32-bit hash, then by their bytes, and packed
// into pieces of at most about 8 KB. A directory gives each piece a range of
// hashes, so a change rewrites one piece, a hash serves as a cursor, and sets
// with the same seed are combined in one pass.
//
// Any number of readers may use a set at once. A nil *Set reads as empty. The
// members that a set hands out must not be changed; they stay valid even after
// they are removed.
package set

import (
	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/prefetch"
)

// Set is a set of byte strings.
type Set struct {
	entries []entry // none is empty, and the first starts at hash 0
	seed    uint64
	count   int
	size    int // the sum of the entries' sizes
	held    int // the sum of what the entries hold
	widest  int // no entry has more members
}

// New returns an empty set. Whoever chooses the members should not know the seed.
func New(seed uint64) *Set { return &Set{seed: seed} }

// Len returns the number of members.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return s.count
}

// MeanLength returns about how many bytes the average member has.
func (s *Set) MeanLength() int {
	if s.Len() == 0 {
		return 0
	}
	return s.size/s.count - sizeOf(nil)
}

func (s *Set) itemOf(member []byte) item {
	return item{uint32(xxh3.HashSeed(member, s.seed) >> 32), member}
}

// Has reports whether member is in the set.
func (s *Set) Has(member []byte) bool {
	if s.Len() == 0 {
		return false
	}
	_, _, found := s.find(s.itemOf(member))
	return found
}

// Prefetch starts to load what looking up the members will touch. Each lookup is
// a chain of cache misses; taking one link of all chains at a time overlaps them.
func (s *Set) Prefetch(members [][]byte) {
	const most, tooSmallToMiss = 32, 8
	if s == nil || len(s.entries) < tooSmallToMiss {
		return
	}
	var places [most]struct {
		entry, slot int
		block       *block
	}
	members = members[:min(len(members), most)]
	for i, member := range members {
		hash := s.itemOf(member).hash
		places[i].entry = s.locate(hash)
		places[i].slot = s.guess(places[i].entry, hash)
		prefetch.Line(s.entries[places[i].entry].cell)
	}
	for i := range members {
		places[i].block = s.entries[places[i].entry].cell.Get()
		prefetch.Line(places[i].block)
	}
	for _, p := range places[:len(members)] {
		p.block.prefetch(p.slot)
	}
}

// find returns the entry and the slot where an item is or belongs. The set is not empty.
func (s *Set) find(it item) (i, at int, found bool) {
	i = s.locate(it.hash)
	b, guess := s.block(i), s.guess(i, it.hash)
	if len(s.entries) > 1 {
		b.prefetch(guess)
	}
	at, found = b.find(it, guess)
	return i, at, found
}

// Add inserts a copy of member and reports whether it is new. After a
// [piece.Fault] the set has the members that it had before.
func (s *Set) Add(member []byte) bool {
	it := s.itemOf(member)
	if s.count == 0 {
		b := newBlock()
		b.insert(0, it)
		s.replace(0, 0, b)
		return true
	}
	i, at, found := s.find(it)
	if found {
		return false
	}
	if s.entries[i].size > maxSize && s.addBeside(i, it) {
		return true
	}
	b, _ := piece.Edit(&s.entries[i].cell)
	b.insert(at, it)
	s.update(i, b)
	if b.size > maxSize {
		s.split(i)
	}
	return true
}

// addBeside gives an item a piece of its own, so that the huge member in entry i
// is not copied. It reports false if the two have the same hash.
func (s *Set) addBeside(i int, it item) bool {
	switch hash := s.block(i).hash(0); {
	case it.hash == hash:
		return false
	case it.hash < hash:
		s.entries[i].first = hash
	default:
		i++
	}
	s.replace(i, i, pack([]item{it}))
	return true
}

// Remove deletes member and reports whether it was there. After a
// [piece.Fault] the set has the members that it had before.
func (s *Set) Remove(member []byte) bool {
	if s.count == 0 {
		return false
	}
	it := s.itemOf(member)
	i, at, found := s.find(it)
	if !found {
		return false
	}
	if s.entries[i].count == 1 {
		s.replace(i, i+1)
		return true
	}
	if s.merge(i) {
		i, at, _ = s.find(it)
	}
	b, _ := piece.Edit(&s.entries[i].cell)
	b.remove(at)
	s.update(i, b)
	return true
}

// split halves an entry until its parts are small enough or have only one hash.
func (s *Set) split(i int) {
	b := s.block(i)
	if b.size <= maxSize || b.hash(0) == b.hash(len(b.slots)-1) {
		return
	}
	middle := b.seek(b.hash(len(b.slots)/2), len(b.slots)/2)
	if middle == 0 {
		middle = b.seek(b.hash(0)+1, 0)
	}
	items := b.appendItems(nil)
	s.replace(i, i+1, pack(items[:middle]), pack(items[middle:]))
	s.split(i + 1)
	s.split(i)
}

// merge joins a small entry with a neighbour that has room, and reports whether it did.
func (s *Set) merge(i int) bool {
	const small, roomy = maxSize / 4, maxSize * 3 / 4
	if s.entries[i].size > small {
		return false
	}
	for left := max(i-1, 0); left <= i && left+1 < len(s.entries); left++ {
		if pair := s.entries[left : left+2]; pair[0].size+pair[1].size <= roomy {
			items := make([]item, 0, pair[0].count+pair[1].count)
			s.replace(left, left+2, pack(s.block(left+1).appendItems(s.block(left).appendItems(items))))
			return true
		}
	}
	return false
}
