//go:build !purego

package bitmap

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

// The assembly forms of the hottest loops. Each says how much of its job it did, and
// leaves the rest to portable code. The build tag purego turns them off.

const (
	lineBytes  = 64 // what the loops over plain bytes take at a time
	groupBytes = 16 // and those over arrays
)

// vectorCountCommon is countCommon for the first done bytes.
func vectorCountCommon(p, q []byte) (count, done int) {
	done = min(len(p), len(q)) &^ (lineBytes - 1)
	if done == 0 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return countCommonAVX2(&p[0], &q[0], done), done
}

// vectorApply is applyBytes for the first done bytes.
func vectorApply(r rule, dst, a, b []byte) (done int) {
	done = min(len(dst), len(a), len(b)) &^ (lineBytes - 1)
	if done == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	left, right, cross := r.masks()
	applyAVX2(&dst[0], &a[0], &b[0], done, left, right, cross)
	return done
}

// vectorOrFour is orFour for the first done bytes.
func vectorOrFour(dst, a, b, c, d []byte) (done int) {
	done = min(len(dst), len(a), len(b), len(c), len(d)) &^ (lineBytes - 1)
	if done == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	orFourAVX2(&dst[0], &a[0], &b[0], &c[0], &d[0], done)
	return done
}

// vectorMark is [array.mark] for the first done bytes. It needs no AVX2, only
// half the instructions that the compiler spends.
func vectorMark(dst *block, a array) (done int) {
	if done = len(a) &^ (groupBytes - 1); done > 0 {
		markGroups(dst, &a[0], done)
	}
	return done
}

// vectorMerge returns r over two arrays, neither of them empty, in m's memory.
// It sorts all their values together, then tells the singles from the pairs, so
// it cannot serve a rule that treats left and right differently.
func vectorMerge(m *arrayMerger, r rule, a, b array) (result array, done bool) {
	if r.left != r.right || !cpu.X86.HasAVX2 {
		return nil, false
	}
	const highest = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
	padded := append(append(append(append(m.padded[:0], a...), highest...), b...), highest...)
	n := len(a) + len(b)
	sorted := m.sorted[groupBytes:]
	interleaveAVX2(&sorted[0], &padded[0], len(a), &padded[len(a)+groupBytes], len(b))

	// Neither end may pair with what lies beyond it. The last group is filled with
	// copies of one value, so each is kept exactly if pairs are.
	binary.LittleEndian.PutUint16(m.sorted[groupBytes-2:], ^array(sorted).at(0))
	filler := ^array(sorted).at(n/2 - 1)
	for i := n; i <= n+groupBytes; i += 2 {
		binary.LittleEndian.PutUint16(sorted[i:], filler)
	}
	kept := selectAVX2(&padded[0], &sorted[0], n, allOrNone(r.left), allOrNone(r.both), keepShuffles)
	if r.both {
		kept -= -n & (groupBytes - 1) // the filler
	}
	return padded[:kept], true
}

// keepShuffles holds, for each choice among eight values, the shuffle that moves
// the chosen ones to the front. It never changes.
var keepShuffles = func() *[256][groupBytes]byte {
	var shuffles [256][groupBytes]byte
	for choice := range shuffles {
		shuffle := shuffles[choice][:0]
		for i := range byte(8) {
			if choice>>i&1 == 1 {
				shuffle = append(shuffle, 2*i, 2*i+1)
			}
		}
	}
	return &shuffles
}()

//go:noescape
func countCommonAVX2(p, q *byte, n int) int

//go:noescape
func applyAVX2(dst, a, b *byte, n int, left, right, cross uint64)

//go:noescape
func orFourAVX2(dst, a, b, c, d *byte, n int)

//go:noescape
func markGroups(dst *block, a *byte, n int)

// interleaveAVX2 writes the values of a and b to dst in order, in whole groups.
// A group of the highest value must follow each input.
//
//go:noescape
func interleaveAVX2(dst, a *byte, aLen int, b *byte, bLen int)

// selectAVX2 copies the values that src has once, or one of those it has twice,
// or both, and returns their bytes. It works in whole groups, and reads one value
// beyond each end.
//
//go:noescape
func selectAVX2(dst, src *byte, n int, singles, pairs uint64, shuffles *[256][16]byte) int
