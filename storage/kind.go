package storage

import (
	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/wire"
)

// Kind is the type of a key's value. The numbers are part of the file format.
type Kind uint8

// The kinds of value.
const (
	KindNone Kind = iota
	KindString
	KindSet
	KindBoard
)

// String returns the kind as Redis's TYPE command names it.
func (k Kind) String() string { return [...]string{"none", "string", "set", "checkin"}[k] }

func kindOf(value piece.Value) Kind {
	switch value.(type) {
	case *bitmap.Bitmap:
		return KindString
	case *set.Set:
		return KindSet
	default:
		return KindBoard
	}
}

func clone(value piece.Value) piece.Value {
	switch v := value.(type) {
	case *bitmap.Bitmap:
		return new(v.Clone())
	case *set.Set:
		return v.Clone()
	default:
		return v.(*checkin.Board).Clone()
	}
}

// thaw rebuilds a value from what its Freeze returned.
func thaw(kind Kind, head []byte, refs []piece.Ref) (piece.Value, error) {
	switch kind {
	case KindString:
		b, err := bitmap.Thaw(head, refs)
		return &b, err
	case KindSet:
		return set.Thaw(head, refs)
	case KindBoard:
		return checkin.Thaw(head, refs)
	default:
		return nil, wire.ErrMalformed
	}
}
