// Package piece holds large values in parts, and is the seam between those values
// and the store. It does no I/O of its own, takes no key locks and reads no clock.
//
// A piece is a few kilobytes of a value, behind a [Cell]. It is the unit of
// loading, of copy-on-write and of saving. A [Tree] keeps pieces in order. The
// pages of a tree are pieces too, and its root lies in the value's [Manifest].
//
// A cell that is shared or saved never changes again: [Edit] puts a private copy
// in its place. A copy of a value therefore costs only its roots, and a saved
// piece keeps its [ID] for as long as anything refers to it.
//
// Two means keep changed pieces within the memory budget. A small change to a
// saved piece can be noted as a patch ([Cell.Patched]), and a job that changes
// very many pieces can spill them to a [Scratch] file.
package piece

import (
	"encoding/binary"

	"github.com/bitroll/bitroll/internal/wire"
)

// MaxPacked is the size in bytes of the longest value that lies in its key's record.
const MaxPacked = 512

// Value is a value of any type, as the store sees it.
type Value interface {
	// Count returns the number of elements: set bits, members or users.
	Count() uint64
	// Copy returns an independent value, which shares this one's pieces until
	// either changes them. It counts as a read.
	Copy() Value

	// Held estimates, in constant time, the bytes that only this value can
	// release: its roots and the pieces changed since the last Freeze.
	Held() int
	// Footprint returns the bytes of heap that the value now keeps in memory,
	// including pieces that it shares with others. It counts as a read.
	Footprint() int

	// Pack appends all of a small value, in at most MaxPacked bytes, or reports
	// false. It loads nothing, and counts as a read.
	Pack(dst []byte, into Place) (packed []byte, ok bool)
	// Unpack replaces the value with what Pack wrote, which it does not keep.
	Unpack(packed []byte) error

	// Freeze adds the value to a manifest, and hands its changed pieces over to a
	// checkpoint. It loads nothing. It may run beside readers, but not beside a
	// writer, Held or another Freeze.
	Freeze(*Manifest)
	// Thaw fills an empty value from what Freeze wrote. It loads no piece.
	Thaw(*ManifestReader)
	// Verify reads every piece, and reports one that disagrees with the manifest.
	Verify() error
}

// Place is where a packed value will lie.
type Place bool

const (
	// InMemory replaces the value, and is unpacked for every command. It takes
	// only forms for which that is quick and allocates nothing.
	InMemory Place = false
	// OnDisk stands beside the value, which stays in use.
	OnDisk Place = true
)

// Manifest is what a key's record holds of a large value: a few fields, the roots
// of its trees, and the pieces to which those refer.
type Manifest struct {
	Fields []byte
	Pieces []Piece
}

// ManifestReader reads a saved [Manifest].
type ManifestReader struct {
	wire.Reader
	Refs []Ref
}

// Thaw fills an empty value from the whole of a saved manifest, which it does not keep.
func Thaw(v Value, fields []byte, refs []Ref) error {
	r := ManifestReader{wire.NewReader(fields), refs}
	if v.Thaw(&r); len(r.Refs) > 0 {
		r.Fail()
	}
	return r.End()
}

// Piece is a [Cell] of any content, as the store sees it.
type Piece interface {
	// ID returns the name under which the piece is saved, or zero.
	ID() ID
	// Size returns the bytes that the content takes, or zero if it is not in memory.
	Size() int
	// Children returns the pieces to which a page refers, and nil for any other piece.
	Children() []Piece
	// Encode appends the content to dst. A page needs its children's IDs.
	Encode(dst []byte, children []ID) []byte
	// Saved records where a frozen piece can be read back, and lets the source evict it.
	Saved(at Ref)
	// Used reports whether the content was read since the last call.
	Used() bool
	// Evict drops the content of a saved piece from memory, and returns its size.
	Evict() (freed int)
}

// ID names a saved piece. IDs are never reused, and zero means "not saved". The
// top byte is the piece's height in its tree, so that the store can tell a page
// from other pieces without reading it.
type ID uint64

const heightShift = 56

// MaxHeight is above that of any page.
const MaxHeight = 16

