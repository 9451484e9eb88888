package bitmap

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/internal/wire"
)

// view is a Bitmap as the store sees it: a [piece.Value], and the jobs that may
// spill. A thawed bitmap loads its pieces as it needs them, and panics with a
// [piece.Fault] if that fails.
type view Bitmap

func init() {
	stored.Bitmap = func(b any) piece.Value { return (*view)(b.(*Bitmap)) }
}

var errBadEntry = errors.New("bitmap: malformed entry")

// Bits returns the bitmap behind the view.
func (v *view) Bits() *Bitmap { return (*Bitmap)(v) }

// Count implements [piece.Value].
func (v *view) Count() uint64 { return v.Bits().Count() }

// Copy implements [piece.Value].
func (v *view) Copy() piece.Value { return (*view)(new(v.Bits().Clone())) }

// Footprint implements [piece.Value].
func (v *view) Footprint() int { return v.Bits().Footprint() }

// Held implements [piece.Value].
func (v *view) Held() int {
	if v.long == nil {
		return cap(v.short)
	}
	return int(unsafe.Sizeof(*v.long)) + v.long.pieces.Held()
}

// Weigh is [piece.Tree.Weigh] for the whole value.
func (v *view) Weigh(limit int) (size, read int, exact bool) {
	if v.long == nil {
		return len(v.short), 0, true
	}
	size, read, exact = v.long.pieces.Weigh(limit)
	return int(unsafe.Sizeof(*v.long)) + size, read, exact
}

// Narrow is [piece.Tree.Narrow].
func (v *view) Narrow() {
	if v.long != nil {
		v.long.pieces.Narrow()
	}
}

// Freeze implements [piece.Value]. The manifest is the length as a varint, then
// the bytes of a short value or the tree of a long one.
func (v *view) Freeze(m *piece.Manifest) {
	if m.Fields = wire.AppendNumbers(m.Fields, v.Bits().Len()); v.long == nil {
		m.Fields = append(m.Fields, v.short...)
	} else {
		v.long.pieces.Freeze(m)
	}
}

// Thaw implements [piece.Value].
func (v *view) Thaw(r *piece.ManifestReader) {
	if length := r.Number(maxLength); length <= maxShort {
		v.Bits().SetBytes(r.Take(length))
	} else {
		v.long = &pieced{length: length}
		v.long.pieces.Thaw(r)
	}
}

// Verify implements [piece.Value].
func (v *view) Verify() error {
	if v.long == nil {
		return nil
	}
	var end uint64
	return v.long.pieces.Verify(func(e *entry) error {
		aligned := e.First == chunkStart(e.First) && e.Last == chunkEnd(e.Last)
		if !aligned || e.First < end || e.Last/chunkBits > (v.long.length-1)/chunkBytes || e.Count == 0 || !listed(e) && e.Last != chunkEnd(e.First) {
			return errBadEntry
		}
		end = e.Last + 1
		c := e.Cell.Get()
		within := c.countRange(e.First, min(e.Last, v.long.length*8-1))
		if c.isList() != listed(e) || within != uint64(e.Count) || c.countRange(e.First, e.Last) != within {
			return errBadPiece
		}
		if c.isList() && len(c.list) != int(e.Count) {
			return errBadPiece
		}
		return nil
	})
}

// Detach returns a snapshot that is good for reading the n bytes from start. Its
// pieces are in memory, and it never turns to a [piece.Source]. It fails only if
// the lease, which may be nil, refuses to grow.
func (v *view) Detach(start, n uint64, lease *piece.Lease) (_ Bitmap, ok bool) {
	if v.long == nil {
		return v.Bits().Clone(), true
	}
	var entries []entry
	var original, pinned *cell
	if n > 0 {
		entries = slices.Grow(entries, int(min(n/chunkBytes+2, uint64(v.long.pieces.Len()))))
		for e := range v.long.pieces.Within(start*8, (start+n)*8-1) {
			if e.Cell != original {
				original = e.Cell.Share()
				if pinned, ok = piece.Pin(original, lease); !ok {
					return Bitmap{}, false
				}
			}
			entries = append(entries, *e)
			entries[len(entries)-1].Cell = pinned
		}
	}
	return Bitmap{long: &pieced{v.long.length, piece.Build(entries)}}, true
}

// Combine replaces the value with the result of [Combine].
func (v *view) Combine(op Op, inputs []*Bitmap, spill piece.Scratch) {
	*v = view(combineSpilling(op, inputs, spill))
}

// Import replaces the value with the result of [Import].
func (v *view) Import(payload []byte, format Format, spill piece.Scratch) error {
	b, err := importSpilling(payload, format, spill)
	*v = view(b)
	return err
}

// SetBits is [Bitmap.SetBit] for many offsets in ascending order.
func (v *view) SetBits(offsets []uint64, bit bool, spill piece.Scratch) {
	for k, offset := range offsets {
		v.Bits().SetBit(offset, bit)
		if v.long == nil || k+1 == len(offsets) || offsets[k+1] <= chunkEnd(offset) {
			continue
		}
		// A list is left alone, since the next offset may join it.
		if i, e := v.long.locate(offset); e != nil && !listed(e) {
			v.long.pieces.Spill(i, spill)
		}
	}
}

// Prefetch starts to load some bits of a long value. Each is behind a chain of cache
// misses; taking one link of all chains at a time overlaps them.
func (v *view) Prefetch(offsets stored.Offsets) {
	var cells [len(offsets.At)]*cell
	for i, offset := range offsets.At[:offsets.Count] {
		if _, e := v.long.locate(offset); e != nil {
			cells[i] = e.Cell
			prefetch.Line(e.Cell)
		}
	}
	for _, c := range cells {
		if c != nil {
			c.Prefetch()
		}
	}
	for i, c := range cells {
		if c == nil {
			continue
		}
		if present, at := c.Present(), offsets.At[i]&chunkMask/8; present != nil && at < uint64(len(present.dense)) {
			prefetch.Line(&present.dense[at])
		}
	}
}
