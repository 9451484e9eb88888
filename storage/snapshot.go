package storage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

var errSnapshotOpen = errors.New("another backup is under way; try again when it has ended")

// Snapshot reads as a backup, which [Restore] turns into a folder. It holds a
// temporary file and nothing else, so a slow reader costs the store nothing.
type Snapshot struct {
	backup io.Reader
	size   int64
	close  func() error
}

// Snapshot copies the store as it is between two transactions, with every write
// that had finished before the call. Other transactions carry on. The copy takes
// room in the store's folder until it is closed, which must precede [Store.Close].
func (s *Store) Snapshot() (*Snapshot, error) {
	if !s.snapshotOpen.CompareAndSwap(false, true) {
		return nil, errSnapshotOpen
	}
	release := func() error {
		defer s.snapshotOpen.Store(false)
		return s.draft.discard()
	}
	file, err := s.copyToDraft()
	if errors.Is(err, disk.ErrDamaged) {
		s.noteDamage(err, nil)
	}
	if err != nil {
		return nil, errors.Join(err, release())
	}
	snapshot := &Snapshot{close: sync.OnceValue(func() error { return errors.Join(file.Close(), release()) })}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, snapshot.Close())
	}
	snapshot.backup, snapshot.size = wrapBackup(file, info.Size())
	return snapshot, nil
}

// Size returns the length of the whole backup.
func (s *Snapshot) Size() int64 { return s.size }

// Read implements [io.Reader].
func (s *Snapshot) Read(p []byte) (int, error) { return s.backup.Read(p) }

// Close removes the temporary file.
func (s *Snapshot) Close() error { return s.close() }

func (s *Store) copyToDraft() (*os.File, error) {
	if err := s.draft.begin(); err != nil {
		return nil, err
	}
	frozen, err := s.freeze()
	if err != nil {
		return nil, err
	}
	defer frozen.Close()
	frozen.State.Journaled, frozen.State.Mark = false, journal.Mark{}
	// The saved deadlines may count on deletions that only the journal has, so
	// the copy takes every section to be due for a search.
	due := slices.Repeat([]int64{1}, shardCount)
	for i, space := range frozen.State.Spaces {
		counts, err := frozen.Counts(space.ID)
		if err != nil {
			return nil, err
		}
		if counts.Expiring > 0 {
			frozen.State.Spaces[i].Deadlines = due
		}
	}
	if err := frozen.CopyTo(s.draft.file(), func(_, _ int64) error { return s.checkRoom() }); err != nil {
		return nil, err
	}
	return os.Open(s.draft.file())
}

// freeze holds the file still between two checkpoints, when it is whole.
func (s *Store) freeze() (*disk.Frozen, error) {
	if err := s.Checkpoint(); err != nil {
		return nil, err
	}
	s.checkpoints.running.Lock()
	defer s.checkpoints.running.Unlock()
	if err := s.Err(); err != nil {
		return nil, err
	}
	return s.disk.Freeze()
}

// checkRoom keeps a snapshot from filling the disk, which would stop the store.
func (s *Store) checkRoom() error {
	reserve := 2*s.opts.CheckpointBytes + 32<<20
	free, err := folder.OS(s.draft.parent).FreeBytes()
	if err == nil && free < reserve {
		return fmt.Errorf("%s has no room for a backup's temporary copy and %d MB for new writes; free some space", s.draft.parent, reserve>>20)
	}
	return err
}
