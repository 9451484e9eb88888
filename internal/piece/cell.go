package piece

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/bitroll/bitroll/internal/prefetch"
)

// Content is what a [Cell] can hold: a pointer to T that knows its size and
// its encoding.
type Content[T any] interface {
	*T
	// Size returns the bytes of heap in use, in constant time.
	Size() int
	// Clone returns a copy that shares nothing changeable.
	Clone() *T
	// Encode appends the content to dst. It may run beside readers.
	Encode(dst []byte) []byte
	// Decode fills a zero T from the output of Encode, and does not keep data.
	Decode(data []byte) error
}

// CellSize is the heap that a [Cell] takes without its content.
const CellSize = 48

// Cell holds one piece, in memory or ready to be loaded. Any number of readers
// may use it at once.
type Cell[T any, P Content[T]] struct {
	content atomic.Pointer[T]
	id      atomic.Uint64
	source  Source
	shared  atomic.Bool
	used    atomic.Bool
}

// New returns a private cell that holds content.
func New[T any, P Content[T]](content P) *Cell[T, P] {
	c := new(Cell[T, P])
	c.content.Store(content)
	return c
}

// Stored returns a cell that loads its content on first use. A piece without
// an ID came along with its value's head, and is decoded at once.
func Stored[T any, P Content[T]](at Ref) *Cell[T, P] {
	c := new(Cell[T, P])
	c.Saved(at)
	if at.ID == 0 {
		c.content.Store(c.read())
	}
	return c.Share()
}

// Get returns the content, which the caller must not change. It panics with a
// [Fault] if the content cannot be loaded.
func (c *Cell[T, P]) Get() *T {
	content := c.content.Load()
	if content == nil {
		return c.load()
	}
	if !c.used.Load() {
		c.used.Store(true)
	}
	return content
}

// Prefetch brings the content into the processor's cache, if it is in memory.
func (c *Cell[T, P]) Prefetch() { prefetch.Line(c.content.Load()) }

// Cold reports whether a small read should rather [Read] the saved bytes than
// load the content. While the source is crowded only one such read in 16 loads it: hot
// pieces still get in soon, and random reads do not churn the cache.
func (c *Cell[T, P]) Cold() bool {
	return c.content.Load() == nil && c.source.Crowded() && rand.Uint32()%16 != 0
}

// Ref returns where the piece is saved, or the zero Ref.
func (c *Cell[T, P]) Ref() Ref {
	if id := c.ID(); id != 0 {
		return Ref{c.source, id}
	}
	return Ref{}
}

// Unsaved returns the bytes that a holder of the cell keeps from being freed.
func (c *Cell[T, P]) Unsaved() int {
	if c.ID() != 0 {
		return 0
	}
	return CellSize + c.Size()
}

// Embeddable reports whether a value with only this piece saves it within its
// head. No source ever takes such a piece over, so the value goes on holding it.
func (c *Cell[T, P]) Embeddable() bool {
	const largest = 512
	return c.ID() == 0 && c.Size() <= largest
}

// Edit returns the content of *slot for changing. If the cell is shared, Edit
// first replaces it with a private copy and reports that it did.
func Edit[T any, P Content[T]](slot **Cell[T, P]) (content *T, copied bool) {
	c := *slot
	content = c.content.Load()
	switch {
	case !c.shared.Load():
		return content, false
	case content == nil:
		content = c.read()
	default:
		content = P(content).Clone()
	}
	*slot = New(P(content))
	return content, true
}

// Private returns the content if the cell has never had a second holder, or nil.
func (c *Cell[T, P]) Private() *T {
	if c.shared.Load() {
		return nil
	}
	return c.content.Load()
}

// Share marks the cell as having more than one holder, and returns it.
func (c *Cell[T, P]) Share() *Cell[T, P] {
	if !c.shared.Load() {
		c.shared.Store(true)
	}
	return c
}

func (c *Cell[T, P]) load() *T {
	content := c.read()
	if c.content.CompareAndSwap(nil, content) {
		c.source.Loaded(c, P(content).Size())
	}
	return content
}

func (c *Cell[T, P]) read() *T {
	content := new(T)
	Read(Ref{c.source, c.ID()}, P(content).Decode)
	return content
}

// ID implements [Piece].
func (c *Cell[T, P]) ID() ID { return ID(c.id.Load()) }

// Size implements [Piece].
func (c *Cell[T, P]) Size() int {
	if content := c.content.Load(); content != nil {
		return P(content).Size()
	}
	return 0
}

// SavedSize returns the size that a saved piece has once it is loaded. It reads
// the piece, but does not keep it.
func (c *Cell[T, P]) SavedSize() int { return P(c.read()).Size() }

// Encode implements [Piece].
func (c *Cell[T, P]) Encode(dst []byte) []byte { return P(c.Get()).Encode(dst) }

// Saved implements [Piece].
func (c *Cell[T, P]) Saved(at Ref) {
	c.source = at.Source
	c.id.Store(uint64(at.ID))
}

// Embedded implements [Piece].
func (c *Cell[T, P]) Embedded() bool { return c.ID() == 0 && c.source != nil }

// Used implements [Piece].
func (c *Cell[T, P]) Used() bool { return c.used.Swap(false) }

// Evict implements [Piece].
func (c *Cell[T, P]) Evict() { c.content.Store(nil) }
