package set

import "math/rand/v2"

// A place is an entry and a slot.
type place struct{ i, at int32 }

// Random returns a member of a set that is not empty. Each is equally likely.
func (s *Set) Random() []byte { return s.memberAt(s.randomPlace()) }

func (s *Set) memberAt(p place) []byte { return s.block(int(p.i)).member(int(p.at)) }

// randomPlace draws as if all pieces were equally full, until it hits a member.
func (s *Set) randomPlace() place {
	if len(s.entries) == 1 {
		return place{0, int32(rand.IntN(s.count))}
	}
	for {
		if i, at := rand.IntN(len(s.entries)), rand.IntN(s.widest); at < int(s.entries[i].count) {
			return place{int32(i), int32(at)}
		}
	}
}

// Sample appends count different members to dst, or all if there are fewer.
// Each choice is equally likely, but not each order.
func (s *Set) Sample(dst [][]byte, count int) [][]byte {
	const sweepRatio = 8 // Passing over this many members costs as much as drawing one.
	count = min(count, s.Len())
	switch {
	case count == 0:
		return dst
	case count == 1:
		return append(dst, s.Random())
	case count >= s.count/sweepRatio:
		return s.sweep(dst, count)
	}
	drawn := make(map[place]struct{}, count)
	for len(drawn) < count {
		before, p := len(drawn), s.randomPlace()
		if drawn[p] = struct{}{}; len(drawn) > before {
			dst = append(dst, s.memberAt(p))
		}
	}
	return dst
}

// sweep takes each member with the chance that leaves count taken at the end.
func (s *Set) sweep(dst [][]byte, count int) [][]byte {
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
