package storage

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/disk"
)

// pieceCache keeps saved pieces in memory. It evicts the oldest first, but
// gives one that was used a second turn.
type pieceCache struct {
	store *Store
	reads atomic.Int64
	// thrashUntil is the first epoch in which the last eviction no longer counts as recent.
	thrashUntil atomic.Uint64

	mu    sync.Mutex
	queue []cachedPiece
}

type cachedPiece struct {
	piece.Piece
	overhead int          // what counts against the budget even once the content is gone
	space    disk.SpaceID // through which it came
}

// pieceSource is the [piece.Source] of one space's values.
type pieceSource struct {
	*pieceCache
	space disk.SpaceID
}

// Read implements [piece.Source].
func (c *pieceCache) Read(id piece.ID, decode func([]byte) error) error {
	c.reads.Add(1)
	return c.store.disk.ReadPiece(id, decode)
}

// Crowded implements [piece.Source].
func (c *pieceCache) Crowded() bool {
	s := c.store
	return s.memory.used() > s.share(15) && s.memory.cached.Load() > s.share(cacheShare-1)
}

// Thrashing implements [piece.Source]. It outlasts a checkpoint, which makes room
// for a moment by forgetting the pieces that it has replaced.
func (c *pieceCache) Thrashing() bool { return c.store.epoch.Load() < c.thrashUntil.Load() }

// Unloaded implements [piece.Source].
func (c *pieceCache) Unloaded(size int) { c.store.memory.cached.Add(-int64(size)) }

// Loaded implements [piece.Source]. It evicts at once, because one command may
// read more than the budget.
func (c *pieceSource) Loaded(p piece.Piece, size, overhead int) {
	entry := cachedPiece{p, overhead + int(unsafe.Sizeof(cachedPiece{})), c.space}
	c.mu.Lock()
	c.queue = append(c.queue, entry)
	c.store.memory.cached.Add(int64(size + entry.overhead))
	c.mu.Unlock()
	c.trim()
}

func (c *pieceCache) tooLarge() bool {
	s := c.store
	return s.memory.used() > s.opts.MaxMemory && s.memory.cached.Load() > s.share(cacheShare)
}

func (c *pieceCache) trim() {
	if !c.tooLarge() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for reprieves := len(c.queue); len(c.queue) > 0 && c.tooLarge(); reprieves-- {
		oldest := c.queue[0]
		c.queue[0] = cachedPiece{}
		c.queue = c.queue[1:]
		if reprieves > 0 && oldest.Used() {
			c.queue = append(c.queue, oldest)
		} else if c.evict(oldest) > 0 {
			c.thrashUntil.Store(c.store.epoch.Load() + 2)
		}
	}
}

func (c *pieceCache) evict(p cachedPiece) (freed int) {
	freed = p.Evict()
	c.Unloaded(freed + p.overhead)
	return freed
}

// forget evicts the pieces that are probably garbage: those that a record has
// released, those of flushed spaces, and those that a patch has replaced.
func (c *pieceCache) forget(released []piece.ID, flushed map[disk.SpaceID]bool) {
	if len(released)+len(flushed) == 0 && !c.Thrashing() {
		return
	}
	slices.Sort(released)
	c.forgetIf(func(p cachedPiece) bool {
		_, found := slices.BinarySearch(released, p.ID())
		return found || flushed[p.space] || p.Size() == 0
	})
}

func (c *pieceCache) forgetIf(unwanted func(cachedPiece) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = slices.DeleteFunc(c.queue, func(p cachedPiece) bool {
		if !unwanted(p) {
			return false
		}
		c.evict(p)
		return true
	})
	if len(c.queue) < cap(c.queue)/4 {
		c.queue = slices.Clone(c.queue)
	}
}
