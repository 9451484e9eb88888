package set

import (
	"bytes"
	"errors"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// A packed set is its members in order, as compact texts.

// maxLazy is the most members that are worth unpacking for every command.
const maxLazy = 16

var errBadPacking = errors.New("set: malformed packed value")

func hasPacked(packed, member []byte) bool {
	want := wire.CompactHeader(member)
	for r := wire.NewReader(packed); r.More(); {
		if header, text := r.Compact(); header == want && (header&1 == 1 || bytes.Equal(text, member)) {
			return true
		}
	}
	return false
}

// Pack implements [piece.Value], for a set that is not empty.
func (s *Set) Pack(dst []byte, into piece.Place) (packed []byte, ok bool) {
	if s.lazy {
		return append(dst, s.packed...), true
	}
	e := s.pieces.Lone()
	if e == nil || e.Extra > 4*piece.MaxPacked || into == piece.InMemory && s.count > maxLazy {
		return nil, false
	}
	b := e.Cell.Packable(into)
	if b == nil {
		return nil, false
	}
	packed = dst
	for at := range b.slots {
		packed = wire.AppendCompact(packed, b.member(at))
	}
	return packed, len(packed)-len(dst) <= piece.MaxPacked
}

// Unpack implements [piece.Value]. It uses the memory of the set before again.
func (s *Set) Unpack(packed []byte) error {
	r := wire.NewReader(packed)
	for s.count = 0; r.More(); s.count++ {
		r.Compact()
	}
	if r.Err() != nil {
		return errBadPacking
	}
	if s.packed, s.lazy = append(s.packed[:0], packed...), true; s.count > maxLazy {
		s.expand()
	}
	return nil
}

// expand gives a set that was unpacked its piece. The set is not empty.
func (s *Set) expand() {
	if s.lazy {
		s.refill(s.addPacked)
	}
}

func (s *Set) addPacked(b *block) {
	var buffer [64]byte
	for r := wire.NewReader(s.packed); r.More(); {
		b.append(s.itemOf(r.Expand(buffer[:0])))
	}
}

// refill replaces the members with those, at least one, that fill puts in an empty block.
func (s *Set) refill(fill func(*block)) {
	if e := s.pieces.Lone(); e == nil || e.Cell.Private() == nil || !e.Cell.Private().reusable() {
		s.pieces = piece.Build([]entry{{Cell: piece.New(newBlock())}})
	}
	s.pieces.Update(0, func(e *entry) {
		b := e.Cell.Private()
		b.slots, b.data, b.size = b.slots[:0], b.data[:0], 0
		fill(b)
		describe(e, b)
		s.lazy, s.count, s.size = false, len(b.slots), b.size
	})
}
