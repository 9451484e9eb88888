package hash

import (
	"bytes"
	"slices"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/sequence"
	"github.com/bitroll/bitroll/internal/wire"
)

// A packed hash is each field and its value in order, as compact texts.
var pairs = &sequence.Form{
	Pack: func(dst, pair []byte) []byte {
		field, value := wire.Pair(pair)
		return wire.AppendCompact(wire.AppendCompact(dst, field), value)
	},
	Unpack: func(dst, packed []byte) (items, rest []byte, err error) {
		var buffer [64]byte
		r := wire.NewReader(packed)
		items = r.Expand(wire.AppendBytes(dst, r.Expand(buffer[:0])))
		return items, r.Rest(), r.Err()
	},
}

// packedForm is a hash that was unpacked, for as long as it would fit its record again.
// Reading and setting single fields there takes half the time of building a sequence.
// Such a hash has one user at a time.
type packedForm struct {
	bytes  []byte
	fields int // 0 if the hash is not in this form
	latest int // where the field that was last found starts
	digits [20]byte
}

// find returns where a field's value lies, or the end. A write looks for its field several
// times, so the search starts at the last one found and wraps around.
func (p *packedForm) find(field []byte) (start, end int, found bool) {
	want, at := wire.CompactHeader(field), p.latest
	for range p.fields {
		r := wire.NewReader(p.bytes[at:])
		header, text := r.Compact()
		start = len(p.bytes) - len(r.Rest())
		r.Compact()
		if end = len(p.bytes) - len(r.Rest()); header == want && (header&1 == 1 || bytes.Equal(text, field)) {
			p.latest = at
			return start, end, true
		}
		if at = end; at == len(p.bytes) {
			at = 0
		}
	}
	return len(p.bytes), len(p.bytes), false
}

func (p *packedForm) get(field []byte) (value []byte, found bool) {
	start, _, found := p.find(field)
	if !found {
		return nil, false
	}
	r := wire.NewReader(p.bytes[start:])
	if header, text := r.Compact(); header&1 == 0 {
		return text, true
	}
	r = wire.NewReader(p.bytes[start:])
	return r.Expand(p.digits[:0]), true
}

// put reports false, and changes nothing, if the hash would outgrow its record.
func (p *packedForm) put(field, value []byte) bool {
	start, end, found := p.find(field)
	if len(field)+len(value) > piece.MaxPacked || !found && p.fields == sequence.MaxInRecord {
		return false
	}
	var buffer [64]byte
	added := buffer[:0]
	if !found {
		added = wire.AppendCompact(added, field)
	}
	if added = wire.AppendCompact(added, value); len(p.bytes)-(end-start)+len(added) > piece.MaxPacked {
		return false
	}
	if p.bytes = slices.Replace(p.bytes, start, end, added...); !found {
		p.fields++
	}
	return true
}

// Pack implements [piece.Value].
func (h *Hash) Pack(dst []byte, into piece.Place) (packed []byte, ok bool) {
	if h.packed.fields > 0 {
		return append(dst, h.packed.bytes...), true
	}
	return h.small.Pack(dst, into)
}

// Unpack implements [piece.Value].
func (h *Hash) Unpack(packed []byte) error {
	r, p := wire.NewReader(packed), &h.packed
	for p.fields, p.latest = 0, 0; r.More(); p.fields++ {
		r.Compact()
		r.Compact()
	}
	if r.Err() != nil || p.fields == 0 {
		p.fields = 0
		return wire.ErrMalformed
	}
	if h.large, p.bytes = nil, append(p.bytes[:0], packed...); p.fields > sequence.MaxInRecord || len(packed) > piece.MaxPacked {
		h.expand()
	}
	return nil
}

// expand gives a hash in the packed form its sequence.
func (h *Hash) expand() {
	if h.packed.fields > 0 {
		h.packed.fields = 0
		_ = h.small.Unpack(h.packed.bytes) // Unpack has checked them.
	}
}
