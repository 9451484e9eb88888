package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

const draftFolder = "bitroll.tmp"

// Draft is the path of a folder whose lock is held. In a subfolder, the holder makes
// another database file. Nothing in there counts, so a start removes what a crash left.
type Draft string

func (d Draft) dir() string { return filepath.Join(string(d), draftFolder) }

// File returns the path of the new database file.
func (d Draft) File() string { return filepath.Join(d.dir(), folder.DatabaseFile) }

// Begin makes the subfolder, empty.
func (d Draft) Begin() error {
	if err := d.Discard(); err != nil {
		return err
	}
	return os.Mkdir(d.dir(), 0o700)
}

// Discard removes the subfolder.
func (d Draft) Discard() error { return os.RemoveAll(d.dir()) }

func (d Draft) check(ctx context.Context, progress func(done, total int64)) error {
	_, err := Check(ctx, d.dir(), progress)
	return err
}

// Edit opens the draft's database for a moment.
func (d Draft) Edit(edit func(*disk.DB) error) error {
	db, err := disk.Open(folder.OS(d.dir()), folder.DatabaseFile)
	if err != nil {
		return err
	}
	return errors.Join(edit(db), db.Close())
}

// Install makes the draft the folder's database, whole or not at all.
func (d Draft) Install() error {
	file, err := os.OpenFile(d.File(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(d.File(), filepath.Join(string(d), folder.DatabaseFile)); err != nil {
		return err
	}
	return folder.OS(d).Sync()
}

// half reports one of two passes as its half of the whole work.
// progress may be nil.
func half(progress func(done, total int64), pass int64) func(done, total int64) {
	if progress == nil {
		return func(_, _ int64) {}
	}
	return func(done, total int64) { progress(pass*total+done, 2*total) }
}
