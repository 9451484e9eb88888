package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// array is sorted offsets in a chunk, as a Roaring array
// container lays them out: two bytes each, little-endian.
type array []byte

// arrayMerger is the memory for merging two arrays, with margins for vector code.
type arrayMerger struct {
	padded, sorted [2*2*maxArray + 64]byte
}

// packArray returns the sorted values as an array in room.
func packArray(room *block, values []uint32) array {
	a := room[:2*len(values)]
	out := a
	for ; len(values) >= 4; values, out = values[4:], out[8:] {
		binary.LittleEndian.PutUint64(out,
			uint64(values[0]|values[1]<<16)|uint64(values[2]|values[3]<<16)<<32)
	}
	for i, value := range values {
		binary.LittleEndian.PutUint16(out[2*i:], uint16(value))
	}
	return a
}

func (a array) count() int { return len(a) / 2 }

func (a array) at(i int) uint16 { return binary.LittleEndian.Uint16(a[2*i:]) }

// values writes the offsets to dst, which must have room, and returns them.
func (a array) values(dst []uint32) []uint32 {
	dst = dst[:a.count()]
	for i := range dst {
		dst[i] = uint32(a.at(i))
	}
	return dst
}

// mark sets the array's bits in dst.
func (a array) mark(dst *block) {
	a = a[vectorMark(dst, a):]
	for i := range a.count() {
		dst.set(a.at(i))
	}
}

// hasRunsAtLeast reports whether a is sure to have that many runs. It looks at
// four gaps at a time, and may miss the last three.
func (a array) hasRunsAtLeast(limit int) bool {
	const ones, tops = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
	runs := 1
	for ; len(a) >= 10 && runs < limit; a = a[8:] {
		gaps := binary.LittleEndian.Uint64(a[2:]) - binary.LittleEndian.Uint64(a) - ones
		runs += bits.OnesCount64((gaps | (gaps | tops - ones)) & tops) // those that are not zero
	}
	return runs >= limit
}

// ascending reports whether each offset is above the one before.
func (a array) ascending() bool {
	for previous := -1; len(a) >= 2; a = a[2:] {
		value := int(binary.LittleEndian.Uint16(a))
		if value <= previous {
			return false
		}
		previous = value
	}
	return true
}
