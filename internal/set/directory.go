package set

import (
	"slices"

	"github.com/bitroll/bitroll/internal/piece"
)

const hashes = 1 << 32

// An entry describes the piece for the hashes from first to the next entry's.
type entry struct {
	cell  *piece.Cell[block, *block]
	first uint32
	count uint32
	size  uint32 // the block's
	held  uint32 // heap not yet handed to the store; Freeze clears it beside readers
}

// locate returns the index of the entry for a hash.
func (s *Set) locate(hash uint32) int {
	n := len(s.entries)
	if n == 1 {
		return 0
	}
	guess := int(uint64(hash) * uint64(n) / hashes)
	return searchNear(guess, n, func(i int) bool { return s.entries[i].first > hash }) - 1
}

// end returns the first hash beyond an entry.
func (s *Set) end(i int) uint64 {
	if i+1 == len(s.entries) {
		return hashes
	}
	return uint64(s.entries[i+1].first)
}

// guess estimates the slot of a hash within its entry.
func (s *Set) guess(i int, hash uint32) int {
	e := &s.entries[i]
	return int(uint64(hash-e.first) * uint64(e.count) / (s.end(i) - uint64(e.first)))
}

// block loads an entry's piece.
func (s *Set) block(i int) *block {
	e := &s.entries[i]
	b := e.cell.Get()
	if len(b.slots) != int(e.count) {
		panic(piece.Fault{Err: errBadPiece})
	}
	return b
}

// update describes the private block b, which entry i now has.
func (s *Set) update(i int, b *block) {
	e := &s.entries[i]
	s.tally(e, -1)
	e.count, e.size, e.held = uint32(len(b.slots)), uint32(b.size), uint32(b.Size())
	s.tally(e, +1)
}

// tally adds an entry to the set's totals, or subtracts it.
func (s *Set) tally(e *entry, sign int) {
	s.count += sign * int(e.count)
	s.size += sign * int(e.size)
	s.held += sign * int(e.held)
	s.widest = max(s.widest, int(e.count))
}

// replace puts new blocks in the place of the entries from i up to j.
func (s *Set) replace(i, j int, blocks ...*block) {
	for k := i; k < j; k++ {
		s.tally(&s.entries[k], -1)
	}
	fresh := make([]entry, 0, 2)
	for _, b := range blocks {
		fresh = append(fresh, entry{cell: piece.New(b), first: b.hash(0)})
	}
	s.entries = slices.Replace(s.entries, i, j, fresh...)
	for k, b := range blocks {
		s.update(i+k, b)
	}
	if len(s.entries) < cap(s.entries)/4 {
		s.entries = append([]entry(nil), s.entries...)
	}
	if len(s.entries) > 0 {
		s.entries[0].first = 0
	}
}

// searchNear is sort.Search for an answer that is probably close to guess.
// Hashes are spread evenly, so it reads one or two cache lines rather than log n.
func searchNear(guess, n int, reached func(int) bool) int {
	low, high := guess, guess
	for step := 1; high < n && !reached(high); step *= 2 {
		low, high = high+1, min(high+step, n)
	}
	if high == guess {
		for step := 1; low > 0 && reached(low-1); step *= 2 {
			low, high = max(low-step, 0), low-1
		}
	}
	for low < high {
		if middle := (low + high) / 2; reached(middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}
