package set

import (
	"math/rand/v2"
)

// Random returns a member of a set that is not empty. Each is equally likely.
func (s *Set) Random() []byte { return s.At(rand.IntN(s.count)) }

// At returns a member by its place in the set's own order.
func (s *Set) At(rank int) []byte {
	s.expand()
	_, e, slot := s.pieces.AtRank(uint64(rank))
	return blockOf(e).member(slot)
}

// Sample appends count different members to dst, or all if there are fewer.
// Each choice is equally likely, but not each order.
func (s *Set) Sample(dst [][]byte, count int) [][]byte {
	DrawRanks(s.Len(), count, func(rank int) { dst = append(dst, s.At(rank)) })
	return dst
}

// DrawRanks visits count different ranks below length, or all if there are fewer.
// Each choice is equally likely, but not each order.
func DrawRanks(length, count int, visit func(rank int)) {
	const passRatio = 8 // Passing over this many ranks costs as much as drawing one.
	switch count = min(count, length); {
	case count == 1:
		visit(rand.IntN(length))
	case count >= length/passRatio:
		// Each is taken with the chance that leaves count taken at the end.
		for rank := 0; count > 0; rank++ {
			if rand.IntN(length-rank) < count {
				visit(rank)
				count--
			}
		}
	default:
		for drawn := make(map[int]struct{}, count); len(drawn) < count; {
			before, rank := len(drawn), rand.IntN(length)
			if drawn[rank] = (struct{}{}); len(drawn) > before {
				visit(rank)
			}
		}
	}
}
