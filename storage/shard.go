package storage

import (
	"sync"
	"time"
	"unsafe"

	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/internal/keylock"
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
// holds up nobody else in the shard.
type shard struct {
	shardState
	_ [cacheLines - unsafe.Sizeof(shardState{})]byte
}

// cacheLines keeps each shard on lines of its own.
const cacheLines = 3 * 64

type shardState struct {
	// What every transaction writes fits one cache line, which cores pass around.
	// That line ends with the first word of claims.
	mu        sync.Mutex
	lastWrite journal.Position // whatever is read here may depend on the journal up to this
	tally     tally
	claims    keylock.Table

	watches     map[string][]watch
	watchesGrew bool // beyond keptWatches
}

// claim is a transaction's hold on its keys in one shard.
type claim struct {
	shard   int
	handles []handle // in hash order
	keylock.Claim
}

// enter queues a claim and returns once it is granted. The mutex is held before
// and after.
func (s *shard) enter(c *claim, beforeLongWait func()) {
	if !s.claims.Enter(&c.Claim) {
		s.mu.Unlock()
		if c.Stalled {
			beforeLongWait()
		}
		<-c.Granted
		s.mu.Lock()
	}
}

// awaitWriters returns once every claim that writes, and is here now, has left.
func (s *shard) awaitWriters() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.claims.MarkWriters(); s.claims.Marked() > 0; s.mu.Lock() {
		s.mu.Unlock()
		time.Sleep(100 * time.Microsecond)
	}
}
