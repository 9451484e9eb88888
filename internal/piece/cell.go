package piece

import (
	"math/rand/v2"
	"sync/atomic"
	"unsafe"

	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/internal/wire"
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
	// Patch makes the changes that were given to [Cell.Patched], right after Decode.
	Patch(changes []byte) error
}

// parent is the content of a page.
type parent interface {
	children() []Piece
	// locate tells a zero page, before Decode, where it is saved.
	locate(at Ref)
}

// CellSize is the heap that a [Cell] takes without its content.
const CellSize = 48

// Cell holds one piece, in memory or ready to be loaded. Any number of readers
// may use it at once.
type Cell[T any, P Content[T]] struct {
	content atomic.Pointer[T]
	id      atomic.Uint64
	source  Source // valid once id is set
	spilled atomic.Pointer[func() ([]byte, error)]
	flags   atomic.Uint32
}

// The flags of a cell.
const (
	shared = 1 << iota // it must not change
	frozen             // a checkpoint or the source accounts for its memory
	used               // it was read since the source last asked
)

func (c *Cell[T, P]) has(flags uint32) bool { return c.flags.Load()&flags != 0 }

// mark writes only if it must, which would take the cache line from other cores.
func (c *Cell[T, P]) mark(flags uint32) {
	if c.flags.Load()&flags != flags {
		c.flags.Or(flags)
	}
}

// New returns a private cell that holds content.
func New[T any, P Content[T]](content P) *Cell[T, P] {
	c := new(Cell[T, P])
	c.content.Store(content)
	return c
}

// stored returns a cell that loads its content on first use. A piece without an
// ID came along with its manifest, and is decoded at once.
func stored[T any, P Content[T]](at Ref, changes []byte) *Cell[T, P] {
	if len(changes) > 0 {
		at.Source = &patch{at.Source, changes}
	}
	if at.ID == 0 {
		return New(P(decode[T, P](at)))
	}
	c := &Cell[T, P]{source: at.Source}
	c.id.Store(uint64(at.ID))
	c.flags.Store(shared | frozen)
	return c
}

// Get returns the content, which the caller must not change. It panics with a
// [Fault] if the content cannot be loaded.
func (c *Cell[T, P]) Get() *T {
	content := c.content.Load()
	if content == nil {
		return c.load()
	}
	c.mark(used)
	return content
}

// Peek is Get, but does not keep in memory what was not there.
func (c *Cell[T, P]) Peek() *T {
	if content := c.content.Load(); content != nil {
		return content
	}
	return c.read()
}

// Present returns the content if it is in memory, or nil.
func (c *Cell[T, P]) Present() *T { return c.content.Load() }

// Prefetch brings the content into the processor's cache, if it is in memory.
func (c *Cell[T, P]) Prefetch() { prefetch.Line(c.content.Load()) }

// Cold reports whether a small read should rather [Read] the saved bytes than
// load the content. While the source is crowded only one such read in 16 loads it: hot
// pieces still get in soon, and random reads do not churn the cache.
func (c *Cell[T, P]) Cold() bool {
	return c.content.Load() == nil && c.ID() != 0 && c.source.Crowded() && rand.Uint32()%16 != 0
}

// Edit returns the content of *slot for changing. If the cell is shared, Edit
// first replaces it with a private copy.
func Edit[T any, P Content[T]](slot **Cell[T, P]) *T {
	c := *slot
	content := c.content.Load()
	switch {
	case !c.has(shared):
		return content
	case content == nil:
		content = c.read()
	default:
		content = P(content).Clone()
	}
	*slot = New(P(content))
	return content
}

// Private returns the content if the cell has never had a second holder, or nil.
func (c *Cell[T, P]) Private() *T {
	if c.has(shared) {
		return nil
	}
	return c.content.Load()
}

// Share marks the cell as having more than one holder, and returns it.
func (c *Cell[T, P]) Share() *Cell[T, P] {
	c.mark(shared)
	return c
}

// Packable returns the content for [Value.Pack], or nil if it cannot be packed. See
// [Tree.Lend] for why a value on disk must have the cell to itself.
func (c *Cell[T, P]) Packable(into Place) *T {
	if into == OnDisk {
		return c.Private()
	}
	return c.Present()
}

