package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The files that every folder of a store has.
const (
	DatabaseFile = "bitroll.db"
	LockFile     = "bitroll.lock"
)

// ErrInUse refuses a folder that another store or tool has open.
var ErrInUse = errors.New("the folder is in use by another Bitroll")

// Lock makes a folder if there is none, and takes it for this process alone.
func Lock(dir string) (*flock.Flock, error) {
	if err := Make(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, LockFile))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	return lock, err
}

// Make is os.MkdirAll with each new entry synced, or a power cut could take the
// whole folder away.
func Make(dir string) error {
	dir = filepath.Clean(dir)
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := Make(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return OS(parent).Sync()
}
