package zset

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/sequence"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/wire"
)

var errBadScores = errors.New("zset: the scores disagree with the order")

// A packed item starts with a varint: twice a whole score, or else 1 and then the
// score's 8 bytes. The member follows as a compact text.
var scored = &sequence.Form{
	Sorted: true,
	Pack: func(dst, item []byte) []byte {
		if score := scoreIn(item); math.Abs(score) < 1<<53 && score == math.Trunc(score) {
			dst = binary.AppendVarint(dst, 2*int64(score))
		} else {
			dst = binary.LittleEndian.AppendUint64(binary.AppendVarint(dst, 1), math.Float64bits(score))
		}
		return wire.AppendCompact(dst, item[scoreSize:])
	},
	Unpack: func(dst, packed []byte) (items, rest []byte, err error) {
		r := wire.NewReader(packed)
		header := r.Varint()
		score := float64(header / 2)
		if header == 1 {
			score = math.Float64frombits(r.Uint64())
		}
		items = r.Expand(appendItem(dst, score, nil))
		return items, r.Rest(), r.Err()
	},
}

// Count implements [piece.Value].
func (z *Set) Count() uint64 { return z.order.Count() }

// Copy implements [piece.Value].
func (z *Set) Copy() piece.Value { return &Set{*z.order.Clone(), z.scores.Clone(), z.seed} }

// Held implements [piece.Value].
func (z *Set) Held() int { return z.order.Held() + z.scores.Held() }

// Footprint implements [piece.Value].
func (z *Set) Footprint() int { return z.order.Footprint() + z.scores.Footprint() }

// Pack implements [piece.Value].
func (z *Set) Pack(dst []byte, into piece.Place) (packed []byte, ok bool) {
	if z.scores != nil {
		return nil, false
	}
	return z.order.Pack(dst, into)
}

// Unpack implements [piece.Value].
func (z *Set) Unpack(packed []byte) error {
	z.scores = nil
	return z.order.Unpack(packed)
}

// Freeze implements [piece.Value]. The manifest is the sequence, then the map.
func (z *Set) Freeze(m *piece.Manifest) {
	z.order.Freeze(m)
	z.scores.Freeze(m)
}

// Thaw implements [piece.Value].
func (z *Set) Thaw(r *piece.ManifestReader) {
	z.order.Thaw(r)
	if z.scores = set.ThawMap(r); z.Len() == 0 || z.scores != nil && z.scores.Len() != z.Len() {
		r.Fail()
	}
}

// Verify implements [piece.Value]. It compares the map with the sequence by a sum of
// checksums, since a lookup for each member would read the pieces at random.
func (z *Set) Verify() error {
	if err := errors.Join(z.order.Verify(), z.scores.Verify()); err != nil || z.scores == nil {
		return err
	}
	var balance uint64
	var item []byte
	for _, item := range z.order.All {
		balance += xxh3.Hash(item)
	}
	z.scores.Scan(0, z.Len(), func(member, score []byte) {
		item = append(append(item[:0], score...), member...)
		balance -= xxh3.Hash(item)
	})
	if balance != 0 {
		return errBadScores
	}
	return nil
}
