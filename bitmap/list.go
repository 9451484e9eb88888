package bitmap

import (
	"encoding/binary"
	"slices"
)

const (
	// maxList is the most offsets in one list.
	maxList = 1024
	// crowd is the number of bits from which a chunk gets a piece of its own.
	crowd = 64
)

// list is the sorted offsets of a stretch of chunks with less than a crowd each.
type list []uint64

// within returns the part of l from first to last.
func (l list) within(first, last uint64) list {
	l = l[rank(l, first):]
	return l[:rank(l, last+1)]
}

func (l list) bit(offset uint64) bool {
	i := rank(l, offset)
	return i < len(l) && l[i] == offset
}

// next returns the first offset at or after from that holds bit, or nowhere.
func (l list) next(bit bool, from uint64) uint64 {
	l = l[rank(l, from):]
	if !bit {
		for ; len(l) > 0 && l[0] == from; l = l[1:] {
			from++
		}
		return from
	}
	if len(l) == 0 {
		return nowhere
	}
	return l[0]
}

// read fills dst with the bytes from start.
func (l list) read(dst []byte, start uint64) {
	clear(dst)
	for _, offset := range l.within(start*8, (start+uint64(len(dst)))*8-1) {
		dense(dst).flip(offset - start*8)
	}
}

// flip adds or removes offset, and reports whether l has outgrown its form or
// wastes most of its room.
func (l *list) flip(offset uint64) (unfit bool) {
	i, n := rank(*l, offset), len(*l)
	if i < n && (*l)[i] == offset {
		*l = slices.Delete(*l, i, i+1)
		return 2*n+crowd < cap(*l)
	}
	if n == cap(*l) {
		*l = withRoom(*l, n+n/8+1) // append would double the cost of an id
	}
	*l = slices.Insert(*l, i, offset)
	near := (*l)[max(0, i-crowd):min(n+1, i+crowd)]
	return n >= maxList || len(near.within(chunkStart(offset), chunkEnd(offset))) >= crowd
}

func (l list) encode(dst []byte) []byte {
	dst = slices.Grow(dst, 8*len(l))
	for _, offset := range l {
		dst = binary.LittleEndian.AppendUint64(dst, offset)
	}
	return dst
}

func decodeList(data []byte) (list, bool) {
	n := len(data) / 8
	if n == 0 || n > maxList || len(data)%8 != 0 {
		return nil, false
	}
	l := withRoom(list(nil), n)[:n]
	lowest := uint64(0)
	for i := range l {
		offset := binary.LittleEndian.Uint64(data[8*i:])
		if offset < lowest || offset > MaxOffset {
			return nil, false
		}
		l[i], lowest = offset, offset+1
	}
	return l, true
}
