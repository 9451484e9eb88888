package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/disk"
)

// pieceCache keeps saved pieces in memory. It evicts the oldest first, but
// gives one that was used a second turn.
type pieceCache struct {
	store *Store
	reads atomic.Int64
	mu    sync.Mutex
	queue []cachedPiece
}

type cachedPiece struct {
	piece.Piece
	size  int64
	space disk.SpaceID // through which it came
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

// Loaded implements [piece.Source]. It evicts at once, because one command may
// read more than the budget.
func (c *pieceSource) Loaded(p piece.Piece, size int) {
	const overhead = 64 // An entry, and spare room in the queue or a cell that only it holds.
	entry := cachedPiece{p, int64(size + overhead), c.space}
	c.mu.Lock()
	c.queue = append(c.queue, entry)
	c.store.memory.cached.Add(entry.size)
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
		} else {
			oldest.Evict()
			c.store.memory.cached.Add(-oldest.size)
		}
	}
}

// forget evicts the pieces that are probably garbage: those that a record has
// released, and those of flushed spaces.
func (c *pieceCache) forget(released []piece.ID, flushed map[disk.SpaceID]bool) {
	if len(released)+len(flushed) == 0 {
		return
	}
	slices.Sort(released)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = slices.DeleteFunc(c.queue, func(p cachedPiece) bool {
		if _, found := slices.BinarySearch(released, p.ID()); !found && !flushed[p.space] {
			return false
		}
		p.Evict()
		c.store.memory.cached.Add(-p.size)
		return true
	})
	if len(c.queue) < cap(c.queue)/4 {
		c.queue = slices.Clone(c.queue)
	}
}
