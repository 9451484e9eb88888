package set

import (
	"cmp"
	"slices"

	"github.com/bitroll/bitroll/internal/piece"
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
// seed. The result is nil or new, and may share pieces with an input. What
// does not fit in memory goes to spill, unless that is nil.
func Combine(op Op, sets []*Set, spill piece.Scratch) *Set {
	occupied := appendOccupied(make([]*Set, 0, few), sets)
	switch {
	case len(occupied) == 0:
		return nil
	case len(sets) == 1, len(occupied) == 1 && op == Union:
		return occupied[0].Clone()
	}
	result := builder{spill: spill}
	combine(op, sets, spill, result.add)
	return result.finish(occupied[0].seed)
}

// EachCombined visits the members that [Combine] would return, without copying them.
func EachCombined(op Op, sets []*Set, visit func(member []byte)) {
	combine(op, sets, nil, func(it item) { visit(it.member) })
}

func combine(op Op, sets []*Set, spill piece.Scratch, yield func(item)) {
	switch op {
	case Intersection:
		intersect(sets, func(it item) bool { yield(it); return true })
	case Union:
		unite(sets, spill, yield)
	case Difference:
		subtract(sets[0], sets[1:], spill, yield)
	}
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
	for it, ok := smallest.next(); ok; it, ok = smallest.next() {
		if !anyAnswers(walkers[1:], it, false) && !yield(it) {
			return
		}
	}
}

func subtract(from *Set, others []*Set, spill piece.Scratch, yield func(item)) {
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
		others = []*Set{Combine(Union, others, spill)}
	}
	w, walkers := walker{set: from}, appendWalkers(make([]walker, 0, few), others)
	for it, ok := w.next(); ok; it, ok = w.next() {
		if !anyAnswers(walkers, it, true) {
			yield(it)
		}
	}
}

// unite merges the union of one half of the sets with that of the other.
func unite(sets []*Set, spill piece.Scratch, yield func(item)) {
	left, right := walkUnion(sets[:len(sets)/2], spill), walkUnion(sets[len(sets)/2:], spill)
	a, moreA := left.next()
	b, moreB := right.next()
	for moreA || moreB {
		if !moreA || moreB && b.compare(a) < 0 {
			yield(b)
			b, moreB = right.next()
			continue
		}
		if moreB && b.compare(a) == 0 {
			b, moreB = right.next()
		}
		yield(a)
		a, moreA = left.next()
	}
}

func walkUnion(sets []*Set, spill piece.Scratch) walker {
	if len(sets) == 1 {
		return walker{set: sets[0]}
	}
	return walker{set: Combine(Union, sets, spill)}
}
