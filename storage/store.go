package storage

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// Store is an open folder of keys. It is safe for concurrent use.
type Store struct {
	opts    Options
	seed    uint64
	lock    *flock.Flock
	disk    *disk.DB
	journal *journal.Journal // nil during recovery
	spaces  []atomic.Pointer[space]
	// epoch counts checkpoints. Every transaction belongs to the epoch in which
	// it gained its keys, and checkpoint n saves the effects of epochs up to n.
	epoch   atomic.Uint64
	policy  atomic.Int32
	failure atomic.Pointer[error]
	failed  chan struct{}

	shards      *[shardCount]shard // allocated alone, which aligns them
	lastSpace   atomic.Uint64
	memory      memory
	cache       pieceCache
	checkpoints checkpoints
	watchers    watchers
	expired     atomic.Int64
	damage      damageLog

	spills  [2]spillFile  // by the parity of their epoch
	imports atomic.Uint32 // an ImportState
	uses    *uses

	recovered Index // during recovery, the last record that was read
	follower  struct {
		mu sync.Mutex // taken before checkpoints.running
		applier
		installed Coverage // what the file held when it was opened
	}

	draft    backup.Draft
	drafting atomic.Bool
	// swapping guards disk for those who hold neither a claim nor checkpoints.running.
	swapping sync.RWMutex

	stop    chan struct{}
	workers sync.WaitGroup
	close   func() error
}

// Databases returns the number of databases.
func (s *Store) Databases() int { return len(s.spaces) }

// SyncPolicy returns what [Tx.Sync] waits for.
func (s *Store) SyncPolicy() SyncPolicy { return SyncPolicy(s.policy.Load()) }

// SetSyncPolicy changes what [Tx.Sync] waits for.
func (s *Store) SetSyncPolicy(p SyncPolicy) { s.policy.Store(int32(p)) }

// Failed is closed when the store has failed, and [Store.Err] says why.
func (s *Store) Failed() <-chan struct{} { return s.failed }

// Err returns the reason why the store refuses all work, or nil.
func (s *Store) Err() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Close saves all changes in the database file and removes the journal. No
// transaction may be running. A store that has failed returns that failure,
// and leaves its journal for the next [Open].
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	close(s.stop)
	s.workers.Wait()
	err := s.checkpoint(lastCheckpoint)
	s.failure.CompareAndSwap(nil, &ErrClosed)
	if err = errors.Join(err, s.journal.Close()); err == nil {
		err = journal.Remove(s.opts.files)
	}
	return errors.Join(err, s.removeSpills(), s.disk.Close(), s.lock.Unlock())
}

// fail stops the store for good if err is not nil, and returns err.
func (s *Store) fail(err error) error {
	if err != nil && s.failure.CompareAndSwap(nil, new(err)) {
		close(s.failed)
	}
	return err
}

func (s *Store) stopping() bool {
	select {
	case <-s.stop:
		return true
	default:
		return false
	}
}

// every runs work in the background at intervals, and whenever wake fires,
// until the store closes or fails.
func (s *Store) every(interval time.Duration, wake <-chan struct{}, work func() error) {
	s.workers.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-tick:
			case <-wake:
			case <-s.stop:
				return
			}
			if s.fail(work()) != nil {
				return
			}
		}
	})
}

func (s *Store) hash(key []byte) uint64 { return disk.Hash(key, s.seed) }
