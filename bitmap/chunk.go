package bitmap

import (
	"math"
	"slices"
)

// A chunk is an aligned stretch of 2^16 bits, the reach of one Roaring container.
const (
	chunkBits  = 1 << 16
	chunkBytes = chunkBits / 8
	chunkMask  = chunkBits - 1
)

// nowhere is the result of a search that finds no set bit. It is above every offset.
const nowhere = math.MaxUint64

// block is room for one chunk as plain bytes.
type block [chunkBytes]byte

// set sets one bit. The table is quicker than a shift by a variable.
func (b *block) set(at uint16) { b[at/8] |= "\x80\x40\x20\x10\x08\x04\x02\x01"[at%8] }

func chunkStart(offset uint64) uint64 { return offset &^ chunkMask }
func chunkEnd(offset uint64) uint64   { return offset | chunkMask }

// position is an offset in a bitmap (64 bits) or in a chunk (32, as in roaring).
type position interface{ uint32 | uint64 }

// rank returns how many of the sorted positions are below limit.
func rank[T position](sorted []T, limit T) int {
	// The halving has no branch to mispredict, unlike slices.BinarySearch.
	low, n := 0, len(sorted)
	for ; n > 1; n -= n / 2 {
		low += n / 2 & -one(sorted[low+n/2-1] < limit)
	}
	return low + one(n == 1 && sorted[low] < limit)
}

// one returns 1 for true and 0 for false. It compiles to no branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// withRoom returns a copy of s with a capacity of n, rounded up only as far as
// the allocator does anyway, so that cap tells the heap in use.
func withRoom[S ~[]E, E byte | uint64](s S, n int) S {
	return append(slices.Grow(S(nil), n), s...)
}
