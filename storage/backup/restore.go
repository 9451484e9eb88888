package backup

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
	lock, err := folder.Lock(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := checkVacant(folder.OS(dir)); err != nil {
		return err
	}
	d := Draft(dir)
	defer func() { err = errors.Join(err, d.Discard()) }()
	if err := d.Receive(ctx, backup, progress); err != nil {
		return err
	}
	if err := d.Edit(renewIdentity); err != nil {
		return err
	}
	return d.Install()
}

func checkVacant(dir folder.Folder) error {
	for _, name := range append(journal.FileNames(), folder.DatabaseFile) {
		if _, err := os.Lstat(dir.Path(name)); err == nil {
			return fmt.Errorf("%s: %w", dir.Path(name), ErrOccupied)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Receive begins the draft with the database in a backup, and checks all of it.
// progress may be nil.
func (d Draft) Receive(ctx context.Context, backup io.Reader, progress func(done, total int64)) error {
	if err := d.Begin(); err != nil {
		return err
	}
	if err := d.unpack(contextReader{ctx, backup}, half(progress, 0)); err != nil {
		return err
	}
	if err := d.check(ctx, half(progress, 1)); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrBadBackup, err))
	}
	return nil
}

func (d Draft) unpack(backup io.Reader, progress func(done, total int64)) error {
	file, err := os.OpenFile(d.File(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(unwrapBackup(file, backup, progress), file.Close())
}

// renewIdentity keeps the original's journals from passing for the copy's.
func renewIdentity(db *disk.DB) error {
	state := db.State()
	state.Database = rand.Uint64()
	return db.SetState(state)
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