// Spill moves a private piece out of memory, unless the scratch admits it there.
// A nil scratch admits all.
func (c *Cell[T, P]) Spill(to Scratch) {
	if content := P(c.Private()); to != nil && content != nil && !to.Admit(content.Size()) {
		c.spilled.Store(new(to.Write(func(dst []byte) []byte { return content.Encode(dst) })))
		c.mark(shared)
		c.content.Store(nil)
	}
}

// patch is the source of a saved piece with a few changes, which are saved beside
// its entry in the tree. Scattered writes would otherwise cost a whole piece each,
// in memory and on disk. To the store, a patched cell is the saved piece.
type patch struct {
	Source
	changes []byte
}

// Patchable reports whether a small change should rather be a patch than an [Edit].
func (c *Cell[T, P]) Patchable() bool { return c.ID() != 0 && c.source.Thrashing() }

// Patch returns where the piece is saved, or the zero Ref, and the changes since.
func (c *Cell[T, P]) Patch() (saved Ref, changes []byte) {
	saved = c.ref()
	if p, ok := saved.Source.(*patch); ok {
		return Ref{p.Source, saved.ID}, p.changes
	}
	return saved, nil
}

// Patched returns a cell to replace the saved cell c. It has the given changes,
// which it keeps, instead of those that c has.
func (c *Cell[T, P]) Patched(changes []byte) *Cell[T, P] {
	saved, _ := c.Patch()
	if freed := c.Evict(); freed > 0 {
		saved.Source.Unloaded(freed)
	}
	return stored[T, P](saved, changes)
}

// overhead returns the bytes that the cell takes without its content.
func (c *Cell[T, P]) overhead() int {
	if _, changes := c.Patch(); changes != nil {
		return CellSize + int(unsafe.Sizeof(patch{})) + cap(changes)
	}
	return CellSize
}

// unsaved returns the bytes of content that a holder of the cell must account for.
func (c *Cell[T, P]) unsaved() int {
	if c.has(frozen) {
		return 0
	}
	return c.Size()
}

func (c *Cell[T, P]) ref() Ref {
	if id := c.ID(); id != 0 {
		return Ref{c.source, id}
	}
	return Ref{}
}

func (c *Cell[T, P]) load() *T {
	content := c.read()
	if c.ID() != 0 && c.content.CompareAndSwap(nil, content) {
		c.source.Loaded(c, P(content).Size(), c.overhead())
	}
	return content
}

func (c *Cell[T, P]) read() *T {
	data, spilled := c.readSpilled()
	if !spilled {
		return decode[T, P](c.ref())
	}
	content := new(T)
	if err := P(content).Decode(data); err != nil {
		panic(Fault{err})
	}
	return content
}

func (c *Cell[T, P]) readSpilled() (data []byte, ok bool) {
	read := c.spilled.Load()
	if read == nil {
		return nil, false
	}
	data, err := (*read)()
	// The scratch is closed once its pieces are saved, which may just have happened.
	if err != nil && c.ID() == 0 {
		panic(Fault{err})
	}
	return data, err == nil
}

func decode[T any, P Content[T]](at Ref) *T {
	content := P(new(T))
	if page, ok := any(content).(parent); ok {
		page.locate(at)
	}
	Read(at, func(data []byte) error {
		err := content.Decode(data)
		if p, ok := at.Source.(*patch); ok && err == nil {
			err = content.Patch(p.changes)
		}
		return err
	})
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

// Children implements [Piece].
func (c *Cell[T, P]) Children() []Piece {
	if _, isPage := any(P(nil)).(parent); !isPage {
		return nil
	}
	return any(P(c.Get())).(parent).children()
}

// Encode implements [Piece].
func (c *Cell[T, P]) Encode(dst []byte, children []ID) []byte {
	if data, spilled := c.readSpilled(); spilled {
		return append(dst, data...)
	}
	if len(children) > 0 {
		dst = wire.AppendBytes(dst, NewList(children))
	}
	return P(c.Get()).Encode(dst)
}

// Saved implements [Piece].
func (c *Cell[T, P]) Saved(at Ref) {
	size := c.Size()
	c.source = at.Source
	c.id.Store(uint64(at.ID))
	c.spilled.Store(nil)
	if size > 0 {
		at.Source.Loaded(c, size, CellSize)
	}
}

// Used implements [Piece].
func (c *Cell[T, P]) Used() bool { return c.flags.And(^uint32(used))&used != 0 }

// Evict implements [Piece].
func (c *Cell[T, P]) Evict() (freed int) {
	if content := c.content.Swap(nil); content != nil {
		return P(content).Size()
	}
	return 0
}
