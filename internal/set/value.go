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

// A piece is its count, the hashes in 4 bytes each, then each member after its
// length. A patch is the items that were added, each a hash and then such a member.
const hashSize = 4

var errBadPiece = errors.New("set: malformed piece")

// Clone returns an independent copy. The two share their pieces until either
// changes one. Clone counts as a read.
func (s *Set) Clone() *Set {
	if s.count == 0 {
		return &Set{seed: s.seed, keyed: s.keyed}
	}
	s.expand()
	return &Set{pieces: s.pieces.Clone(), seed: s.seed, count: s.count, size: s.size, keyed: s.keyed}
}

// Copy implements [piece.Value].
func (s *Set) Copy() piece.Value { return s.Clone() }

// Count implements [piece.Value].
func (s *Set) Count() uint64 { return uint64(s.count) }

// Footprint implements [piece.Value].
func (s *Set) Footprint() int { return int(unsafe.Sizeof(*s)) + cap(s.packed) + s.pieces.Footprint() }

// Held implements [piece.Value].
func (s *Set) Held() int { return int(unsafe.Sizeof(*s)) + cap(s.packed) + s.pieces.Held() }

// Freeze implements [piece.Value], for a set that is not empty. The manifest is the
// seed and the size as varints, then the tree.
func (s *Set) Freeze(m *piece.Manifest) {
	s.expand()
	m.Fields = wire.AppendNumbers(m.Fields, s.seed, uint64(s.size))
	s.pieces.Freeze(m)
}

// Thaw implements [piece.Value].
func (s *Set) Thaw(r *piece.ManifestReader) {
	s.seed, s.size = r.Uvarint(), int(r.Number(math.MaxInt))
	s.pieces.Thaw(r)
	if s.count = int(s.pieces.Count()); s.count <= 0 {
		r.Fail()
	}
}

// Verify implements [piece.Value].
func (s *Set) Verify() error {
	if s == nil || s.count == 0 {
		return nil
	}
	s.expand()
	var size int
	var end uint64
	err := s.pieces.Verify(func(e *entry) error {
		b := e.Cell.Get()
		if len(b.slots) != int(e.Count) || b.size != int(e.Extra) || e.First < end || e.Last > math.MaxUint32 {
			return errBadPiece
		}
		for at := range b.slots {
			it := b.item(at)
			inRange := e.First <= uint64(it.hash) && uint64(it.hash) <= e.Last
			if !inRange || s.itemOf(it.member).hash != it.hash || at > 0 && b.item(at-1).compare(it) >= 0 {
				return errBadPiece
			}
		}
		size, end = size+b.size, e.Last+1
		return nil
	})
	if err == nil && size != s.size {
		return errBadPiece
	}
	return err
}

func (a item) encode(dst []byte) []byte {
	return wire.AppendBytes(binary.LittleEndian.AppendUint32(dst, a.hash), a.member)
}

// Patch implements [piece.Content].
func (b *block) Patch(changes []byte) error {
	for r := wire.NewReader(changes); r.More(); {
		hash, member := r.Take(hashSize), r.Bytes()
		if r.Err() != nil {
			return errBadPiece
		}
		it := item{binary.LittleEndian.Uint32(hash), member}
		at, found := b.find(it, len(b.slots)/2)
		if found {
			return errBadPiece
		}
		b.insert(at, it)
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
