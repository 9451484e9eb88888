// Package set holds a Redis set of binary members, and on that the [Map] under large
// hashes and sorted sets. It has no I/O, locks or clock.
//
// Members are ordered by a seeded 32-bit hash, then by their bytes, and packed
// into pieces of at most about 8 KB. A tree gives each piece a range of hashes, so
// a change rewrites one piece, a hash serves as a cursor, and sets with the same
// seed are combined in one pass.
//
// Any number of readers may use a set at once, unless it was just unpacked. A nil
// *Set reads as empty. The members that a set hands out must not be changed; they
// stay valid until the set is unpacked again, even if they are removed.
package set

import (
	"slices"

	"github.com/bitroll/bitroll/internal/wire"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/prefetch"
)

// Set is a set of byte strings.
type Set struct {
	pieces tree
	seed   uint64
	count  int
	size   int  // the sum of sizeOf over the members
	keyed  bool // it holds the pairs of a Map

	// After Unpack the members are only in packed, until more than Has needs them.
	lazy   bool
	packed []byte
}

type (
	tree = piece.Tree[block, *block]
	// An entry's keys are hashes. Its range holds those of its members, and meets no
	// other range. Its Extra is its block's size.
	entry = piece.Entry[block, *block]
)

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
	s.expand()
	return s.size/s.count - sizeOf(nil)
}

func (s *Set) hash(key []byte) uint32 { return uint32(xxh3.HashSeed(key, s.seed) >> 32) }

func (s *Set) itemOf(member []byte) item {
	key := member
	if s.keyed {
		key, _ = wire.Pair(member)
	}
	return item{s.hash(key), member}
}

// Has reports whether member is in the set.
func (s *Set) Has(member []byte) bool {
	switch {
	case s.Len() == 0:
		return false
	case s.lazy:
		return hasPacked(s.packed, member)
	}
	return s.find(s.itemOf(member)).found
}

// Prefetch starts to load what looking up the members will touch. Each lookup is
// a chain of cache misses; taking one link of all chains at a time overlaps them.
func (s *Set) Prefetch(members [][]byte) {
	const most, tooSmallToMiss = 32, 8
	if s == nil || s.pieces.Len() < tooSmallToMiss {
		return
	}
	var all [most]struct {
		hash  uint32
		entry *entry
		block *block
	}
	lookups := all[:min(len(members), most)]
	for i := range lookups {
		lookups[i].hash = s.hash(members[i])
		s.pieces.Prefetch(uint64(lookups[i].hash))
	}
	for i := range lookups {
		_, lookups[i].entry = s.locate(lookups[i].hash)
		prefetch.Line(lookups[i].entry.Cell)
	}
	for i := range lookups {
		lookups[i].block = blockOf(lookups[i].entry)
		prefetch.Line(lookups[i].block)
	}
	for _, l := range lookups {
		l.block.prefetch(guess(l.entry, l.hash))
	}
}

// locate returns the entry to which a hash belongs, and its position. A hash between
// two ranges belongs to the lower. The set has an entry.
func (s *Set) locate(hash uint32) (i int, e *entry) {
	if i, e = s.pieces.Find(uint64(hash)); i > 0 && (e == nil || e.First > uint64(hash)) {
		return i - 1, s.pieces.At(i - 1)
	}
	return i, e
}

// guess estimates the slot of a hash within an entry.
func guess(e *entry, hash uint32) int {
	within := min(max(uint64(hash), e.First), e.Last) - e.First
	return int(within * uint64(e.Count) / (e.Last - e.First + 1))
}

// blockOf loads an entry's piece.
func blockOf(e *entry) *block {
	b := e.Cell.Get()
	if len(b.slots) != int(e.Count) {
		panic(piece.Fault{Err: errBadPiece})
	}
	return b
}

// place is where an item is or belongs.
type place struct {
	i     int // the entry's position
	entry *entry
	slot  int
	found bool
}

func (s *Set) find(it item) (p place) {
	p.i, p.entry = s.locate(it.hash)
	b, slot := blockOf(p.entry), guess(p.entry, it.hash)
	if s.pieces.Len() > 1 {
		b.prefetch(slot)
	}
	p.slot, p.found = b.find(it, slot)
	return p
}

// Add inserts a copy of member and reports whether it is new. After a
// [piece.Fault] the set has the members that it had before.
func (s *Set) Add(member []byte) bool {
	it := s.itemOf(member)
	if s.count == 0 {
		s.refill(func(b *block) { b.insert(0, it) })
		return true
	}
	s.expand()
	p := s.find(it)
	switch {
	case p.found:
		return false
	case p.entry.Extra > maxSize && s.addBeside(p, it):
	case p.entry.Cell.Patchable() && s.addAsPatch(p, it):
	default:
		s.edit(p.i, func(e *entry, b *block) { b.insert(p.slot, it); widen(e, it) })
	}
	s.count, s.size = s.count+1, s.size+sizeOf(member)
	return true
}

