package bitmap

import "slices"

// lookupCost is about how many sorted positions can be passed over in the time
// that it takes to search for one.
const lookupCost = 12

// merger combines sorted sets of positions, in memory that it reuses.
type merger[T position] struct {
	sets  [][]T
	arena []T
}

// reserve returns room for n positions, which lasts until the first reserve
// after a reset.
func (m *merger[T]) reserve(n int) []T {
	if len(m.arena)+n > cap(m.arena) {
		m.arena = make([]T, 0, max(2*cap(m.arena), n))
	}
	start := len(m.arena)
	m.arena = m.arena[:start+n]
	return m.arena[start:]
}

func (m *merger[T]) reset() {
	clear(m.sets)
	m.sets, m.arena = m.sets[:0], m.arena[:0]
}

// combine returns op over m.sets, and resets m.
func (m *merger[T]) combine(op Op) (result []T) {
	switch {
	case op == One && len(m.sets) > 2:
		result = m.singles()
	case op.setsFirstApart() && len(m.sets) > 2:
		result = m.merge(op.rule(), m.sets[0], m.reduce(Or.rule(), m.sets[1:]))
	default:
		result = m.reduce(op.rule(), m.sets)
	}
	m.reset()
	return result
}

// reduce merges by halves, so that each position is moved log n times.
func (m *merger[T]) reduce(r rule, sets [][]T) []T {
	if len(sets) == 1 {
		return sets[0]
	}
	half := len(sets) / 2
	return m.merge(r, m.reduce(r, sets[:half]), m.reduce(r, sets[half:]))
}

// singles returns the positions that are in exactly one set.
func (m *merger[T]) singles() []T {
	all := slices.Concat(m.sets...)
	slices.Sort(all)
	kept := all[:0]
	for i, j := 0, 0; i < len(all); i = j {
		for j < len(all) && all[j] == all[i] {
			j++
		}
		if j == i+1 {
			kept = append(kept, all[i])
		}
	}
	return kept
}

func (m *merger[T]) merge(r rule, a, b []T) []T {
	if len(a) > len(b) {
		a, b, r.left, r.right = b, a, r.right, r.left
	}
	dst := m.reserve(len(a) + len(b))
	if len(a)*lookupCost < len(b) {
		return mergeFew(dst[:0], r, a, b)
	}
	if r.left && r.right && len(a) >= crowd {
		return mergeHalves(dst, r, a, b)
	}
	return mergeEven(dst, r, a, b)
}

// mergeHalves is mergeEven for Or and Xor, on the lower and upper halves at once.
// Each step of a merge waits for the one before, which leaves time for another.
func mergeHalves[T position](dst []T, r rule, a, b []T) []T {
	midA := len(a) / 2
	midB := rank(b, a[midA])
	both := one(r.both)
	i, j, n := 0, 0, 0
	k, l, m := midA, midB, midA+midB
	for {
		steps := min(midA-i, midB-j, len(a)-k, len(b)-l)
		if steps == 0 {
			break
		}
		for ; steps > 0; steps-- {
			x, y := a[i], b[j]
			dst[n] = min(x, y)
			i, j, n = i+one(x <= y), j+one(x >= y), n+(one(x != y)|both)

			x, y = a[k], b[l]
			dst[m] = min(x, y)
			k, l, m = k+one(x <= y), l+one(x >= y), m+(one(x != y)|both)
		}
	}
	n += len(mergeEven(dst[n:], r, a[i:midA], b[j:midB]))
	m += len(mergeEven(dst[m:], r, a[k:], b[l:]))
	return dst[:n+copy(dst[n:], dst[midA+midB:m])]
}

// mergeEven merges sets of like size. Their order is a coin toss to the branch
// predictor, so the loop has no branch on it.
func mergeEven[T position](dst []T, r rule, a, b []T) []T {
	keeps := r.table()
	i, j, n := 0, 0, 0
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		inA, inB := one(x <= y), one(y <= x)
		dst[n] = min(x, y)
		n += keeps >> ((inA + 2*inB) & 3) & 1
		i += inA
		j += inB
	}
	if r.left {
		n += copy(dst[n:], a[i:])
	}
	if r.right {
		n += copy(dst[n:], b[j:])
	}
	return dst[:n]
}

// mergeFew merges a few positions with many, which it searches and copies in bulk.
func mergeFew[T position](dst []T, r rule, few, many []T) []T {
	for _, x := range few {
		below := rank(many, x)
		if r.right {
			dst = append(dst, many[:below]...)
		}
		common := below < len(many) && many[below] == x
		if (common && r.both) || (!common && r.left) {
			dst = append(dst, x)
		}
		many = many[below+one(common):]
	}
	if r.right {
		dst = append(dst, many...)
	}
	return dst
}
