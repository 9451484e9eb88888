// Package hash holds a Redis hash. It has no I/O, locks or clock.
//
// As in Redis, a small hash keeps its fields in the order in which they came, and is
// searched from the start. One that outgrows that becomes a [set.Map] for good.
//
// Any number of readers may use a hash at once, unless it was just unpacked. A nil *Hash
// reads as empty. What a hash hands out must not be changed. It is valid until the hash
// changes, and a value from Get only until the next Get.
package hash

import (
	"bytes"
	"errors"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/sequence"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/wire"
)

// A hash is small within these bounds, which cover all that Redis keeps in order.
const (
	MaxSmall     = 512
	maxSmallSize = MaxSmall * (1 + 64 + 64)
)

// Hash maps fields to values.
type Hash struct {
	small  sequence.Sequence // of pairs; empty if there is a map
	large  *set.Map
	packed packedForm // stands for small, if it has fields
	seed   uint64
}

// New returns an empty hash. Whoever chooses the fields should not know the seed.
func New(seed uint64) *Hash { return &Hash{small: *sequence.New(pairs), seed: seed} }

// Len returns the number of fields.
func (h *Hash) Len() int {
	switch {
	case h == nil:
		return 0
	case h.large != nil:
		return h.large.Len()
	case h.packed.fields > 0:
		return h.packed.fields
	}
	return h.small.Len()
}

// Get returns a field's value, and loads all that changing it takes.
func (h *Hash) Get(field []byte) (value []byte, found bool) {
	switch {
	case h == nil:
		return nil, false
	case h.large != nil:
		return h.large.Get(field)
	case h.packed.fields > 0:
		return h.packed.get(field)
	}
	rank, value := h.search(field)
	return value, rank < h.small.Len()
}

// search returns a field's rank in a small hash, or the rank after the last.
func (h *Hash) search(field []byte) (rank int, value []byte) {
	for rank, pair := range h.small.All {
		if other, value := wire.Pair(pair); bytes.Equal(other, field) {
			return rank, value
		}
	}
	return h.small.Len(), nil
}

// Prefetch starts to load what looking up the fields will touch.
func (h *Hash) Prefetch(fields [][]byte) {
	if h != nil && h.large != nil {
		h.large.Prefetch(fields)
	}
}

// Put gives a field a value.
func (h *Hash) Put(field, value []byte, spill piece.Scratch) {
	if h.packed.fields > 0 && h.packed.put(field, value) {
		return
	}
	if h.expand(); h.large == nil && h.putSmall(field, value, spill) {
		return
	}
	if h.large == nil {
		large := set.NewMap(h.seed)
		h.Each(func(field, value []byte) { large.Put(field, value, nil) })
		h.small, h.large = *sequence.New(pairs), large
	}
	h.large.Put(field, value, spill)
}

// putSmall reports false if the hash would be small no longer.
func (h *Hash) putSmall(field, value []byte, spill piece.Scratch) bool {
	rank, old := h.search(field)
	isNew, grown := rank == h.small.Len(), len(value)-len(old)
	if isNew {
		grown += 1 + len(field)
	}
	if rank == MaxSmall || h.small.Size()+grown > maxSmallSize {
		return false
	}
	var buffer [256]byte
	if pair := wire.AppendPair(buffer[:0], field, value); isNew {
		h.small.Insert(rank, pair, spill)
	} else {
		h.small.Set(rank, pair, spill)
	}
	return true
}

// Delete removes a field, if it is there.
func (h *Hash) Delete(field []byte, spill piece.Scratch) {
	if h.expand(); h.large != nil {
		h.large.Delete(field, spill)
	} else if rank, _ := h.search(field); rank < h.small.Len() {
		h.small.Remove(rank, rank+1, spill)
	}
}

// Each visits every field.
func (h *Hash) Each(visit func(field, value []byte)) { h.Scan(0, h.Len(), visit) }

// Scan is [set.Set.Scan]. It takes a small hash whole, whatever the cursor.
func (h *Hash) Scan(cursor uint64, count int, visit func(field, value []byte)) (next uint64) {
	switch {
	case h == nil:
	case h.large != nil:
		return h.large.Scan(cursor, count, visit)
	default:
		h.expand()
		for _, pair := range h.small.All {
			visit(wire.Pair(pair))
		}
	}
	return 0
}

// At returns a field by its place in the order of Each.
func (h *Hash) At(rank int) (field, value []byte) {
	if h.expand(); h.large != nil {
		return h.large.At(rank)
	}
	return wire.Pair(h.small.At(rank))
}

// Count implements [piece.Value].
func (h *Hash) Count() uint64 { return uint64(h.Len()) }

// Copy implements [piece.Value].
func (h *Hash) Copy() piece.Value {
	h.expand()
	return &Hash{small: *h.small.Clone(), large: h.large.Clone(), seed: h.seed}
}

// Held implements [piece.Value].
func (h *Hash) Held() int { return h.small.Held() + h.large.Held() + cap(h.packed.bytes) }

// Footprint implements [piece.Value].
func (h *Hash) Footprint() int {
	return h.small.Footprint() + h.large.Footprint() + cap(h.packed.bytes)
}

// Freeze implements [piece.Value]. The manifest is the sequence, then the map.
func (h *Hash) Freeze(m *piece.Manifest) {
	h.expand()
	h.small.Freeze(m)
	h.large.Freeze(m)
}

// Thaw implements [piece.Value].
func (h *Hash) Thaw(r *piece.ManifestReader) {
	h.small.Thaw(r)
	if h.large = set.ThawMap(r); (h.large == nil) == (h.small.Len() == 0) {
		r.Fail()
	}
}

// Verify implements [piece.Value].
func (h *Hash) Verify() error {
	h.expand()
	return errors.Join(h.small.Verify(), h.large.Verify())
}