// edit changes the block at a position, and splits it if it has grown too large.
func (s *Set) edit(i int, change func(*entry, *block)) {
	var overfull *block
	s.pieces.Update(i, func(e *entry) {
		b := piece.Edit(&e.Cell)
		if change(e, b); b.size > maxSize {
			overfull = b
		}
	})
	if overfull != nil {
		s.pieces.Replace(i, i+1, appendHalves(nil, overfull)...)
	}
}

// widen counts a new item in an entry.
func widen(e *entry, it item) {
	e.First, e.Last = min(e.First, uint64(it.hash)), max(e.Last, uint64(it.hash))
	e.Count, e.Extra = e.Count+1, e.Extra+uint32(sizeOf(it.member))
}

// addAsPatch notes a new item beside its saved piece, unless it is time to rewrite
// that. A removal is never noted in this way, which would keep the member on disk.
func (s *Set) addAsPatch(p place, it item) bool {
	_, changes := p.entry.Cell.Patch()
	if size := sizeOf(it.member); len(changes)+size > maxPatch || int(p.entry.Extra)+size > maxSize+maxPatch || p.entry.Extra < maxPatch {
		return false
	}
	changes = slices.Concat(changes, it.encode(nil))
	s.pieces.Update(p.i, func(e *entry) {
		e.Cell = e.Cell.Patched(changes)
		widen(e, it)
	})
	return true
}

// addBeside gives an item a piece of its own, so that a huge member at its place is
// not copied. It reports false if there is no such member, or it has the same hash.
func (s *Set) addBeside(p place, it item) bool {
	b := blockOf(p.entry)
	hash := b.hash(0)
	if hash == it.hash || hash != b.hash(len(b.slots)-1) {
		return false
	}
	s.pieces.Update(p.i, func(e *entry) { e.First, e.Last = uint64(hash), uint64(hash) })
	if it.hash > hash {
		p.i++
	}
	s.pieces.Replace(p.i, p.i, entryOf(pack([]item{it})))
	return true
}

// Remove deletes member and reports whether it was there. After a
// [piece.Fault] the set has the members that it had before.
func (s *Set) Remove(member []byte) bool {
	if s.count == 0 {
		return false
	}
	s.expand()
	it := s.itemOf(member)
	p := s.find(it)
	if !p.found {
		return false
	}
	if p.entry.Count == 1 {
		s.pieces.Replace(p.i, p.i+1)
	} else {
		if s.merge(p) {
			p = s.find(it)
		}
		s.pieces.Update(p.i, func(e *entry) {
			b := piece.Edit(&e.Cell)
			b.remove(p.slot)
			e.Count, e.Extra = e.Count-1, uint32(b.size)
		})
	}
	s.count, s.size = s.count-1, s.size-sizeOf(member)
	return true
}

// EachInOrder passes members to change, which may add or remove them. It takes
// them piece by piece, so that it can spill each piece that it is done with.
func (s *Set) EachInOrder(members [][]byte, spill piece.Scratch, change func(member []byte)) {
	items := make([]item, len(members))
	for i, member := range members {
		items[i] = s.itemOf(member)
	}
	slices.SortFunc(items, item.compare)
	for k, it := range items {
		if s.pieces.Len() < 2 || k+1 == len(items) {
			change(it.member)
			continue
		}
		// Splits and merges leave the member's former neighbours around its new place.
		before, _ := s.locate(it.hash)
		change(it.member)
		after, _ := s.locate(it.hash)
		next, _ := s.locate(items[k+1].hash)
		for i := max(before-1, 0); i < min(after+2, next); i++ {
			s.pieces.Spill(i, spill)
		}
	}
}

// entryOf describes a new block, which is not empty.
func entryOf(b *block) entry {
	e := entry{Cell: piece.New(b)}
	describe(&e, b)
	return e
}

func describe(e *entry, b *block) {
	e.First, e.Last, e.Count, e.Extra = uint64(b.hash(0)), uint64(b.hash(len(b.slots)-1)), uint32(len(b.slots)), uint32(b.size)
}

// appendHalves halves a private block until its parts are small enough or have only one hash.
func appendHalves(entries []entry, b *block) []entry {
	if b.size <= maxSize || b.hash(0) == b.hash(len(b.slots)-1) {
		return append(entries, entryOf(b))
	}
	middle := b.seek(b.hash(len(b.slots)/2), len(b.slots)/2)
	if middle == 0 {
		middle = b.seek(b.hash(0)+1, 0)
	}
	items := b.appendItems(nil)
	return appendHalves(appendHalves(entries, pack(items[:middle])), pack(items[middle:]))
}

// merge joins a small entry with a neighbour that has room, and reports whether it did.
func (s *Set) merge(p place) bool {
	const small, roomy = maxSize / 4, maxSize * 3 / 4
	if p.entry.Extra > small {
		return false
	}
	for at := max(p.i-1, 0); at <= p.i && at+1 < s.pieces.Len(); at++ {
		if left, right := s.pieces.At(at), s.pieces.At(at+1); left.Extra+right.Extra <= roomy {
			items := make([]item, 0, left.Count+right.Count)
			s.pieces.Replace(at, at+2, entryOf(pack(blockOf(right).appendItems(blockOf(left).appendItems(items)))))
			return true
		}
	}
	return false
}
