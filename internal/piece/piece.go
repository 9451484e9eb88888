// Package piece is the seam between large values and whatever stores them.
//
// A large value (a bitmap, a set, a check-in board) is a small head plus a
// series of pieces of a few kilobytes, each behind a [Cell]. A piece is the
// unit of loading, of copy-on-write and of saving.
//
// A cell that is shared or saved never changes again: [Edit] puts a private
// copy in its place. Snapshots are therefore cheap, and a saved piece keeps its
// [ID] for as long as anything refers to it.
package piece

// ID names a saved piece. IDs are never reused; zero means "not saved".
type ID uint64

// Value is a large value as its store sees it.
type Value interface {
	// Held estimates, in constant time, the bytes that only this value can
	// release: its directory, the pieces changed since the last Freeze, and a
	// lone piece that is embeddable.
	Held() int

	// Footprint returns the bytes of heap that the value now keeps in memory,
	// including pieces that it shares with others. It counts as a read.
	Footprint() int

	// Freeze returns the value's head and its pieces, which it marks as shared.
	// It loads nothing. It may run beside readers, but not beside a writer,
	// Held or another Freeze.
	Freeze() (head []byte, pieces []Piece)

	// Verify reads every piece, and reports one that disagrees with the head.
	Verify() error
}

// Piece is a [Cell] of any content, as its store sees it.
type Piece interface {
	// ID returns the name under which the piece is saved, or zero.
	ID() ID
	// Size returns the bytes that the content takes, or zero if it is not in memory.
	Size() int
	// Encode appends the content to dst.
	Encode(dst []byte) []byte
	// Saved records where the content of a shared piece can be read back.
	Saved(at Ref)
	// Embeddable reports whether a value with only this piece saves it within its head.
	Embeddable() bool
	// Embedded reports whether the piece was saved without an ID, as part of a head.
	Embedded() bool
	// Used reports whether the content was read since the last call.
	Used() bool
	// Evict drops the content of a saved piece from memory.
	Evict()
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

// Source reads saved pieces back. It is safe for concurrent use.
type Source interface {
	// Read passes the bytes of a piece to decode, which must not keep them.
	Read(id ID, decode func(data []byte) error) error
	// Crowded reports whether loading a piece would push out another.
	Crowded() bool
	// Loaded reports that a piece now takes size bytes of memory, which the
	// source may reclaim with Evict.
	Loaded(p Piece, size int)
}

// Fault is the panic raised when a piece cannot be read back. The store that
// supplied the [Source] recovers it, so that code which works on values carries
// no I/O errors. Code that starts goroutines must forward it to its caller.
type Fault struct {
	Err error
}
