package storage

import (
	"sync"
	"sync/atomic"
	"time"
)

// Shares of the memory budget, in sixteenths. Unsaved changes get much of it,
// because a checkpoint's cost depends more on the pages that it touches than on
// the keys in them.
const (
	checkpointShare = 6  // unsaved changes start a checkpoint
	waitShare       = 12 // unsaved changes make writers wait
	jobShare        = 2  // what one transaction's long jobs keep in memory before they spill
	cacheShare      = 4  // what cached pieces may keep however many keys want room
)

func (s *Store) share(sixteenths int64) int64 { return s.opts.MaxMemory / 16 * sixteenths }

// memory counts the bytes that the budget covers.
type memory struct {
	keys   atomic.Int64 // tables, and what objects hold
	saving atomic.Int64 // pieces that the running checkpoint has taken over
	cached atomic.Int64 // saved pieces
	// unsaved is the part of keys and saving that cannot be evicted, by the
	// parity of its epoch.
	unsaved [2]atomic.Int64

	evicting sync.Mutex
	hand     int // the shard to evict from next
}

func (m *memory) used() int64 { return m.keys.Load() + m.saving.Load() + m.cached.Load() }

func (m *memory) unsavedBytes() int64 { return m.unsaved[0].Load() + m.unsaved[1].Load() }

// debt is what a Tx has added to the store's counters but not yet reported.
// Reporting every write would have all cores fight over one cache line.
type debt struct {
	journalBytes int
	unsavedBytes [2]int
	replayTime   time.Duration
}

func (d *debt) large() bool {
	const limit = 16 << 10
	return d.journalBytes+d.unsavedBytes[0]+d.unsavedBytes[1] > limit
}

// payDebt reports the debt, and asks for a checkpoint if one is due.
func (tx *Tx) payDebt() {
	if tx.owed == (debt{}) {
		return
	}
	s, owed := tx.store, tx.owed
	tx.owed = debt{}
	current := s.epoch.Load() & 1 // The little that is owed to an ended epoch is forgiven.
	unsaved := s.memory.unsaved[current].Add(int64(owed.unsavedBytes[current]))
	journalBytes := s.checkpoints.journalBytes.Add(int64(owed.journalBytes))
	replayTime := time.Duration(s.checkpoints.replayTime.Add(int64(owed.replayTime)))
	if unsaved > s.share(checkpointShare) || journalBytes > s.opts.CheckpointBytes || replayTime > maxReplayTime {
		s.checkpoints.request()
	}
}

// keepToBudget makes room before a transaction claims anything.
func (tx *Tx) keepToBudget() {
	s := tx.store
	if s.memory.used() <= s.opts.MaxMemory/2 {
		return
	}
	for tx.writes && !tx.urgent && s.journal != nil && s.memory.unsavedBytes() > s.share(waitShare) && s.Err() == nil {
		finished := s.checkpoints.next()
		if s.memory.unsavedBytes() <= s.share(waitShare) {
			break
		}
		s.checkpoints.request()
		tx.beforeLongWait()
		select {
		case <-finished:
		case <-s.failed:
		}
	}
	if s.memory.used() > s.opts.MaxMemory {
		s.cache.trim()
		s.evictKeys()
	}
}

// evictKeys visits shards in turn until the budget holds, or it has done its share.
func (s *Store) evictKeys() {
	const visits = 8
	m := &s.memory
	if !m.evicting.TryLock() {
		return
	}
	defer m.evicting.Unlock()
	for i := 0; i < visits && m.used() > s.opts.MaxMemory; i++ {
		m.hand = (m.hand + 1) % shardCount
		s.shards[m.hand].mu.Lock()
		for db := range s.spaces {
			sp := s.spaces[db].Load()
			if sec := sp.sections[m.hand]; sec != nil {
				sp.cold.Add(int64(sec.evict()))
				sec.report(m)
			}
		}
		s.shards[m.hand].mu.Unlock()
	}
}
