package bitmap

import "math"

// Op is an operation of BITOP. The numbers never change.
type Op uint8

// The operations, by the bits that they set in the result.
const (
	And   Op = 1 + iota // those set in all inputs
	Or                  // those set in any input
	Xor                 // those set in an odd number of inputs
	Not                 // those clear in the only input
	Diff                // those set in the first input and in no other
	Diff1               // those clear in the first input and set in another
	AndOr               // those set in the first input and in another
	One                 // those set in exactly one input
)

// rule is an operation on two sets, as the parts of them that it keeps.
type rule struct{ left, both, right bool }

// table returns r as bits: bit 1 for the left set alone, 2 for the right, 3 for both.
func (r rule) table() int { return one(r.left)<<1 | one(r.right)<<2 | one(r.both)<<3 }

// count returns the size of r over sets of a and b members, which have some in common.
func (r rule) count(a, b, common int) uint64 {
	n := 0
	if r.left {
		n += a - common
	}
	if r.both {
		n += common
	}
	if r.right {
		n += b - common
	}
	return uint64(n)
}

// masks returns r as the terms of a&left ^ b&(right ^ a&cross), for words a and b.
func (r rule) masks() (left, right, cross uint64) {
	left, right = allOrNone(r.left), allOrNone(r.right)
	return left, right, left ^ right ^ allOrNone(r.both)
}

func allOrNone(all bool) uint64 {
	if all {
		return math.MaxUint64
	}
	return 0
}

// rule returns what op does to two inputs.
func (op Op) rule() rule {
	switch op {
	case And, AndOr:
		return rule{both: true}
	case Or:
		return rule{left: true, both: true, right: true}
	case Diff:
		return rule{left: true}
	case Diff1:
		return rule{right: true}
	default:
		return rule{left: true, right: true}
	}
}

// setsFirstApart reports whether op is its rule applied to the first input and
// the union of the others.
func (op Op) setsFirstApart() bool { return op == Diff || op == Diff1 || op == AndOr }

// within returns the operation that does op's work in a stretch where only some
// inputs have bits, given those alone. It returns false if the result has none.
func (op Op) within(present, inputs int, firstPresent bool) (Op, bool) {
	switch {
	case op == And:
		return op, present == inputs
	case !op.setsFirstApart():
		return op, true
	case !firstPresent:
		return Or, op.rule().right
	}
	return op, present > 1 || op.rule().left
}

// reduceBytes sets dst to op over n inputs. It uses repeats, which is as long as
// dst, for scratch.
func reduceBytes(op Op, dst, repeats []byte, n int, input func(i int) []byte) {
	if op == One {
		clear(repeats)
	}
	start := 0
	if op.setsFirstApart() {
		start = 1
	}
	if n <= start {
		clear(dst)
	}
	for i := start; i < n; i++ {
		switch src := input(i); {
		case i == start:
			dense(src).read(dst, 0)
		case op == And:
			andBytes(dst, src)
		case op == Xor:
			xorBytes(dst, src)
		case op == One:
			tallyBytes(dst, repeats, src)
		default:
			orBytes(dst, src)
		}
	}
	switch op {
	case One:
		andNotBytes(dst, repeats)
	case Diff1:
		andNotBytes(dst, input(0))
	case AndOr:
		andBytes(dst, input(0))
	case Diff:
		invertBytes(dst)
		andBytes(dst, input(0))
	case Not:
		invertBytes(dst)
	case And, Or, Xor:
	}
}
