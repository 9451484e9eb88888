package bitmap

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/bitroll/bitroll/internal/piece"
)

// The first byte of a head. A short value's bytes follow it. For a long value
// uvarints follow: its length, then for each piece the chunks since the last
// piece, its count, and the chunks it spans if it is a list or else zero.
// Last come the patches: the piece's index, the number of flips, and the flips.
const (
	headShort = 1 + iota
	headLong
)

var errBadHead = errors.New("bitmap: malformed head")

// Freeze implements [piece.Value]. The same piece may occur more than once.
func (b *Bitmap) Freeze() (head []byte, pieces []piece.Piece) {
	p := b.long
	if p == nil {
		return slices.Concat([]byte{headShort}, b.short), nil
	}
	head = binary.AppendUvarint(append(make([]byte, 0, 10+5*len(p.entries)), headLong), p.length)
	pieces = make([]piece.Piece, len(p.entries))
	var end uint64
	for i, e := range p.entries {
		head = binary.AppendUvarint(head, (e.first-end)/chunkBits)
		head = binary.AppendUvarint(head, uint64(e.count))
		end = e.last + 1
		head = binary.AppendUvarint(head, (end-e.first)/chunkBits*uint64(one(e.listed)))
		pieces[i] = e.cell.Share()
	}
	p.patches = 0
	for i := range p.entries {
		if !p.entries[i].patched {
			continue
		}
		if _, flips := unpatched(p.entries[i].cell); len(flips) > 0 {
			p.patches++
			head = binary.AppendUvarint(binary.AppendUvarint(head, uint64(i)), uint64(len(flips)))
			for _, at := range flips {
				head = binary.AppendUvarint(head, uint64(at))
			}
		}
	}
	if !p.countSaved() {
		p.epoch = max(p.epoch+1, firstEpoch)
	}
	return head, pieces
}

// countSaved counts what a directory holds once its pieces are saved. An embedded
// piece goes on counting as a changed one.
func (p *pieced) countSaved() (embedded bool) {
	p.unsaved, p.cells = 0, 0
	if len(p.entries) == 1 && p.entries[0].cell.Embeddable() {
		p.unsaved = p.entries[0].cell.Unsaved()
		return true
	}
	for i := range p.entries {
		if i == 0 || p.entries[i].cell != p.entries[i-1].cell {
			p.cells++
		}
	}
	return false
}

// Thaw is the inverse of [Bitmap.Freeze], with refs locating the pieces. It loads
// none of them, and does not keep head.
func Thaw(head []byte, refs []piece.Ref) (Bitmap, error) {
	switch {
	case len(head) == 0:
	case head[0] == headShort && len(head) <= 1+MaxShort && len(refs) == 0:
		return FromBytes(head[1:]), nil
	case head[0] == headLong:
		if p, ok := thawPieced(head[1:], refs); ok {
			return Bitmap{long: p}, nil
		}
	}
	return Bitmap{}, errBadHead
}

func thawPieced(head []byte, refs []piece.Ref) (*pieced, bool) {
	ok := true
	number := func(lowest, highest uint64) uint64 {
		value, n := binary.Uvarint(head)
		ok = ok && n > 0 && lowest <= value && value <= highest
		head = head[max(n, 0):]
		return value
	}
	p := &pieced{length: number(MaxShort+1, MaxOffset/8+1), entries: make([]entry, len(refs)), epoch: firstEpoch}
	chunks, end := (p.length+chunkBytes-1)/chunkBytes, uint64(0)
	for i, ref := range refs {
		start := end + number(0, chunks)
		count, span := number(1, chunkBits), number(0, chunks)
		end = start + max(span, 1)
		if !ok || end > chunks || (span > 0 && count > maxList) {
			return nil, false
		}
		p.entries[i] = entry{
			first: start * chunkBits, last: end*chunkBits - 1,
			count: uint32(count), listed: span > 0,
		}
		if i > 0 && ref.ID != 0 && ref.ID == refs[i-1].ID { // Full chunks in a row share a piece.
			p.entries[i].cell = p.entries[i-1].cell
		} else {
			p.entries[i].cell = piece.Stored[content](ref)
		}
		p.count += count
	}
	for ok && len(head) > 0 {
		i, flips := number(0, uint64(len(refs))), make([]uint16, min(number(1, maxFlips), maxFlips))
		for k := range flips {
			flips[k] = uint16(number(0, chunkMask))
		}
		if ok = ok && i < uint64(len(refs)) && refs[i].ID != 0 && !p.entries[i].listed; ok {
			p.entries[i].cell, p.entries[i].patched = patched(refs[i], flips), true
			p.patches++
		}
	}
	if p.countSaved() {
		p.entries[0].epoch = p.epoch
	}
	return p, ok
}

// Verify implements [piece.Value].
func (b *Bitmap) Verify() error {
	if b.long == nil {
		return nil
	}
	for _, e := range b.long.entries {
		c := e.cell.Get()
		listed := c.dense == nil && c.sparse == nil
		within := c.countRange(e.first, min(e.last, b.long.length*8-1))
		if listed != e.listed || within != uint64(e.count) || listed && len(c.list) != int(e.count) || c.countRange(e.first, e.last) != within {
			return errBadPiece
		}
	}
	return nil
}
