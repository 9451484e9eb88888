// Package piecetest stands in for the store in tests of values.
package piecetest

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

// ErrUnreadable is what a [Shelf] returns for a piece that it was told to lose.
var ErrUnreadable = errors.New("unreadable")

// Shelf is a [piece.Source] and a [piece.Scratch] in memory, which counts its traffic.
type Shelf struct {
	// Full makes the shelf crowded and thrashing, and keeps nothing loaded.
	Full bool
	// Unreadable, if set, picks the pieces that cannot be read.
	Unreadable func(piece.ID) bool

	Saved [][]byte // by serial number, less one
	Reads int

	mu     sync.Mutex
	loaded []piece.Piece
}

// Read implements [piece.Source].
func (s *Shelf) Read(id piece.ID, decode func([]byte) error) error {
	if s.Unreadable != nil && s.Unreadable(id) {
		return ErrUnreadable
	}
	s.mu.Lock()
	s.Reads++
	s.mu.Unlock()
	data := slices.Clone(s.Saved[id.Serial()-1])
	defer clear(data) // decode must not keep it
	return decode(data)
}

// Crowded implements [piece.Source].
func (s *Shelf) Crowded() bool { return s.Full }

// Thrashing implements [piece.Source].
func (s *Shelf) Thrashing() bool { return s.Full }

// Loaded implements [piece.Source].
func (s *Shelf) Loaded(p piece.Piece, _, _ int) {
	if s.Full {
		p.Evict()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loaded = append(s.loaded, p)
}

// Unloaded implements [piece.Source].
func (*Shelf) Unloaded(int) {}

// Evict drops all saved pieces from memory.
func (s *Shelf) Evict() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.loaded {
		p.Evict()
	}
	s.loaded = nil
}

// Admit implements [piece.Scratch]. It admits nothing.
func (*Shelf) Admit(int) bool { return false }

// Write implements [piece.Scratch].
func (*Shelf) Write(encode func([]byte) []byte) func() ([]byte, error) {
	data := encode(nil)
	return func() ([]byte, error) { return slices.Clone(data), nil }
}

// Save freezes a value or a tree, and writes what is not saved yet.
func (s *Shelf) Save(v interface{ Freeze(*piece.Manifest) }) (fields []byte, refs []piece.Ref) {
	var m piece.Manifest
	v.Freeze(&m)
	return m.Fields, piece.NewList(s.save(m.Pieces)).Refs(s)
}

func (s *Shelf) save(pieces []piece.Piece) (ids []piece.ID) {
	for _, p := range pieces {
		id := p.ID()
		if id == 0 {
			children := s.save(p.Children())
			s.Saved = append(s.Saved, p.Encode(nil, children))
			id = piece.NewID(uint64(len(s.Saved)), piece.HeightAbove(children))
			p.Saved(piece.Ref{Source: s, ID: id})
		}
		ids = append(ids, id)
	}
	return ids
}

// Reopen saves a value, and fills an empty one as a restart would.
func (s *Shelf) Reopen(t testing.TB, v, empty piece.Value) {
	t.Helper()
	fields, refs := s.Save(v)
	if err := piece.Thaw(empty, fields, refs); err != nil {
		t.Fatal(err)
	}
	clear(fields) // Thaw must not keep them.
}
