package bitmap

import "github.com/bitroll/bitroll/internal/piece"

// pieced is a long value: a directory of its pieces, none of them empty.
type pieced struct {
	length  uint64 // in bytes
	count   uint64
	entries []entry // ascending and disjoint

	// The bytes of the pieces changed since the last Freeze, which are those whose
	// entries bear the current epoch. Readers never look at these.
	unsaved int
	cells   int32 // about how many of the other pieces have a cell each; Freeze counts them
	patches int32 // about how many entries have one; Freeze counts them
	epoch   uint16
}

// entry is what is known of a piece without loading it.
type entry struct {
	first, last uint64 // the extent: from the start of a chunk to the end of one
	cell        *cell
	count       uint32
	epoch       uint16
	patched     bool // its cell is, or once was, behind a patch
	listed      bool // the piece is a list; the other forms span one chunk
}

// firstEpoch is that of a new directory. No directory has epoch zero.
const firstEpoch = 1

// appendShared adds e to a new directory, and returns the bytes that this holds:
// the other directory may let go of the cell, and of an unsaved piece, first.
func appendShared(entries []entry, e entry) (_ []entry, held int) {
	e.cell.Share()
	e.epoch = 0
	if n := len(entries); n == 0 || entries[n-1].cell != e.cell {
		if held = e.cell.Unsaved(); held > 0 {
			e.epoch = firstEpoch
		}
		held = max(held, piece.CellSize)
	}
	return append(entries, e), held
}

func (e *entry) full() bool { return e.count == chunkBits }

// search returns the index of the first entry that ends at or after offset.
func search(entries []entry, offset uint64) int {
	if len(entries) == 0 {
		return 0
	}
	// In a dense bitmap each chunk has an entry.
	if guess := (offset - entries[0].first) / chunkBits; guess < uint64(len(entries)) {
		if e := &entries[guess]; e.first <= offset && offset <= e.last {
			return int(guess)
		}
	}
	low, high := 0, len(entries)
	for low < high {
		if middle := (low + high) / 2; entries[middle].last < offset {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// locate returns the index of the entry whose extent holds offset, or else the
// index at which such an entry belongs.
func (p *pieced) locate(offset uint64) (i int, covered bool) {
	i = search(p.entries, offset)
	return i, i < len(p.entries) && p.entries[i].first <= offset
}

// overlapping returns the entries that reach into the offsets from first to last.
func (p *pieced) overlapping(first, last uint64) []entry {
	if first > last {
		return nil
	}
	end, covered := p.locate(last)
	return p.entries[search(p.entries, first) : end+one(covered)]
}

func (p *pieced) bit(offset uint64) bool {
	i, covered := p.locate(offset)
	if !covered || p.entries[i].full() {
		return covered
	}
	c := p.entries[i].cell
	if c.Cold() {
		return peekBit(c, offset)
	}
	return c.Get().bit(offset)
}

func (p *pieced) countRange(first, last uint64) uint64 { return p.countUntil(first, last, p.count) }

// countUntil is countRange, but may stop once it has reached limit.
func (p *pieced) countUntil(first, last, limit uint64) uint64 {
	if first == 0 && last >= p.length*8-1 {
		return p.count
	}
	var count uint64
	for _, e := range p.overlapping(first, last) {
		if count >= limit {
			break
		}
		if first <= e.first && e.last <= last {
			count += uint64(e.count)
		} else {
			count += e.cell.Get().countRange(max(first, e.first), min(last, e.last))
		}
	}
	return count
}

// next returns the first offset at or after from that holds bit. It may give up
// past last, with any result above last.
func (p *pieced) next(bit bool, from, last uint64) uint64 {
	for _, e := range p.overlapping(from, last) {
		if !bit && from < e.first {
			return from
		}
		if bit || !e.full() {
			if at := e.cell.Get().next(bit, max(from, e.first)); at <= e.last {
				return at
			}
		}
		from = e.last + 1
	}
	if bit {
		return nowhere
	}
	return from
}

func (p *pieced) ones(first, last uint64, yield func(uint64) bool) {
	for _, e := range p.overlapping(first, last) {
		c, end := e.cell.Get(), min(last, e.last)
		for at := max(first, e.first); at <= end; at++ {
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
	for _, e := range p.overlapping(start*8, end*8-1) {
		from, to := max(start, e.first/8), min(end, e.last/8+1)
		clear(dst[done-start : from-start])
		e.cell.Get().read(dst[from-start:to-start], from)
		done = to
	}
	clear(dst[done-start:])
}
