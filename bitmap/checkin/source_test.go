package checkin

import (
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

// shelf stands in for the store.
type shelf struct{ piecetest.Shelf }

// save writes the pieces that are not saved yet, and evicts them all.
func (s *shelf) save(b *Board) (fields []byte, refs []piece.Ref) {
	defer s.Evict()
	return s.Save((*view)(b))
}

func thaw(fields []byte, refs []piece.Ref) (*Board, error) {
	b := new(Board)
	return b, piece.Thaw((*view)(b), fields, refs)
}

// reopen returns the board as it would be after a restart.
func (s *shelf) reopen(t testing.TB, b *Board) (thawed *Board) {
	t.Helper()
	var err error
	if packed, ok := (*view)(b).Pack(nil, piece.OnDisk); ok {
		thawed = new(Board)
		err = (*view)(thawed).Unpack(packed)
	} else {
		thawed, err = thaw(s.save(b))
	}
	if err != nil {
		t.Fatal(err)
	}
	return thawed
}
