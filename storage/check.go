package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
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
			folder.OS(dir).Path(databaseFile), disk.ErrDamaged)
	}
	return report, adviseOnJournal(err)
}

func inspect(ctx context.Context, dir string, progress func(done, total int64)) (report Report, err error) {
	pass := func(n int64) disk.Proceed {
		show := half(progress, n)
		return func(done, total int64) error { show(done, total); return ctx.Err() }
	}
	files := folder.OS(dir)
	path := files.Path(databaseFile)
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
	keys := &Store{seed: state.Seed}
	report.Keys, err = db.Check(func(r disk.Record) error {
		if keys.hash(r.Key) != r.Hash {
			return errors.New("it is stored under a wrong hash")
		}
		return verifyValue(r, uncached{db})
	}, pass(1))
	if err == nil {
		err = report.readJournal(files, state)
	}
	return report, err
}

func verifyValue(r disk.Record, source piece.Source) (err error) {
	if r.Type == byte(KindString) {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			fault, isFault := cause.(piece.Fault)
			if !isFault {
				panic(cause)
			}
			err = fault.Err
		}
	}()
	value, err := decodeValue(r, source)
	if err != nil {
		return err
	}
	return value.Verify()
}

// uncached is a source of pieces that keeps none.
type uncached struct{ db *disk.DB }

func (u uncached) Read(id piece.ID, decode func([]byte) error) error {
	return u.db.ReadPiece(id, decode)
}

func (uncached) Crowded() bool { return false }

func (uncached) Loaded(p piece.Piece, _ int) { p.Evict() }

func (r *Report) readJournal(dir folder.Folder, state disk.State) error {
	if !state.Journaled {
		return journal.CheckSpent(dir, state.Identity())
	}
	tx := new(Store).NewTx()
	outcome, err := journal.Replay(dir, state.Identity(), state.Mark, func(record []byte) error {
		databases, err := tx.parseRecord(record)
		r.databases = max(r.databases, databases)
		return err
	})
	r.Transactions, r.Torn = outcome.Records, outcome.Torn
	return err
}

// parseRecord reads a journal record without applying it, and returns how many
// databases it needs.
func (tx *Tx) parseRecord(record []byte) (databases int, err error) {
	r := wire.NewReader(record)
	for r.Byte(); r.More(); tx.reset() {
		op, db, key := opcode(r.Byte()), int(r.Uvarint()), r.Bytes()
		if op == opRename || op == opCopy {
			ahead := r
			databases = max(databases, int(ahead.Uvarint())+1)
		}
		if tx.parseOperation(op, db, key, &r) == nil || r.Err() != nil {
			return 0, wire.ErrMalformed
		}
		databases = max(databases, db+1)
	}
	return databases, r.Err()
}
