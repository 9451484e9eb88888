package checkin

import (
	"errors"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

var errUnreadable = errors.New("unreadable")

// memorySource keeps saved pieces in memory and counts its traffic.
type memorySource struct {
	saved      [][]byte // by ID, less one
	reads      int
	unreadable piece.ID
}

func (s *memorySource) Read(id piece.ID, decode func([]byte) error) error {
	if id == s.unreadable {
		return errUnreadable
	}
	s.reads++
	return decode(s.saved[id-1])
}

func (*memorySource) Crowded() bool { return false }

func (*memorySource) Loaded(piece.Piece, int) {}

// save writes the pieces that are not saved yet, and evicts them all.
func (s *memorySource) save(b *Board) (head []byte, refs []piece.Ref) {
	head, pieces := b.Freeze()
	for _, p := range pieces {
		if p.ID() == 0 {
			s.saved = append(s.saved, p.Encode(nil))
			p.Saved(piece.Ref{Source: s, ID: piece.ID(len(s.saved))})
		}
		p.Evict()
		refs = append(refs, piece.Ref{Source: s, ID: p.ID()})
	}
	return head, refs
}

// reopen returns the board as it would be after a restart.
func (s *memorySource) reopen(t testing.TB, b *Board) *Board {
	t.Helper()
	thawed, err := Thaw(s.save(b))
	if err != nil {
		t.Fatal(err)
	}
	return thawed
}
