package set

import (
	"bytes"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// Map is a set whose members are pairs of a key and a value, hashed by the key alone.
// It is never empty when it is saved. What it hands out is valid until it changes.
type Map struct {
	pairs  Set
	buffer []byte // the writer's, for one pair
}

// NewMap returns an empty map. Whoever chooses the keys should not know the seed.
func NewMap(seed uint64) *Map { return &Map{pairs: Set{seed: seed, keyed: true}} }

// Len returns the number of keys.
func (m *Map) Len() int { return m.pairs.count }

// Get returns a key's value.
func (m *Map) Get(key []byte) (value []byte, found bool) {
	p, value := m.find(key)
	return value, p.found
}

// Prefetch is [Set.Prefetch] for keys.
func (m *Map) Prefetch(keys [][]byte) { m.pairs.Prefetch(keys) }

// find returns a key's place, whose slot means something only if it was found.
func (m *Map) find(key []byte) (p place, value []byte) {
	if m.pairs.count == 0 {
		return p, nil
	}
	hash := m.pairs.hash(key)
	p = m.pairs.find(item{hash: hash})
	for b := blockOf(p.entry); p.slot < len(b.slots) && b.hash(p.slot) == hash; p.slot++ {
		if other, value := wire.Pair(b.member(p.slot)); bytes.Equal(other, key) {
			p.found = true
			return p, value
		}
	}
	return p, nil
}

// Put gives a key a value. A saved piece that this changes is offered to spill.
func (m *Map) Put(key, value []byte, spill piece.Scratch) {
	const maxKept = 256
	p, _ := m.find(key)
	defer m.spillAfter(p.shared(), key, spill)
	pair := wire.AppendPair(m.buffer[:0], key, value)
	if cap(pair) <= maxKept {
		m.buffer = pair
	}
	if !p.found {
		m.pairs.Add(pair)
		return
	}
	m.pairs.edit(p.i, func(e *entry, b *block) {
		m.pairs.size -= b.size
		b.replace(p.slot, pair)
		m.pairs.size, e.Extra = m.pairs.size+b.size, uint32(b.size)
	})
}

// Delete removes a key, and spills as Put does.
func (m *Map) Delete(key []byte, spill piece.Scratch) {
	if p, _ := m.find(key); p.found {
		defer m.spillAfter(p.shared(), key, spill)
		m.pairs.Remove(blockOf(p.entry).member(p.slot))
	}
}

func (p place) shared() bool { return p.entry != nil && p.entry.Cell.Private() == nil }

func (m *Map) spillAfter(copied bool, key []byte, spill piece.Scratch) {
	if copied && m.pairs.count > 0 {
		i, _ := m.pairs.locate(m.pairs.hash(key))
		m.pairs.pieces.Spill(i, spill)
	}
}

// Filtered returns a map of the pairs that keep picks, or nil if there are none.
func (m *Map) Filtered(keep func(key, value []byte) bool, spill piece.Scratch) *Map {
	b, w := builder{spill: spill}, walker{set: &m.pairs}
	for it, ok := w.next(); ok; it, ok = w.next() {
		if keep(wire.Pair(it.member)) {
			b.add(it)
		}
	}
	kept := b.finish(m.pairs.seed)
	if kept == nil {
		return nil
	}
	kept.keyed = true
	return &Map{pairs: *kept}
}

// Scan is [Set.Scan].
func (m *Map) Scan(cursor uint64, count int, visit func(key, value []byte)) (next uint64) {
	return m.pairs.Scan(cursor, count, func(pair []byte) { visit(wire.Pair(pair)) })
}

// At returns a pair by its place in the map's own order.
func (m *Map) At(rank int) (key, value []byte) { return wire.Pair(m.pairs.At(rank)) }

// Clone is [Set.Clone]. The clone of nil is nil.
func (m *Map) Clone() *Map {
	if m == nil {
		return nil
	}
	return &Map{pairs: *m.pairs.Clone()}
}

// The methods from here on are the map's part of [piece.Value]. A nil map takes one
// byte of a manifest, so that a value can do without one while it is small.

// Footprint is [piece.Value.Footprint].
func (m *Map) Footprint() int {
	if m == nil {
		return 0
	}
	return m.pairs.Footprint() + cap(m.buffer)
}

// Held is [piece.Value.Held].
func (m *Map) Held() int {
	if m == nil {
		return 0
	}
	return m.pairs.Held() + cap(m.buffer)
}

// Freeze is [piece.Value.Freeze].
func (m *Map) Freeze(manifest *piece.Manifest) {
	if manifest.Fields = wire.AppendBool(manifest.Fields, m != nil); m != nil {
		m.pairs.Freeze(manifest)
	}
}

// ThawMap reads what [Map.Freeze] wrote.
func ThawMap(r *piece.ManifestReader) *Map {
	if !r.Bool() {
		return nil
	}
	m := NewMap(0)
	m.pairs.Thaw(r)
	return m
}

// Verify is [piece.Value.Verify].
func (m *Map) Verify() error {
	if m == nil {
		return nil
	}
	return m.pairs.Verify()
}
