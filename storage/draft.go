package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

const draftFolder = "bitroll.tmp"

// draft is a subfolder in which the holder of a folder's lock makes another
// database file. Nothing in it counts, so [Open] removes what a crash left.
type draft struct{ parent string }

func (d draft) dir() string  { return filepath.Join(d.parent, draftFolder) }
func (d draft) file() string { return filepath.Join(d.dir(), databaseFile) }

func (d draft) begin() error {
	if err := d.discard(); err != nil {
		return err
	}
	return os.Mkdir(d.dir(), 0o700)
}

func (d draft) discard() error { return os.RemoveAll(d.dir()) }

func (d draft) check(ctx context.Context, progress func(done, total int64)) error {
	_, err := Check(ctx, d.dir(), progress)
	return err
}

// install makes the draft the folder's database, whole or not at all.
func (d draft) install() error {
	file, err := os.OpenFile(d.file(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(d.file(), filepath.Join(d.parent, databaseFile)); err != nil {
		return err
	}
	return folder.OS(d.parent).Sync()
}

// half reports one of two passes as its half of the whole work.
// progress may be nil.
func half(progress func(done, total int64), pass int64) func(done, total int64) {
	if progress == nil {
		return func(_, _ int64) {}
	}
	return func(done, total int64) { progress(pass*total+done, 2*total) }
}
