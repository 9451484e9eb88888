package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// Compaction is the size in bytes of a folder's files around [Compact].
type Compaction struct{ Before, After int64 }

// Recoverer moves a folder's journal into its database file, with room for that many
// databases. With cutJournal it gives up the journal from its first damage on. Only a
// store can do that, so callers pass storage.Recover.
type Recoverer func(dir string, databases int, cutJournal bool) error

var errJournaled = errors.New("the folder was not stopped cleanly")

// Compact rewrites the database of a folder that is not open, without its free
// space or any trace of what was deleted. It needs room for the new file, which
// replaces the old one only when it is whole and has passed [Check]. After a
// crash it first recovers the journal.
func Compact(ctx context.Context, dir string, recoverer Recoverer, progress func(done, total int64)) (sizes Compaction, err error) {
	if _, err := os.Stat(filepath.Join(dir, folder.DatabaseFile)); err != nil {
		return sizes, fmt.Errorf("no database to compact: %w", err)
	}
	if sizes.Before, err = folderSize(dir); err != nil {
		return sizes, err
	}
	if err = rewrite(ctx, dir, progress); errors.Is(err, errJournaled) {
		if err = recoverFolder(ctx, dir, recoverer); err == nil {
			err = rewrite(ctx, dir, progress)
		}
	}
	if err == nil {
		sizes.After, err = folderSize(dir)
	}
	return sizes, err
}

func recoverFolder(ctx context.Context, dir string, recoverer Recoverer) error {
	report, err := inspect(ctx, dir, nil) // Only the folder knows how many databases it has.
	if err != nil {
		return journal.Advise(err)
	}
	return recoverer(dir, report.databases, false)
}

func rewrite(ctx context.Context, dir string, progress func(done, total int64)) (err error) {
	lock, err := folder.Lock(dir)
	if err != nil {
		return err
	}
	d := Draft(dir)
	defer func() { err = errors.Join(err, d.Discard(), lock.Unlock()) }()
	db, err := disk.Open(folder.OS(dir), folder.DatabaseFile)
	if err != nil {
		return err
	}
	if err := errors.Join(d.copyLive(ctx, db, half(progress, 0)), db.Close()); err != nil {
		return err
	}
	if err := d.check(ctx, half(progress, 1)); err != nil {
		return fmt.Errorf("%s is left as it was, because its copy fails the check: %w", dir, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.Install()
}

// copyLive drafts a database with only what db's keys hold.
func (d Draft) copyLive(ctx context.Context, db *disk.DB, progress func(done, total int64)) error {
	if err := removeSpentJournal(folder.OS(d), db.State()); err != nil {
		return err
	}
	if err := d.Begin(); err != nil {
		return err
	}
	frozen, err := db.Freeze()
	if err != nil {
		return err
	}
	defer frozen.Close()
	return frozen.CopyTo(d.File(), func(done, total int64) error {
		progress(done, total)
		return ctx.Err()
	})
}

// removeSpentJournal removes the journal of a stop that was cut short after its
// last checkpoint, which may still hold deleted data.
func removeSpentJournal(dir folder.Folder, state disk.State) error {
	if state.Journaled {
		return errJournaled
	}
	if err := journal.CheckSpent(dir, state.Identity()); err != nil {
		return journal.Advise(err)
	}
	return journal.Remove(dir)
}

// folderSize adds up the store's own files.
func folderSize(dir string) (size int64, err error) {
	for _, name := range append(journal.FileNames(), folder.DatabaseFile, filepath.Join(draftFolder, folder.DatabaseFile)) {
		info, err := os.Stat(filepath.Join(dir, name))
		if err == nil {
			size += info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return size, nil
}
