package bitmap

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

// masks returns r as the terms of a&left ^ b&(right ^ a&cross), for words a and b.
func (r rule) masks() (left, right, cross uint64) {
	left, right = allOrNone(r.left), allOrNone(r.right)
	return left, right, left ^ right ^ allOrNone(r.both)
}

func allOrNone(all bool) uint64 { return -uint64(one(all)) }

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

// foldBytes sets dst to op over n inputs. It uses repeats, which is as long as
// dst, for scratch.
func foldBytes(op Op, dst, repeats []byte, n int, input func(i int) []byte) {
	if op == One {
		clear(repeats)
	}
	apart := one(op.setsFirstApart())
	if n <= apart {
		clear(dst)
	}
	for i := apart; i < n; i++ {
		switch src := input(i); {
		case i == apart:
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
