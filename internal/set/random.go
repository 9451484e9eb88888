package set

import "math/rand/v2"

// Random returns a member of a set that is not empty. Each is equally likely.
func (s *Set) Random() []byte { return s.memberAt(rand.IntN(s.count)) }

func (s *Set) memberAt(rank int) []byte {
	s.expand()
	e, slot := s.pieces.AtRank(uint64(rank))
	return blockOf(e).member(slot)
}

// Sample appends count different members to dst, or all if there are fewer.
// Each choice is equally likely, but not each order.
func (s *Set) Sample(dst [][]byte, count int) [][]byte {
	const passRatio = 8 // Passing over this many members costs as much as drawing one.
	count = min(count, s.Len())
	switch {
	case count == 0:
		return dst
	case count == 1:
		return append(dst, s.Random())
	case count >= s.count/passRatio:
		return s.sampleInOnePass(dst, count)
	}
	drawn := make(map[int]struct{}, count)
	for len(drawn) < count {
		before, rank := len(drawn), rand.IntN(s.count)
		if drawn[rank] = struct{}{}; len(drawn) > before {
			dst = append(dst, s.memberAt(rank))
		}
	}
	return dst
}

// sampleInOnePass takes each member with the chance that leaves count taken at the end.
func (s *Set) sampleInOnePass(dst [][]byte, count int) [][]byte {
	left := s.count
	s.Each(func(member []byte) {
		if rand.IntN(left) < count {
			dst = append(dst, member)
			count--
		}
		left--
	})
	return dst
}
