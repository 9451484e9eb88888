package storage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

var errSnapshotOpen = errors.New("another backup is under way; try again when it has ended")

// Snapshot reads as a backup, for [backup.Restore] or [Store.Install]. It holds a
// temporary file and nothing else, so a slow reader costs the store nothing.
type Snapshot struct {
	backup io.Reader
	size   int64
	holds  Coverage
	close  func() error
}

// Snapshot copies the store as it is between two transactions, with every write
// that had finished before the call. Other transactions carry on. The copy takes
// room in the store's folder until it is closed, which must precede [Store.Close].
func (s *Store) Snapshot() (*Snapshot, error) {
	if !s.drafting.CompareAndSwap(false, true) {
		return nil, errSnapshotOpen
	}
	file, holds, err := s.copyToDraft()
	if errors.Is(err, disk.ErrDamaged) {
		s.noteDamage(err, nil)
	}
	if err != nil {
		return nil, errors.Join(err, s.releaseDraft())
	}
	snapshot := &Snapshot{holds: holds, close: sync.OnceValue(func() error { return errors.Join(file.Close(), s.releaseDraft()) })}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, snapshot.Close())
	}
	snapshot.backup, snapshot.size = backup.Wrap(file, info.Size())
	return snapshot, nil
}

func (s *Store) releaseDraft() error {
	defer s.drafting.Store(false)
	return s.draft.Discard()
}

// Holds returns the records whose effects the snapshot has.
func (s *Snapshot) Holds() Coverage { return s.holds }

// Size returns the length of the whole backup.
func (s *Snapshot) Size() int64 { return s.size }

// Read implements [io.Reader].
func (s *Snapshot) Read(p []byte) (int, error) { return s.backup.Read(p) }

// Close removes the temporary file.
func (s *Snapshot) Close() error { return s.close() }

func (s *Store) copyToDraft() (file *os.File, holds Coverage, err error) {
	if err := s.draft.Begin(); err != nil {
		return nil, holds, err
	}
	frozen, err := s.freeze()
	if err != nil {
		return nil, holds, err
	}
	defer frozen.Close()
	frozen.State.Journaled, frozen.State.Mark = false, journal.Mark{}
	// The saved deadlines may count on deletions that only the journal has, so
	// the copy takes every section to be due for a search.
	due := slices.Repeat([]int64{1}, shardCount)
	for i, space := range frozen.State.Spaces {
		counts, err := frozen.Counts(space.ID)
		if err != nil {
			return nil, holds, err
		}
		if counts.Expiring > 0 {
			frozen.State.Spaces[i].Deadlines = due
		}
	}
	if err := frozen.CopyTo(s.draft.File(), func(_, _ int64) error { return s.checkRoom() }); err != nil {
		return nil, holds, err
	}
	file, err = os.Open(s.draft.File())
	return file, frozen.State.Holds, err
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
	free, err := folder.OS(s.draft).FreeBytes()
	if err == nil && free < reserve {
		return fmt.Errorf("%s has no room for a backup's temporary copy and %d MB for new writes; free some space", s.draft, reserve>>20)
	}
	return err
}
