package storage

import (
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/disk"
)

// The type of a record on disk is its Kind, with at most one of these flags.
// Without one, its value is a plain string.
const (
	kindMask = 0x0f
	// The value is a head, and the record lists its pieces.
	typeHead = 0x10
	// The value is a head with its length, then its only piece.
	typeEmbedded = 0x20
)

// frozen is a large value as a checkpoint saves it.
type frozen struct {
	record disk.Record // its value is the head
	pieces []piece.Piece
}

func (f *frozen) embeds() bool { return len(f.pieces) == 1 && f.pieces[0].Embeddable() }

// encode completes the record. save stores a piece that has no ID.
func (f *frozen) encode(save func(piece.Piece) (piece.ID, error)) (r *disk.Record, err error) {
	r = &f.record
	if f.embeds() {
		f.pieces[0].Saved(piece.Ref{Source: embedded(nil)})
		r.Type |= typeEmbedded
		r.Value = f.pieces[0].Encode(wire.AppendBytes(nil, r.Value))
		return r, nil
	}
	ids := make([]piece.ID, len(f.pieces))
	for i, p := range f.pieces {
		if ids[i] = p.ID(); ids[i] == 0 {
			if ids[i], err = save(p); err != nil {
				return nil, err
			}
		}
	}
	r.Type |= typeHead
	r.Pieces = disk.NewPieceList(ids)
	return r, nil
}

// load reads a key from disk into its handle, but none of its pieces.
func (s *Store) load(h *handle) error {
	return s.disk.Get(h.space.id, h.hash, h.key, func(r disk.Record) error {
		if r.Type == byte(KindString) {
			h.setBytes(r.Value)
		} else {
			value, err := decodeValue(r, h.space.source)
			if err != nil {
				return err
			}
			h.setObject(value)
		}
		h.deadline = r.Deadline
		return nil
	})
}

func decodeValue(r disk.Record, source piece.Source) (piece.Value, error) {
	kind := Kind(r.Type & kindMask)
	if r.Type&typeEmbedded != 0 {
		fields := wire.NewReader(r.Value)
		head := fields.Bytes()
		return thaw(kind, head, []piece.Ref{{Source: embedded(fields.Rest())}})
	}
	ids := r.Pieces.IDs()
	refs := make([]piece.Ref, len(ids))
	for i, id := range ids {
		refs[i] = piece.Ref{Source: source, ID: id}
	}
	return thaw(kind, r.Value, refs)
}

// embedded is the source of a piece that lies in its record. It is read once,
// during thaw.
type embedded []byte

func (e embedded) Read(_ piece.ID, decode func([]byte) error) error { return decode(e) }

func (embedded) Crowded() bool { return false }

func (embedded) Loaded(piece.Piece, int) {}
