package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// ErrOccupied is returned by [Restore] for a folder with a database or a journal.
var ErrOccupied = errors.New("the folder already holds data")

// Restore makes dir, which need not exist, a store with the content of a
// backup. The database appears only once it is whole and has passed [Check].
func Restore(ctx context.Context, dir string, backup io.Reader, progress func(done, total int64)) (err error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := checkVacant(folder.OS(dir)); err != nil {
		return err
	}
	d := draft{dir}
	if err := d.begin(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.discard()) }()
	if err := d.unpack(contextReader{ctx, backup}, half(progress, 0)); err != nil {
		return err
	}
	if err := d.check(ctx, half(progress, 1)); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrBadBackup, err))
	}
	if err := d.renewIdentity(); err != nil {
		return err
	}
	return d.install()
}

func checkVacant(dir folder.Folder) error {
	for _, name := range append(journal.FileNames(), databaseFile) {
		if _, err := os.Lstat(dir.Path(name)); err == nil {
			return fmt.Errorf("%s: %w", dir.Path(name), ErrOccupied)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (d draft) unpack(backup io.Reader, progress func(done, total int64)) error {
	file, err := os.OpenFile(d.file(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(unwrapBackup(file, backup, progress), file.Close())
}

// renewIdentity keeps the original's journals from passing for the copy's.
func (d draft) renewIdentity() error {
	db, err := disk.Open(folder.OS(d.dir()), databaseFile)
	if err != nil {
		return err
	}
	state := db.State()
	state.Database = rand.Uint64()
	return errors.Join(db.SetState(state), db.Close())
}

// contextReader stops reading when its context ends.
type contextReader struct {
	ctx  context.Context
	from io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.from.Read(p)
}
