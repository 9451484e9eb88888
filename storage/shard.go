package storage

import (
	"slices"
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
	mu        sync.Mutex
	claims    []*claim
	arrivals  uint64
	lastWrite journal.Position // whatever is read here may depend on the journal up to this
	watches   map[string][]watch
	tally     tally
	_         [32]byte // fills two cache lines
}

// claim is a transaction's hold on its keys in one shard.
type claim struct {
	shard   int
	keys    []handle // in hash order
	all     bool     // of every key, declared or not
	writes  bool
	arrival uint64
	wake    chan<- struct{} // set while the claim waits
}

// enter queues a claim and returns once it is granted. The mutex is held before
// and after.
func (s *shard) enter(c *claim, wake chan struct{}) {
	s.arrivals++
	c.arrival = s.arrivals
	s.claims = append(s.claims, c)
	if len(s.claims) > 1 && s.blocked(len(s.claims)-1) {
		c.wake = wake
		s.mu.Unlock()
		<-wake
		s.mu.Lock()
	}
}

// leave gives up a claim and grants those that waited for it. The mutex is held.
func (s *shard) leave(c *claim) {
	if len(s.claims) == 1 {
		s.claims = s.claims[:0]
		return
	}
	at := slices.Index(s.claims, c)
	s.claims = slices.Delete(s.claims, at, at+1)
	for i := at; i < len(s.claims); i++ {
		if waiting := s.claims[i]; waiting.wake != nil && !s.blocked(i) {
			waiting.wake <- struct{}{}
			waiting.wake = nil
		}
	}
}

func (s *shard) blocked(i int) bool {
	return slices.ContainsFunc(s.claims[:i], s.claims[i].conflicts)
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
	latest := s.arrivals
	for slices.ContainsFunc(s.claims, func(c *claim) bool { return c.writes && c.arrival <= latest }) {
		s.mu.Unlock()
		time.Sleep(100 * time.Microsecond)
		s.mu.Lock()
	}
}
