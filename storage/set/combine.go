package set

import (
	"cmp"
	"slices"
)

// Op is a way to combine sets. The numbers are part of the journal's format.
type Op uint8

// The ways to combine sets.
const (
	Intersection Op = iota
	Union
	Difference // the members of the first set that are in no other
)

// few is how many inputs are combined without allocating for their list.
const few = 4

// Combine returns the result of op on one or more sets, which have the same
// seed. The result is nil or new, and may share pieces with an input.
func Combine(op Op, sets []*Set) *Set {
	var result builder
	switch op {
	case Union:
		return union(appendOccupied(make([]*Set, 0, few), sets))
	case Intersection:
		intersect(sets, func(it item) bool { result.add(it); return true })
	case Difference:
		subtract(sets[0], sets[1:], &result)
	}
	return result.finish(sets[0])
}

// CountCommon returns the size of the intersection, or limit if that is lower and not 0.
func CountCommon(sets []*Set, limit int) (count int) {
	intersect(sets, func(item) bool { count++; return count != limit })
	return count
}

func appendOccupied(dst, sets []*Set) []*Set {
	for _, s := range sets {
		if s.Len() > 0 {
			dst = append(dst, s)
		}
	}
	return dst
}

func appendWalkers(dst []walker, sets []*Set) []walker {
	for _, s := range sets {
		dst = append(dst, walker{set: s})
	}
	return dst
}

// anyAnswers reports whether some walker's answer to has is the given one.
func anyAnswers(walkers []walker, it item, answer bool) bool {
	for i := range walkers {
		if walkers[i].has(it) == answer {
			return true
		}
	}
	return false
}

func intersect(sets []*Set, yield func(item) bool) {
	walkers := appendWalkers(make([]walker, 0, few), sets)
	slices.SortFunc(walkers, func(a, b walker) int { return cmp.Compare(a.set.Len(), b.set.Len()) })
	smallest := &walkers[0]
	if smallest.set.Len() == 0 {
		return
	}
	for it, ok := smallest.next(); ok; it, ok = smallest.next() {
		if !anyAnswers(walkers[1:], it, false) && !yield(it) {
			return
		}
	}
}

func subtract(from *Set, others []*Set, result *builder) {
	if from.Len() == 0 {
		return
	}
	others = appendOccupied(make([]*Set, 0, few), others)
	total := 0
	for _, s := range others {
		total += s.count
	}
	// Asking each of many small sets about every member would take quadratic time.
	if len(others) > few && total/len(others) < from.count/few {
		others = []*Set{union(others)}
	}
	w, walkers := walker{set: from}, appendWalkers(make([]walker, 0, few), others)
	for it, ok := w.next(); ok; it, ok = w.next() {
		if !anyAnswers(walkers, it, true) {
			result.add(it)
		}
	}
}

// union merges sets, none of them empty, in pairs.
func union(sets []*Set) *Set {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0].Clone()
	}
	half := func(sets []*Set) walker {
		if len(sets) == 1 {
			return walker{set: sets[0]}
		}
		return walker{set: union(sets)}
	}
	left, right := half(sets[:len(sets)/2]), half(sets[len(sets)/2:])
	var result builder
	a, moreA := left.next()
	b, moreB := right.next()
	for moreA || moreB {
		if !moreA || moreB && b.compare(a) < 0 {
			result.add(b)
			b, moreB = right.next()
			continue
		}
		if moreB && b.compare(a) == 0 {
			b, moreB = right.next()
		}
		result.add(a)
		a, moreA = left.next()
	}
	return result.finish(sets[0])
}