// NewID returns the ID with a serial number, for a piece of that height.
func NewID(serial uint64, height int) ID { return ID(height)<<heightShift | ID(serial) }

// Height returns how many levels lie below the piece. It is zero unless that is a page.
func (id ID) Height() int { return int(id >> heightShift) }

// Serial returns the number that the ID was made from.
func (id ID) Serial() uint64 { return uint64(id) & (1<<heightShift - 1) }

// HeightAbove returns the height of a piece with these children.
func HeightAbove(children []ID) int {
	if len(children) == 0 {
		return 0
	}
	return children[0].Height() + 1
}

// List is a series of IDs, each stored as its distance from the last.
type List []byte

// NewList encodes ids.
func NewList(ids []ID) List {
	var list List
	var last ID
	for _, id := range ids {
		list, last = binary.AppendVarint(list, int64(id-last)), id
	}
	return list
}

// IDs decodes the list.
func (l List) IDs() []ID {
	var ids []ID
	if len(l) > 0 {
		ids = make([]ID, 0, len(l))
	}
	var id ID
	for r := wire.NewReader(l); r.More(); {
		id += ID(r.Varint())
		ids = append(ids, id)
	}
	return ids
}

// Refs locates the list's pieces in a source.
func (l List) Refs(source Source) []Ref {
	ids := l.IDs()
	refs := make([]Ref, len(ids))
	for i, id := range ids {
		refs[i] = Ref{source, id}
	}
	return refs
}

// ChildrenOf returns the pieces to which a saved page refers.
func ChildrenOf(page []byte) List {
	r := wire.NewReader(page)
	return r.Bytes()
}

// Ref locates a saved piece.
type Ref struct {
	Source Source
	ID     ID
}

// Read passes the bytes of a saved piece to look, which must not keep them. It
// panics with a [Fault] if that fails.
func Read(at Ref, look func(data []byte) error) {
	if err := at.Source.Read(at.ID, look); err != nil {
		panic(Fault{err})
	}
}

// Source reads saved pieces back, and decides which stay in memory. It is safe for
// concurrent use.
type Source interface {
	// Read passes the bytes of a piece to decode, which must not keep them.
	Read(id ID, decode func(data []byte) error) error
	// Crowded reports whether loading a piece would push out another.
	Crowded() bool
	// Thrashing reports whether pieces have been pushed out lately.
	Thrashing() bool
	// Loaded reports that a piece now takes size bytes of memory, which the source
	// may reclaim with Evict. Remembering the piece keeps overhead more bytes alive.
	Loaded(p Piece, size, overhead int)
	// Unloaded reports what was freed by an Evict that the source did not call.
	Unloaded(size int)
}

// Uncached is a [Source] that keeps no piece in memory.
type Uncached func(id ID, decode func(data []byte) error) error

// Read implements [Source].
func (read Uncached) Read(id ID, decode func([]byte) error) error { return read(id, decode) }

// Crowded implements [Source].
func (Uncached) Crowded() bool { return false }

// Thrashing implements [Source].
func (Uncached) Thrashing() bool { return false }

// Loaded implements [Source].
func (Uncached) Loaded(p Piece, _, _ int) { p.Evict() }

// Unloaded implements [Source].
func (Uncached) Unloaded(int) {}

// Scratch takes the changed pieces that one transaction has no memory for, until a
// checkpoint saves them. It is safe for concurrent use.
type Scratch interface {
	// Admit reports whether the transaction may keep size more bytes in memory.
	Admit(size int) bool
	// Write stores what encode appends, and returns a function that reads it back.
	// It panics with a [Fault] if that fails.
	Write(encode func(dst []byte) []byte) (read func() ([]byte, error))
}

// Fault is the panic raised when a piece cannot be read back or spilled. The store
// recovers it, so that code which works on values carries no I/O errors. Code that
// starts goroutines must forward it to its caller.
type Fault struct {
	Err error
}

// Recover is deferred to turn a [Fault] into an error. Any other panic goes on.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		fault, isFault := cause.(Fault)
		if !isFault {
			panic(cause)
		}
		*err = fault.Err
	}
}
