package set

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// A head is the seed in 8 bytes, then three uvarints for each piece: the width
// of its range of hashes, its count and its size. A piece is its count, the
// hashes in 4 bytes each, then each member after its length.
const hashSize = 4

var (
	errBadHead  = errors.New("set: malformed head")
	errBadPiece = errors.New("set: malformed piece")
)

// Clone returns an independent copy. The two share their pieces until either
// changes one. Clone counts as a read.
func (s *Set) Clone() *Set {
	c := &Set{seed: s.seed, entries: make([]entry, 0, len(s.entries))}
	for i := range s.entries {
		e := &s.entries[i]
		c.adopt(entry{cell: e.cell.Share(), first: e.first, count: e.count, size: e.size})
	}
	return c
}

// adopt appends an entry whose piece is shared. The set holds a piece that has
// no ID, because no cache does, and it may outlive the piece's other holders.
func (s *Set) adopt(e entry) {
	if e.cell.ID() == 0 {
		e.held = uint32(e.cell.Size())
	}
	s.entries = append(s.entries, e)
	s.tally(&e, +1)
}

// Footprint implements [piece.Value].
func (s *Set) Footprint() int {
	size := s.directorySize()
	for i := range s.entries {
		size += s.entries[i].cell.Size()
	}
	return size
}

// Held implements [piece.Value].
func (s *Set) Held() int { return s.directorySize() + s.held }

func (s *Set) directorySize() int {
	return int(unsafe.Sizeof(*s)) + cap(s.entries)*int(unsafe.Sizeof(entry{})) + len(s.entries)*piece.CellSize
}

// Freeze implements [piece.Value].
func (s *Set) Freeze() (head []byte, pieces []piece.Piece) {
	head = binary.LittleEndian.AppendUint64(make([]byte, 0, 8+8*len(s.entries)), s.seed)
	pieces = make([]piece.Piece, len(s.entries))
	for i := range s.entries {
		e := &s.entries[i]
		head = binary.AppendUvarint(head, s.end(i)-uint64(e.first))
		head = binary.AppendUvarint(head, uint64(e.count))
		head = binary.AppendUvarint(head, uint64(e.size))
		pieces[i], e.held = e.cell.Share(), 0
	}
	if s.held = 0; len(pieces) == 1 && pieces[0].Embeddable() {
		s.held = pieces[0].Size()
		s.entries[0].held = uint32(s.held)
	}
	return head, pieces
}

// Thaw is the inverse of [Set.Freeze] for a set that is not empty, with refs
// locating the pieces. It loads none that has an ID, and does not keep head.
func Thaw(head []byte, refs []piece.Ref) (*Set, error) {
	r := wire.NewReader(head)
	s := &Set{seed: r.Uint64(), entries: make([]entry, 0, len(refs))}
	var first uint64
	for _, ref := range refs {
		width, count, size := r.Uvarint(), r.Uvarint(), r.Uvarint()
		if width == 0 || width > hashes-first || size > math.MaxUint32 || count == 0 || count > size/uint64(sizeOf(nil)) {
			return nil, errBadHead
		}
		s.adopt(entry{cell: piece.Stored[block](ref), first: uint32(first), count: uint32(count), size: uint32(size)})
		first += width
	}
	if first != hashes || r.More() {
		return nil, errBadHead
	}
	return s, nil
}

// Verify implements [piece.Value].
func (s *Set) Verify() error {
	if s == nil {
		return nil
	}
	for i := range s.entries {
		e := &s.entries[i]
		b := e.cell.Get()
		if len(b.slots) != int(e.count) || b.size != int(e.size) || b.hash(0) < e.first || uint64(b.hash(len(b.slots)-1)) >= s.end(i) {
			return errBadPiece
		}
		for at := range b.slots {
			if s.itemOf(b.member(at)).hash != b.hash(at) {
				return errBadPiece
			}
		}
	}
	return nil
}

// Encode implements [piece.Content].
func (b *block) Encode(dst []byte) []byte {
	dst = binary.AppendUvarint(slices.Grow(dst, b.size), uint64(len(b.slots)))
	for _, slot := range b.slots {
		dst = binary.LittleEndian.AppendUint32(dst, slot.hash)
	}
	for at := range b.slots {
		dst = wire.AppendBytes(dst, b.member(at))
	}
	return dst
}

// Decode implements [piece.Content].
func (b *block) Decode(data []byte) error {
	r := wire.NewReader(data)
	count := r.Count()
	packed := r.Take(uint64(count) * hashSize)
	if count == 0 || r.Err() != nil {
		return errBadPiece
	}
	b.slots, b.data = make([]slot, count), slices.Clone(r.Rest())
	var previous item
	for at := range b.slots {
		offset := len(b.data) - len(r.Rest())
		it := item{binary.LittleEndian.Uint32(packed[at*hashSize:]), r.Bytes()}
		if r.Err() != nil || at > 0 && previous.compare(it) >= 0 {
			return errBadPiece
		}
		b.slots[at], previous = slot{it.hash, uint32(offset)}, it
		b.size += sizeOf(it.member)
	}
	if r.More() {
		return errBadPiece
	}
	return nil
}
