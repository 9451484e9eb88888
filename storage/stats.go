package storage

import "time"

// Stats describes a store. Counters start from zero when it is opened.
type Stats struct {
	Databases []DatabaseStats

	// UsedMemory is what counts against the budget, MaxMemory. Of that,
	// UnsavedBytes cannot leave memory before the next checkpoint.
	UsedMemory, MaxMemory, UnsavedBytes int64
	// DiskBytes is the size of the database file's contents, and JournalBytes
	// what a crash would have to replay.
	DiskBytes, JournalBytes int64

	// Keys that [Tx.CountRead] found and did not find.
	KeyspaceHits, KeyspaceMisses int64
	// Keys that were looked up in memory alone, and keys and pieces that were
	// looked up on disk.
	CacheHits, CacheMisses int64
	ExpiredKeys            int64
	// DamagedReads counts the reads that failed on the database file.
	DamagedReads int64

	// UnsavedChanges counts the writes to keys that only the journal has.
	UnsavedChanges int64
	Checkpoints    int64
	Checkpointing  bool
	// LastCheckpoint is when the database file was last brought up to date.
	LastCheckpoint time.Time

	Import ImportState
}

// DatabaseStats counts the keys of one database.
type DatabaseStats struct {
	Keys     int64
	Expiring int64
}

// tally is a shard's counters, guarded by its mutex.
type tally struct {
	lookups, diskLookups int64
	reads, missedReads   int64
	changes              int64
}

// count notes that a transaction is done with a key. The shard's mutex is held.
func (tx *Tx) count(sh *shard, h *handle) {
	if tx.isUse {
		tx.store.uses.note(h.hash)
	}
	t := &sh.tally
	t.lookups++
	t.diskLookups += int64(one(h.fromDisk))
	t.changes += int64(one(h.Changed()))
	t.reads, t.missedReads = t.reads+int64(h.reads), t.missedReads+int64(h.missedReads)
	h.reads, h.missedReads = 0, 0
}

// CountRead counts a read of a key as a hit or a miss in [Stats].
func (tx *Tx) CountRead(db int, key []byte) { tx.handleIn(db, key).countRead() }

func (h *handle) countRead() {
	h.reads++
	h.missedReads += int32(one(!h.Exists()))
}

func (s *Store) tally() (sum tally) {
	for i := range s.shards {
		s.shards[i].mu.Lock()
		t := s.shards[i].tally
		s.shards[i].mu.Unlock()
		sum = tally{
			sum.lookups + t.lookups, sum.diskLookups + t.diskLookups,
			sum.reads + t.reads, sum.missedReads + t.missedReads, sum.changes + t.changes,
		}
	}
	return sum
}

// Stats returns the store's present figures. They are not one atomic snapshot.
func (s *Store) Stats() Stats {
	saved, cutting := s.checkpoints.latest()
	t := s.tally()
	s.swapping.RLock()
	defer s.swapping.RUnlock()
	stats := Stats{
		UsedMemory: s.memory.used(), MaxMemory: s.opts.MaxMemory, UnsavedBytes: max(0, s.memory.unsavedBytes()),
		DiskBytes: s.disk.Size(), JournalBytes: int64(s.journal.End() - saved.position),
		KeyspaceHits: t.reads - t.missedReads, KeyspaceMisses: t.missedReads,
		CacheHits: t.lookups - t.diskLookups, CacheMisses: t.diskLookups + s.cache.reads.Load(),
		ExpiredKeys: s.expired.Load(), DamagedReads: s.DamagedReads(),
		UnsavedChanges: t.changes - saved.changes, Checkpoints: saved.count, Checkpointing: cutting, LastCheckpoint: saved.at,
		Import: s.ImportState(),
	}
	for db := range s.spaces {
		sp := s.spaces[db].Load()
		stats.Databases = append(stats.Databases, DatabaseStats{sp.keys.Load(), sp.expiring.Load()})
	}
	return stats
}
