package bitmap

import "github.com/bitroll/bitroll/internal/piece"

// pieced is a long value: a tree of its pieces, none of them empty.
type pieced struct {
	length uint64 // in bytes
	pieces tree
}

type (
	tree = piece.Tree[content, *content]
	// An entry's keys are its extent, from the start of a chunk to the end of one.
	// Extents never overlap. Its Extra is 1 for a list; other forms span one chunk.
	entry = piece.Entry[content, *content]
)

func listed(e *entry) bool { return e.Extra != 0 }

func full(e *entry) bool { return e.Count == chunkBits }

// locate returns the entry whose extent holds offset, and its position. If there is
// none, that is the position at which such an entry belongs.
func (p *pieced) locate(offset uint64) (i int, e *entry) {
	i, run := p.pieces.Seek(offset)
	if len(run) == 0 || run[0].First > offset {
		return i, nil
	}
	return i, &run[0]
}

func (p *pieced) bit(offset uint64) bool {
	_, e := p.locate(offset)
	return bitOf(e, offset)
}

// bitOf returns a bit, given what locate found for it.
func bitOf(e *entry, offset uint64) bool {
	switch {
	case e == nil || full(e):
		return e != nil
	case e.Cell.Cold():
		return peekBit(e.Cell, offset)
	}
	return e.Cell.Get().bit(offset)
}

// countRange loads only the pieces at the two ends.
func (p *pieced) countRange(first, last uint64) uint64 {
	if first == 0 && last >= p.length*8-1 {
		return p.pieces.Count()
	}
	i, low := p.pieces.Find(first)
	if low == nil || low.First > last {
		return 0
	}
	count := countWithin(low, first, last)
	if last <= low.Last {
		return count
	}
	j, high := p.locate(last)
	if high != nil {
		count += countWithin(high, first, last)
	}
	if j > i+1 {
		count += p.pieces.CountBefore(j) - p.pieces.CountBefore(i+1)
	}
	return count
}

func countWithin(e *entry, first, last uint64) uint64 {
	if first <= e.First && e.Last <= last {
		return uint64(e.Count)
	}
	return e.Cell.Get().countRange(max(first, e.First), min(last, e.Last))
}

// next returns the first offset at or after from that holds bit. It may give up
// past last, with any result above last.
func (p *pieced) next(bit bool, from, last uint64) uint64 {
	for e := range p.pieces.Within(from, last) {
		if !bit && from < e.First {
			return from
		}
		if bit || !full(e) {
			if at := e.Cell.Get().next(bit, max(from, e.First)); at <= e.Last {
				return at
			}
		}
		from = e.Last + 1
	}
	if bit {
		return nowhere
	}
	return from
}

func (p *pieced) ones(first, last uint64, yield func(uint64) bool) {
	for e := range p.pieces.Within(first, last) {
		c, end := e.Cell.Get(), min(last, e.Last)
		for at := max(first, e.First); at <= end; at++ {
			if at = c.next(true, at); at > end {
				break
			}
			if !yield(at) {
				return
			}
		}
	}
}

// read fills dst with the bytes from start.
func (p *pieced) read(dst []byte, start uint64) {
	if len(dst) == 0 {
		return
	}
	done, end := start, start+uint64(len(dst))
	for e := range p.pieces.Within(start*8, end*8-1) {
		from, to := max(start, e.First/8), min(end, e.Last/8+1)
		clear(dst[done-start : from-start])
		e.Cell.Get().read(dst[from-start:to-start], from)
		done = to
	}
	clear(dst[done-start:])
}
