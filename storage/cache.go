package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/internal/piece"
)

// pieceCache is the source of all saved pieces. It evicts the oldest first, but
// gives one that was used a second turn.
type pieceCache struct {
	store *Store
	reads atomic.Int64
	mu    sync.Mutex
	queue []cachedPiece
}

type cachedPiece struct {
	piece.Piece
	size int64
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
func (c *pieceCache) Loaded(p piece.Piece, size int) {
	const queueOverhead = 32
	entry := cachedPiece{p, int64(size + queueOverhead)}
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

// forget lets go of deleted pieces.
func (c *pieceCache) forget(deleted []piece.ID) {
	if len(deleted) == 0 {
		return
	}
	slices.Sort(deleted)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = slices.DeleteFunc(c.queue, func(p cachedPiece) bool {
		_, gone := slices.BinarySearch(deleted, p.ID())
		if gone {
			c.store.memory.cached.Add(-p.size)
		}
		return gone
	})
}
