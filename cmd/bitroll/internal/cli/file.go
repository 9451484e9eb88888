package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// WriteNewFile makes a private file that appears whole or not at all, and never replaces one.
func WriteNewFile(path string, fill func(io.Writer) error) error {
	if err := checkAbsent(path); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	// A link fails where a rename would replace, but some file systems have none.
	if os.Link(file.Name(), path) != nil {
		if err := checkAbsent(path); err != nil {
			return err
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
	}
	return syncFolder(filepath.Dir(path))
}

func checkAbsent(path string) error {
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return UsageError(fmt.Sprintf("%s is a folder; name a file in it, such as %s", path, filepath.Join(path, "monday")))
	}
	return fmt.Errorf("%s exists, and bitroll never overwrites; choose another name", path)
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Folders cannot be synced there.
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
