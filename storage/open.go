package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// Open opens the store in dir, creating it if there is none. After a crash it
// recovers the journal; otherwise it reads no values.
func Open(dir string, opts Options) (*Store, error) {
	if opts.Databases < 0 || opts.MaxMemory < 0 || opts.CheckpointBytes < 0 {
		return nil, errors.New("the number of databases, the memory budget and the checkpoint size cannot be negative")
	}
	s := &Store{opts: opts.withDefaults(dir), shards: new([shardCount]shard), uses: new(uses), failed: make(chan struct{}), stop: make(chan struct{})}
	s.close = sync.OnceValue(s.shutDown)
	s.SetSyncPolicy(opts.Sync)
	s.cache.store, s.draft = s, backup.Draft(dir)
	s.spills[0].path, s.spills[1].path = filepath.Join(dir, "spill.0"), filepath.Join(dir, "spill.1")
	s.spaces = make([]atomic.Pointer[space], s.opts.Databases)
	s.checkpoints.saved.at = s.opts.Now()
	s.uses.tick(s.opts.Now())
	s.uses.start = s.uses.now.Load()
	s.checkpoints.wanted = make(chan struct{}, 1)

	var err error
	if s.lock, err = folder.Lock(dir); err != nil {
		return nil, err
	}
	if s.disk, err = openDatabase(s.opts.files, s.opts.Seed); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	s.seed = s.disk.State().Seed
	s.epoch.Store(s.disk.State().Epoch + 1)
	for _, step := range []func() error{s.markUsed, s.draft.Discard, s.removeSpills, s.loadSpaces, s.recoverJournal, s.startJournal} {
		if err := step(); err != nil {
			return nil, errors.Join(err, s.removeSpills(), s.disk.Close(), s.lock.Unlock())
		}
	}
	if s.disk.LostMetaPage() {
		s.opts.Log.Warn("replaced a damaged meta page with its twin; check the disk", "file", filepath.Join(dir, folder.DatabaseFile))
	}
	s.every(time.Second, nil, s.journal.Confirm)
	s.every(checkpointInterval, s.checkpoints.wanted, s.Checkpoint)
	if s.opts.Follower {
		s.follower.applier = s.newApplier()
	} else {
		s.every(expiryInterval, nil, s.newExpirer().run)
	}
	return s, nil
}

// MakeFolder is os.MkdirAll with each new entry synced, or a power cut could
// take the whole folder away.
func MakeFolder(dir string) error { return folder.Make(dir) }

func openDatabase(dir folder.Folder, seed uint64) (*disk.DB, error) {
	path := dir.Path(folder.DatabaseFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := checkNeverUsed(dir); err != nil {
			return nil, err
		}
		if err := disk.Create(dir, folder.DatabaseFile, seed); err != nil {
			return nil, err
		}
	}
	return disk.Open(dir, folder.DatabaseFile)
}

// checkNeverUsed refuses a folder that has no database file but shows signs of one.
func checkNeverUsed(dir folder.Folder) error {
	for _, name := range append(journal.FileNames(), folder.LockFile) {
		if info, err := os.Stat(dir.Path(name)); err == nil && info.Size() > 0 {
			return fmt.Errorf("%s is missing, but %s shows that it was there; put it back, restore a backup into an empty folder, or empty this one to start afresh",
				dir.Path(folder.DatabaseFile), name)
		}
	}
	return nil
}

// markUsed gives the lock file a length. After a clean stop it is the only sign
// that the folder had a database.
func (s *Store) markUsed() error { return os.Truncate(s.lock.Path(), 1) }

// startJournal begins a new run. The database file learns of the journal only
// once that exists, so a missing journal is always an error.
func (s *Store) startJournal() (err error) {
	state := s.disk.State()
	state.Run++
	state.Journaled, state.Mark = true, journal.Mark{Index: s.resume(&state)}
	if s.journal, err = journal.Create(s.opts.files, state.Identity(), state.Mark.Index); err != nil {
		return err
	}
	if err := s.disk.SetState(state); err != nil {
		return errors.Join(err, s.journal.Close())
	}
	return nil
}

// resume readies the state of a file for a new stretch of journal, and returns the
// index after which that starts. A follower will be sent the records in the gaps of
// what the file holds. Any other store goes on without them.
func (s *Store) resume(state *disk.State) (last Index) {
	if state.Format1.Journal = false; !s.opts.Follower {
		state.Holds = Coverage{Through: state.Holds.Last()}
	}
	s.follower.installed = state.Holds
	return state.Holds.Through
}
