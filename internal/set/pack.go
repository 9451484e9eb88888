package set

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// A packed set is its members in order. Each starts with a varint. An odd one is a
// member that spells a number, as twice that plus one. An even one is twice the
// length of a member whose bytes follow.

// maxLazy is the most members that are worth unpacking for every command.
const maxLazy = 16

var errBadPacking = errors.New("set: malformed packed value")

// headerOf returns the varint with which a packed member starts.
func headerOf(member []byte) uint64 {
	const maxDigits = 18
	text := uint64(len(member)) << 1
	if len(member) == 0 || len(member) > maxDigits || member[0] == '0' && len(member) > 1 {
		return text
	}
	var number uint64
	for _, digit := range member {
		if digit -= '0'; digit > 9 {
			return text
		}
		number = 10*number + uint64(digit)
	}
	return number<<1 | 1
}

// nextPacked reads a member's header, and its bytes unless it is a number.
func nextPacked(r *wire.Reader) (header uint64, text []byte) {
	if header = r.Uvarint(); header&1 == 0 {
		text = r.Take(header >> 1)
	}
	return header, text
}

func hasPacked(packed, member []byte) bool {
	want := headerOf(member)
	for r := wire.NewReader(packed); r.More(); {
		if header, text := nextPacked(&r); header == want && (header&1 == 1 || bytes.Equal(text, member)) {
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
		member := b.member(at)
		header := headerOf(member)
		if packed = binary.AppendUvarint(packed, header); header&1 == 0 {
			packed = append(packed, member...)
		}
	}
	return packed, len(packed)-len(dst) <= piece.MaxPacked
}

// Unpack implements [piece.Value]. It uses the memory of the set before again.
func (s *Set) Unpack(packed []byte) error {
	r := wire.NewReader(packed)
	for s.count = 0; r.More(); s.count++ {
		nextPacked(&r)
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
	var digits [20]byte
	for r := wire.NewReader(s.packed); r.More(); {
		header, member := nextPacked(&r)
		if header&1 == 1 {
			member = strconv.AppendUint(digits[:0], header>>1, 10)
		}
		b.append(s.itemOf(member))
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
