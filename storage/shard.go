package storage

import (
	"sync"
	"time"

	"github.com/bitroll/bitroll/storage/internal/journal"
)

const (
	shardBits  = 8
	shardCount = 1 << shardBits
)

func shardOf(hash uint64) int { return int(hash >> (64 - shardBits)) }

// shardRange returns the lowest and highest hash of a shard.
func shardRange(shard int) (low, high uint64) {
	low = uint64(shard) << (64 - shardBits)
	return low, low | (1<<(64-shardBits) - 1)
}

// shard guards one range of hashes, in all databases.
//
// Its mutex is held only to look keys up and to write them back. In between, a
// transaction holds a claim on its keys, so that a long command or a disk read
// holds up nobody else in the shard. Claims are granted in order of arrival.
// A transaction has one claim in a shard and takes them in shard order, which
// rules out deadlock.
type shard struct {
	// What every transaction writes fits one cache line, which cores pass around.
	mu        sync.Mutex
	newest    *claim
	lastWrite journal.Position // whatever is read here may depend on the journal up to this
	tally     tally

	watches     map[string][]watch
	watchesGrew bool // beyond keptWatches
	_           [55]byte
}

// claim is a transaction's hold on its keys in one shard.
type claim struct {
	shard        int
	keys         []handle // in hash order
	all          bool     // of every key, declared or not
	writes       bool
	awaited      bool // by awaitWriters
	older, newer *claim
	wake         chan<- struct{} // set while the claim waits
}

// enter queues a claim and returns once it is granted. The mutex is held before
// and after.
func (s *shard) enter(c *claim, wake chan struct{}) {
	c.older, c.newer, c.awaited = s.newest, nil, false
	if s.newest = c; c.older == nil {
		return
	}
	if c.older.newer = c; c.blocked() {
		c.wake = wake
		s.mu.Unlock()
		<-wake
		s.mu.Lock()
	}
}

// leave gives up a claim and grants those that waited for it. The mutex is held.
func (s *shard) leave(c *claim) {
	if c.older != nil {
		c.older.newer = c.newer
	}
	if c.newer != nil {
		c.newer.older = c.older
	} else {
		s.newest = c.older
	}
	for waiting := c.newer; waiting != nil; waiting = waiting.newer {
		if waiting.wake != nil && !waiting.blocked() {
			waiting.wake <- struct{}{}
			waiting.wake = nil
		}
	}
	c.older, c.newer = nil, nil
}

func (c *claim) blocked() bool {
	for other := c.older; other != nil; other = other.older {
		if c.conflicts(other) {
			return true
		}
	}
	return false
}

func (c *claim) conflicts(other *claim) bool {
	if !c.writes && !other.writes {
		return false
	}
	if c.all || other.all {
		return true
	}
	few, many := c.keys, other.keys
	if len(few) > len(many) {
		few, many = many, few
	}
	for i := range few {
		h := &few[i]
		for j := searchHandles(many, h.hash); j < len(many) && many[j].hash == h.hash; j++ {
			if many[j].db == h.db && (h.access == Write || many[j].access == Write) {
				return true
			}
		}
	}
	return false
}

// awaitWriters returns once every claim that writes, and is here now, has left.
func (s *shard) awaitWriters() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := s.newest; c != nil; c = c.older {
		c.awaited = c.writes
	}
	for s.anyAwaited() {
		s.mu.Unlock()
		time.Sleep(100 * time.Microsecond)
		s.mu.Lock()
	}
}

func (s *shard) anyAwaited() bool {
	c := s.newest
	for c != nil && !c.awaited {
		c = c.older
	}
	return c != nil
}
