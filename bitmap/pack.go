package bitmap

import (
	"encoding/binary"
	"errors"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// A packed bitmap is its form, its length as a varint, and then:
const (
	packedBytes = 1 + iota // all its bytes
	packedGaps             // as varints, the distances between its set bits, fewer than a crowd
	packedChunk            // the number of its only chunk with bits as a varint, and that piece
)

var errBadPacking = errors.New("bitmap: malformed packed value")

// Pack implements [piece.Value].
func (v *view) Pack(dst []byte, into piece.Place) (packed []byte, ok bool) {
	const headerSize = 3
	length := v.Bits().Len()
	start := func(form uint64) []byte { return wire.AppendNumbers(dst, form, length) }
	switch {
	case v.long == nil:
		return append(start(packedBytes), v.short...), true
	case v.long.pieces.Len() == 0:
		return start(packedGaps), true
	}
	e := v.long.pieces.Lone()
	if e == nil {
		return nil, false
	}
	few, short := listed(e) && e.Count < crowd, length <= piece.MaxPacked-headerSize
	if !few && !short && (into == piece.InMemory || listed(e)) {
		return nil, false
	}
	c := e.Cell.Packable(into)
	switch {
	case c == nil || !few && !short && c.Size() > 2*piece.MaxPacked:
		return nil, false
	case few:
		packed = start(packedGaps)
		var previous uint64
		for _, offset := range c.list {
			packed, previous = binary.AppendUvarint(packed, offset-previous), offset
		}
	case short:
		packed = append(start(packedBytes), make([]byte, length)...)
		c.read(packed[len(packed)-int(length):], 0)
	default:
		packed = c.Encode(binary.AppendUvarint(start(packedChunk), e.First/chunkBits))
	}
	return packed, len(packed)-len(dst) <= piece.MaxPacked
}

// Unpack implements [piece.Value]. It uses the memory of the value before again.
func (v *view) Unpack(packed []byte) error {
	r := wire.NewReader(packed)
	form, length := r.Byte(), r.Number(maxLength)
	switch {
	case form == packedBytes && length <= maxShort:
		v.Bits().SetBytes(r.Take(length))
	case length <= maxShort:
		r.Fail()
	case form == packedBytes && length <= piece.MaxPacked:
		v.refill(length, func(c *content) (first, last uint64) {
			*c = content{dense: append(c.dense[:0], r.Take(length)...)}
			return 0, 0
		})
	case form == packedGaps:
		v.refill(length, func(c *content) (first, last uint64) { return c.readGaps(&r, length*8) })
	case form == packedChunk:
		v.refill(length, func(c *content) (first, last uint64) {
			first, *c = r.Number((length-1)/chunkBytes)*chunkBits, content{}
			if c.Decode(r.Take(uint64(len(r.Rest())))) != nil || c.isList() {
				r.Fail()
			}
			return first, first
		})
	default:
		r.Fail()
	}
	if r.End() != nil {
		return errBadPacking
	}
	return nil
}

// readGaps makes c a list of offsets below end, and returns the lowest and highest.
func (c *content) readGaps(r *wire.Reader, end uint64) (first, last uint64) {
	*c = content{list: c.list[:0]}
	for r.More() {
		gap := r.Number(end - 1 - last)
		if gap == 0 && len(c.list) > 0 || len(c.list) == crowd {
			r.Fail()
		}
		last += gap
		c.list = append(c.list, last)
	}
	if len(c.list) > 0 {
		first = c.list[0]
	}
	return first, last
}

// refill makes v a long value of one piece. fill overwrites that piece, and returns
// offsets in its first and last chunks.
func (v *view) refill(length uint64, fill func(*content) (first, last uint64)) {
	if v.long == nil || v.long.pieces.Lone() == nil || v.long.pieces.Lone().Cell.Private() == nil {
		v.long = &pieced{pieces: piece.Build([]entry{{Cell: piece.New(new(content))}})}
	}
	v.long.length = length
	v.long.pieces.Update(0, func(e *entry) {
		c := e.Cell.Private()
		first, last := fill(c)
		e.First, e.Last, e.Extra = chunkStart(first), chunkEnd(last), 0
		if c.isList() {
			e.Count, e.Extra = uint32(len(c.list)), 1
		} else {
			e.Count = uint32(c.countRange(e.First, e.Last))
		}
	})
	if v.long.pieces.Count() == 0 {
		v.long.pieces = tree{}
	}
}
