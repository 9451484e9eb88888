package backup

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// Cut describes what [CutJournal] did.
type Cut struct {
	// Report describes the folder before the cut. Its Transactions were kept.
	Report
	// Damage is why the journal was cut, or nil if there was no need.
	Damage error
	// Originals is the folder with the journal's files as they were.
	Originals string
}

// CutJournal is [Check], but gives up a journal from its first damage on, so that
// the folder opens again. The transactions before that go into the database file.
func CutJournal(ctx context.Context, dir string, recoverer Recoverer, progress func(done, total int64)) (cut Cut, err error) {
	if cut.Report, err = inspect(ctx, dir, progress); !journal.IsDamage(err) {
		return cut, err
	}
	cut.Damage = err
	if cut.Originals, err = keepJournal(dir); err != nil {
		return cut, err
	}
	return cut, recoverer(dir, cut.databases, true)
}

// keepJournal copies the journal's files into a new subfolder, durably.
func keepJournal(dir string) (kept string, err error) {
	if kept, err = os.MkdirTemp(dir, "journal.damaged-"); err != nil {
		return "", err
	}
	for _, name := range journal.FileNames() {
		if err := copyFile(folder.OS(kept), folder.OS(dir), name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", errors.Join(err, os.RemoveAll(kept))
		}
	}
	return kept, errors.Join(folder.OS(kept).Sync(), folder.OS(dir).Sync())
}

func copyFile(to, from folder.Folder, name string) error {
	original, err := os.Open(from.Path(name))
	if err != nil {
		return err
	}
	defer func() { _ = original.Close() }() // Nothing was written.
	file, err := to.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, 0), original)
	return errors.Join(err, file.Sync(), file.Close())
}
