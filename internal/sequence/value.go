package sequence

import (
	"bytes"
	"errors"
	"math"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// Form describes the items of a sequence.
type Form struct {
	// Sorted items ascend by their bytes, and none repeats.
	Sorted bool
	// Pack appends an item in few bytes. Unpack reads that back, and appends the item.
	Pack   func(dst, item []byte) []byte
	Unpack func(dst, packed []byte) (items, rest []byte, err error)
}

// Texts is the form of items about which nothing is known.
var Texts = &Form{Pack: wire.AppendCompact, Unpack: func(dst, packed []byte) (items, rest []byte, err error) {
	r := wire.NewReader(packed)
	items = r.Expand(dst)
	return items, r.Rest(), r.Err()
}}

// MaxInRecord is the most items that are worth unpacking for every command.
const MaxInRecord = 32

var errBadPacking = errors.New("sequence: malformed packed value")

// Clone returns an independent copy. The two share their pieces until either changes
// one. Clone counts as a read.
func (s *Sequence) Clone() *Sequence { return &Sequence{s.pieces.Clone(), s.form, s.size} }

// Copy implements [piece.Value].
func (s *Sequence) Copy() piece.Value { return s.Clone() }

// Count implements [piece.Value].
func (s *Sequence) Count() uint64 { return s.pieces.Count() }

// Footprint implements [piece.Value].
func (s *Sequence) Footprint() int { return int(unsafe.Sizeof(*s)) + s.pieces.Footprint() }

// Held implements [piece.Value].
func (s *Sequence) Held() int { return int(unsafe.Sizeof(*s)) + s.pieces.Held() }

// Pack implements [piece.Value].
func (s *Sequence) Pack(dst []byte, into piece.Place) (packed []byte, ok bool) {
	e := s.pieces.Lone()
	if e == nil || e.Extra > 2*piece.MaxPacked || into == piece.InMemory && e.Count > MaxInRecord {
		return nil, false
	}
	b := e.Cell.Packable(into)
	if b == nil {
		return nil, false
	}
	packed = dst
	for at := range b.ends {
		packed = s.form.Pack(packed, b.item(at))
	}
	return packed, len(packed)-len(dst) <= piece.MaxPacked
}

// Unpack implements [piece.Value]. It uses the memory of the sequence before again.
func (s *Sequence) Unpack(packed []byte) (err error) {
	if len(packed) == 0 {
		return errBadPacking
	}
	if e := s.pieces.Lone(); e == nil || e.Cell.Private() == nil {
		s.pieces, s.size = piece.Build([]entry{{Cell: piece.New(new(block))}}), 0
	}
	s.edit(0, nil, func(b *block) {
		for b.data, b.ends = b.data[:0], b.ends[:0]; len(packed) > 0 && err == nil; {
			b.data, packed, err = s.form.Unpack(b.data, packed)
			b.ends = append(b.ends, uint32(len(b.data)))
		}
	})
	return err
}

// Freeze implements [piece.Value]. The manifest is the size as a varint, then the tree.
func (s *Sequence) Freeze(m *piece.Manifest) {
	m.Fields = wire.AppendNumbers(m.Fields, uint64(s.size))
	s.pieces.Freeze(m)
}

// Thaw implements [piece.Value].
func (s *Sequence) Thaw(r *piece.ManifestReader) {
	s.size = int(r.Number(math.MaxInt))
	s.pieces.Thaw(r)
}

// Verify implements [piece.Value].
func (s *Sequence) Verify() error {
	var size int
	var previous []byte
	err := s.pieces.Verify(func(e *entry) error {
		b := e.Cell.Get()
		for at := 0; at < len(b.ends) && s.form.Sorted; at++ {
			if len(b.item(at)) < KeySize || bytes.Compare(previous, b.item(at)) >= 0 {
				return errBadPiece
			}
			previous = b.item(at)
		}
		described := entry{Cell: e.Cell}
		if s.describe(&described, b); described != *e {
			return errBadPiece
		}
		size += len(b.data)
		return nil
	})
	if err == nil && size != s.size {
		return errBadPiece
	}
	return err
}
