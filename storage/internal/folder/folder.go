// Package folder is the file layer under the journal and the database file.
// Tests replace it to lose what was not synced, or to fail a write.
package folder

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// Folder is a directory of files.
type Folder interface {
	// Create makes an empty file, replacing any of that name.
	Create(name string) (File, error)
	// Open opens a file for reading.
	Open(name string) (File, error)
	Remove(name string) error
	Rename(from, to string) error
	// Sync makes the creation, removal and renaming of files durable.
	Sync() error
	// Commit runs change, which writes to the named file by its own means,
	// atomically, and syncs it.
	Commit(name string, change func() error) error
	// Path returns a file's name as messages show it.
	Path(name string) string
}

// File is an open file.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	// Sync makes the file's content and size durable.
	Sync() error
}

// OS is the [Folder] at a path of the operating system.
type OS string

// Create implements [Folder]. The file is private to its owner.
func (d OS) Create(name string) (File, error) {
	return d.open(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC)
}

// Open implements [Folder].
func (d OS) Open(name string) (File, error) { return d.open(name, os.O_RDONLY) }

func (d OS) open(name string, flag int) (File, error) {
	f, err := os.OpenFile(d.Path(name), flag, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

// Remove implements [Folder].
func (d OS) Remove(name string) error { return os.Remove(d.Path(name)) }

// Rename implements [Folder].
func (d OS) Rename(from, to string) error { return os.Rename(d.Path(from), d.Path(to)) }

// Commit implements [Folder].
func (OS) Commit(_ string, change func() error) error { return change() }

// Path implements [Folder].
func (d OS) Path(name string) string { return filepath.Join(string(d), name) }

// Sync implements [Folder].
func (d OS) Sync() error {
	if runtime.GOOS == "windows" {
		return nil // Directories cannot be synced there; NTFS logs their changes itself.
	}
	dir, err := os.Open(string(d))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
