package storage

import (
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/storage/value"
)

// uses remembers when keys were last used, in Unix seconds. Keys share the slots, so
// that they take no memory each, and stay in the processor's cache. A shard's mutex
// guards the slots of its keys.
type uses struct {
	now   atomic.Uint32 // as of the last tick
	slots [1 << usesBits]uint32
	start uint32
}

const usesBits = 16

func (u *uses) tick(now time.Time) { u.now.Store(uint32(now.Unix())) }

func (u *uses) note(hash uint64) {
	// Writing the same again would take the cache line from other cores.
	if slot, now := &u.slots[hash>>(64-usesBits)], u.now.Load(); *slot != now {
		*slot = now
	}
}

// CountAsUse makes the next or the running transaction end its keys' idle time.
func (tx *Tx) CountAsUse() { tx.isUse = true }

// Idle returns for how many seconds a key has been unused at least. That starts again
// when the store is opened, and when a key that shares its slot is used.
func (tx *Tx) Idle(k *value.Key) int64 {
	s, hash := tx.store, tx.store.hash(k.Name())
	s.shards[shardOf(hash)].mu.Lock()
	defer s.shards[shardOf(hash)].mu.Unlock()
	return max(0, int64(s.uses.now.Load())-int64(max(s.uses.slots[hash>>(64-usesBits)], s.uses.start)))
}
