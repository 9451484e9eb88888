package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// dense is plain bytes in Redis's bit order, followed by as many zeros as anyone
// cares to read. It holds a short value, or one chunk.
type dense []byte

func (d dense) bit(offset uint64) bool {
	return offset/8 < uint64(len(d)) && d[offset/8]&(0x80>>(offset%8)) != 0
}

func (d dense) flip(offset uint64) { d[offset/8] ^= 0x80 >> (offset % 8) }

// grow pads d to at least n bytes. Its capacity never passes a chunk's.
func (d *dense) grow(n int) {
	old := len(*d)
	if n <= old {
		return
	}
	if n > cap(*d) {
		*d = withRoom(*d, min(max(n, old+old/4), chunkBytes))
	}
	*d = (*d)[:n]
	clear((*d)[old:])
}

// fill sets the bits from first to last.
func (d dense) fill(first, last uint32) {
	head, tail := byte(0xff)>>(first%8), byte(0xff)<<(7-last%8)
	if first/8 == last/8 {
		d[first/8] |= head & tail
		return
	}
	d[first/8] |= head
	d[last/8] |= tail
	whole := d[first/8+1 : last/8]
	for ; len(whole) >= 8; whole = whole[8:] {
		binary.NativeEndian.PutUint64(whole, ^uint64(0))
	}
	for i := range whole {
		whole[i] = 0xff
	}
}

func (d dense) countRange(first, last uint64) uint64 {
	size := uint64(len(d)) * 8
	if first >= size {
		return 0
	}
	last = min(last, size-1)
	outside := bits.OnesCount8(d[first/8]>>(8-first%8)) + bits.OnesCount8(d[last/8]<<(last%8+1))
	return uint64(countOnes(d[first/8:last/8+1]) - outside)
}

// word returns the 64 bits from byte i, the lowest offset in the highest bit.
func (d dense) word(i int) uint64 {
	if i+8 <= len(d) {
		return binary.BigEndian.Uint64(d[i:])
	}
	var word uint64
	for j, b := range d[i:] {
		word |= uint64(b) << (56 - 8*j)
	}
	return word
}

// next returns the first offset at or after from that holds bit, or nowhere.
func (d dense) next(bit bool, from uint64) uint64 {
	size := uint64(len(d)) * 8
	invert := allOrNone(!bit)
	wanted := ^uint64(0) >> (from % 8)
	for at := from &^ 7; at < size; at += 64 {
		if word := (d.word(int(at/8)) ^ invert) & wanted; word != 0 {
			return at + uint64(bits.LeadingZeros64(word))
		}
		wanted = ^uint64(0)
	}
	if bit {
		return nowhere
	}
	return max(from, size)
}

// read fills dst with the bytes from start.
func (d dense) read(dst []byte, start uint64) {
	n := copy(dst, d[min(start, uint64(len(d))):])
	clear(dst[n:])
}

// trimmed returns d without its trailing zeros.
func (d dense) trimmed() dense {
	for len(d) >= 8 && binary.NativeEndian.Uint64(d[len(d)-8:]) == 0 {
		d = d[:len(d)-8]
	}
	for len(d) > 0 && d[len(d)-1] == 0 {
		d = d[:len(d)-1]
	}
	return d
}

// values writes the set offsets to dst, which must have room, and returns them.
func (d dense) values(dst []uint32) []uint32 {
	n := 0
	for i := 0; i < len(d); i += 8 {
		word := d.word(i)
		n += bits.OnesCount64(word)
		for at := n - 1; word != 0; at, word = at-1, word&(word-1) {
			dst[at] = uint32(i*8 + 63 - bits.TrailingZeros64(word))
		}
	}
	return dst[:n]
}

// countRuns returns the number of runs of set bits, but stops counting at limit.
func (d dense) countRuns(limit int) int {
	runs, carry := 0, uint64(0)
	for ; len(d) >= 8 && runs < limit; d = d[8:] {
		word := binary.BigEndian.Uint64(d)
		runs += bits.OnesCount64(word &^ (word>>1 | carry))
		carry = word << 63
	}
	word := d.word(0)
	return runs + bits.OnesCount64(word&^(word>>1|carry))
}

// appendRuns appends the runs of set bits in the layout of a run container.
func (d dense) appendRuns(dst []byte) []byte {
	for first := d.next(true, 0); first != nowhere; {
		end := d.next(false, first)
		dst = appendRun(dst, uint32(first), uint32(end-1))
		first = d.next(true, end)
	}
	return dst
}
