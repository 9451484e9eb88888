package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

const (
	databaseFile = "bitroll.db"
	lockFile     = "bitroll.lock"
)

// Open opens the store in dir, creating it if there is none. After a crash it
// recovers the journal; otherwise it reads no values.
func Open(dir string, opts Options) (*Store, error) {
	if opts.Databases < 0 || opts.MaxMemory < 0 || opts.CheckpointBytes < 0 {
		return nil, errors.New("the number of databases, the memory budget and the checkpoint size cannot be negative")
	}
	s := &Store{opts: opts.withDefaults(dir), shards: new([shardCount]shard), failed: make(chan struct{}), stop: make(chan struct{})}
	s.close = sync.OnceValue(s.shutDown)
	s.SetSyncPolicy(opts.Sync)
	s.cache.store, s.draft = s, draft{dir}
	s.checkpoints.saved.at = s.opts.Now()
	s.checkpoints.wanted = make(chan struct{}, 1)

	var err error
	if s.lock, err = lockFolder(dir); err != nil {
		return nil, err
	}
	if s.disk, err = openDatabase(s.opts.files); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	for _, step := range []func() error{s.markUsed, s.draft.discard, s.loadSpaces, s.recoverJournal, s.startJournal} {
		if err := step(); err != nil {
			return nil, errors.Join(err, s.disk.Close(), s.lock.Unlock())
		}
	}
	if s.disk.LostMetaPage() {
		s.opts.Log.Warn("replaced a damaged meta page with its twin; check the disk", "file", filepath.Join(dir, databaseFile))
	}
	s.every(time.Second, nil, s.journal.Settle)
	s.every(checkpointInterval, s.checkpoints.wanted, s.Checkpoint)
	s.every(expiryInterval, nil, s.newExpirer().run)
	return s, nil
}

func lockFolder(dir string) (*flock.Flock, error) {
	if err := MakeFolder(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	return lock, err
}

// MakeFolder is os.MkdirAll with each new entry synced, or a power cut could
// take the whole folder away.
func MakeFolder(dir string) error {
	dir = filepath.Clean(dir)
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return folder.OS(parent).Sync()
}

func openDatabase(dir folder.Folder) (*disk.DB, error) {
	path := dir.Path(databaseFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := checkNeverUsed(dir); err != nil {
			return nil, err
		}
		if err := disk.Create(dir, databaseFile); err != nil {
			return nil, err
		}
	}
	return disk.Open(dir, databaseFile)
}

// checkNeverUsed refuses a folder that has no database file but shows signs of one.
func checkNeverUsed(dir folder.Folder) error {
	for _, name := range append(journal.FileNames(), lockFile) {
		if info, err := os.Stat(dir.Path(name)); err == nil && info.Size() > 0 {
			return fmt.Errorf("%s is missing, but %s shows that it was there; put it back, restore a backup into an empty folder, or empty this one to start afresh",
				dir.Path(databaseFile), name)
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
	state.Journaled, state.Mark = true, journal.Mark{}
	if s.journal, err = journal.Create(s.opts.files, state.Identity()); err != nil {
		return err
	}
	if err := s.disk.SetState(state); err != nil {
		return errors.Join(err, s.journal.Close())
	}
	return nil
}
