package types

import (
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/format1"
	"github.com/bitroll/bitroll/storage/value"
)

// The type of a record on disk is its kind, and a form in the two bits above. Without
// a form, its value is a short string. Format 1 wrote the other two forms.
const (
	kindMask = 0x0f
	// The value starts with one of the layouts below.
	formLaidOut = 0x30

	layoutPacked   = 1 // all of a small value follows
	layoutManifest = 2 // the fields of a manifest follow, and the record lists its pieces
)

// KindOf returns the kind of a record's value.
func KindOf(r *disk.Record) value.Kind { return value.Kind(r.Type & kindMask) }

// IsShort reports whether a record's value is a short string, as it is.
func IsShort(r *disk.Record) bool { return r.Type == byte(value.String) }

// SaveShort gives a record a short string.
func SaveShort(r *disk.Record, text []byte) { r.Type, r.Value = byte(value.String), text }

// SavePacked gives a record a copy of a packed value, which it keeps in buffer.
func SavePacked(r *disk.Record, kind value.Kind, packed []byte, buffer *[]byte) {
	*buffer = append(append((*buffer)[:0], layoutPacked), packed...)
	r.Type, r.Value = byte(kind)|formLaidOut, *buffer
}

// SaveManifest freezes a value into a record. It returns the pieces that the record
// must list once they have IDs.
func SaveManifest(r *disk.Record, kind value.Kind, v piece.Value) []piece.Piece {
	m := piece.Manifest{Fields: []byte{layoutManifest}}
	v.Freeze(&m)
	r.Type, r.Value = byte(kind)|formLaidOut, m.Fields
	return m.Pieces
}

// Load gives a key the value and deadline of a record. It loads no piece.
func Load(k *value.Key, r *disk.Record, source piece.Source) error {
	t := Of(KindOf(r))
	k.LoadDeadline(r.Deadline)
	switch {
	case IsShort(r):
		k.SetBytes(r.Value)
		return nil
	case t == nil || len(r.Value) == 0:
		return wire.ErrMalformed
	case r.Type&^kindMask != formLaidOut:
		fields, refs, err := format1.Manifest(r, source)
		if err != nil {
			return err
		}
		return thaw(k, t, fields, refs)
	case r.Value[0] == layoutPacked && len(r.Pieces) == 0:
		return k.Unpack(t, r.Value[1:])
	case r.Value[0] == layoutManifest:
		return thaw(k, t, r.Value[1:], r.Pieces.Refs(source))
	}
	return wire.ErrMalformed
}

func thaw(k *value.Key, t *value.Type, fields []byte, refs []piece.Ref) error {
	k.Set(t.Kind, t.New(k.Record().Seed))
	return piece.Thaw(k.Value(), fields, refs)
}

// Verify reads all of a record's value, and reports what is wrong with it.
func Verify(r *disk.Record, seed uint64, source piece.Source) (err error) {
	if IsShort(r) {
		return nil
	}
	defer piece.Recover(&err)
	var k value.Key
	k.Open(r.Key, 0, false, &value.Record{Seed: seed})
	if err := Load(&k, r, source); err != nil {
		return err
	}
	return k.Value().Verify()
}
