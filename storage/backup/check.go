package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/format1"
	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/types"
)

// Report describes a folder that [Check] has read.
type Report struct {
	// Keys counts the keys in the database file, without what the next start recovers.
	Keys int64
	// Bytes is the size of the database file, without the room at its end.
	Bytes int64
	// Unfinished reports that the last run did not stop cleanly.
	Unfinished bool
	// Transactions counts those that can be read in its journal.
	Transactions int
	// Torn reports that the journal ends in a write that was never known to be synced.
	Torn bool

	databases   int // how many a store needs to open the folder
	lostOneMeta bool
}

// Check verifies every checksum and invariant of a folder that is not in use,
// and changes nothing. It holds one piece of a value, or one frame of the
// journal, in memory at a time. progress may be nil.
func Check(ctx context.Context, dir string, progress func(done, total int64)) (Report, error) {
	report, err := inspect(ctx, dir, progress)
	if err == nil && report.lostOneMeta {
		err = fmt.Errorf("%s: %w (one of its two meta pages); all else is sound, and the next start repairs it",
			folder.OS(dir).Path(folder.DatabaseFile), disk.ErrDamaged)
	}
	return report, journal.Advise(err)
}

func inspect(ctx context.Context, dir string, progress func(done, total int64)) (report Report, err error) {
	pass := func(n int64) disk.Proceed {
		show := half(progress, n)
		return func(done, total int64) error { show(done, total); return ctx.Err() }
	}
	files := folder.OS(dir)
	path := files.Path(folder.DatabaseFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return report, fmt.Errorf("%s is missing; name the right folder, put the file back, or restore a backup", path)
	}
	db, err := disk.Inspect(path, pass(0))
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	state := db.State()
	report = Report{Bytes: db.Size(), Unfinished: state.Journaled, lostOneMeta: db.LostMetaPage()}
	for _, saved := range state.Spaces {
		report.databases = max(report.databases, saved.Database+1)
	}
	report.Keys, err = db.Check(func(r disk.Record) error {
		if disk.Hash(r.Key, state.Seed) != r.Hash {
			return errors.New("it is stored under a wrong hash")
		}
		return types.Verify(&r, state.Seed, piece.Uncached(db.ReadPiece))
	}, pass(1))
	if err == nil {
		err = report.readJournal(files, state)
	}
	return report, err
}

func (r *Report) readJournal(dir folder.Folder, state disk.State) error {
	if !state.Journaled {
		return journal.CheckSpent(dir, state.Identity())
	}
	var parser types.Parser
	outcome, err := journal.Replay(dir, state.Identity(), state.Mark, func(record []byte) error {
		operations, err := parser.Parse(format1.Operations(&state, record))
		r.databases = max(r.databases, types.Databases(operations))
		return err
	})
	r.Transactions, r.Torn = outcome.Records, outcome.Torn
	return err
}
