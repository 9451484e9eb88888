package storage

import (
	"bytes"
	"fmt"
	"time"

	"github.com/bitroll/bitroll/storage/internal/format1"
	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// Index is the number of a record in the log, from 1. It is the same in every store
// that has the record.
type Index = journal.Index

// Coverage says exactly which records a snapshot holds.
type Coverage = journal.Coverage

// Tail reads a store's records in order, once they are durable.
type Tail = journal.Tail

// ErrGone is returned for records that only a [Snapshot] still has.
var ErrGone = journal.ErrGone

// LastIndex returns the index of the store's last record.
func (s *Store) LastIndex() Index { return s.journal.Last() }

// Tail returns a reader of the records after an index. The journal keeps a record
// until the second checkpoint after it, or a restart.
func (s *Store) Tail(after Index) (*Tail, error) { return s.journal.Tail(after) }

// Apply gives a follower the next record of another store, as one transaction. A
// record that it has already is ignored. A crash may take back the last records, so
// after a restart go on from [Store.LastIndex].
func (s *Store) Apply(index Index, record []byte) error {
	if !s.opts.Follower {
		return errNoFollower
	}
	s.follower.mu.Lock()
	defer s.follower.mu.Unlock()
	switch last := s.LastIndex(); {
	case index <= last:
		return s.Err()
	case index > last+1:
		return fmt.Errorf("record %d cannot follow record %d", index, last)
	case s.follower.installed.Has(index):
		// The snapshot had its effects, but the journal must leave no gap.
		s.journal.Append(s.epoch.Load(), bytes.Clone(record))
		return s.Err()
	}
	return s.follower.apply(record)
}

// applier applies records, in recovery and on a follower alike.
type applier struct {
	tx     *Tx
	parser types.Parser
	others []*value.Key
}

func (s *Store) newApplier() applier {
	tx := s.NewTx()
	tx.record.Replaying = true
	return applier{tx: tx}
}

// apply runs a whole record as one transaction, with no clock and no limits.
func (a *applier) apply(record []byte) error {
	tx, s := a.tx, a.tx.store
	operations, err := a.parser.Parse(record)
	if err != nil {
		return err
	}
	if err := s.checkDatabases(types.Databases(operations)); err != nil {
		return err
	}
	for i := range operations {
		a.declare(&operations[i])
	}
	return tx.Run(0, func() error {
		for i := range operations {
			if err := a.applyOne(&operations[i]); err != nil {
				return s.fail(fmt.Errorf("a record does not fit the data: %w", err))
			}
		}
		// The journal gets the record as it came, even if it changed nothing here.
		if tx.record.Touched = true; s.journal != nil {
			tx.record.Bytes = append(tx.record.Bytes[:0], record...)
		}
		return nil
	})
}

func (a *applier) declare(op *value.Operation) {
	tx := a.tx
	if op.Apply == nil {
		if op.Code == value.OpFlush && op.DB < len(tx.store.spaces) {
			tx.DeclareDatabase(op.DB, Write)
		}
		return
	}
	// A long record often works on one key, which needs only one handle.
	if n := len(tx.handles); n == 0 || !tx.handles[n-1].Writable() || tx.handles[n-1].DB() != op.DB || !bytes.Equal(tx.handles[n-1].Name(), op.Name) {
		tx.Declare(op.DB, op.Name, Write)
	}
	for _, other := range op.Others {
		switch {
		case other.Writable:
			tx.Declare(other.DB, other.Name, Write)
		case !other.Missing:
			tx.Declare(other.DB, other.Name, Read)
		}
	}
}

func (a *applier) applyOne(op *value.Operation) error {
	tx := a.tx
	switch {
	case op.Code == value.OpImport:
		tx.store.imports.Store(uint32(op.Argument))
	case op.Code == value.OpFlush && op.DB < len(tx.store.spaces):
		tx.Flush(op.DB)
	case op.Apply != nil:
		a.others = a.others[:0]
		for _, other := range op.Others {
			if other.Missing {
				a.others = append(a.others, new(value.Key))
			} else {
				a.others = append(a.others, tx.KeyIn(other.DB, other.Name))
			}
		}
		return op.Apply(tx.KeyIn(op.DB, op.Name), a.others)
	}
	return nil
}

// recoverJournal applies the journal of a run that did not end cleanly, and saves the
// result. Nothing is ever appended to that journal, so its torn tail cannot come
// back to life at a later start.
//
// It makes checkpoints on the way, so it keeps to the budget, and the next start
// goes on where a killed one had come.
func (s *Store) recoverJournal() error {
	state := s.disk.State()
	if !state.Journaled {
		if err := s.opts.judgeJournal(journal.CheckSpent(s.opts.files, state.Identity())); err != nil {
			return err
		}
		// After a failed sync this state can be read without being on the disk,
		// where the one before it needs the journal that is about to be replaced.
		return s.disk.SetState(state)
	}
	s.opts.Log.Debug("recovery started")
	started, a := time.Now(), s.newApplier()
	s.recovered = state.Mark.Index
	outcome, err := journal.Replay(s.opts.files, state.Identity(), state.Mark, func(record []byte) error {
		if s.recovered++; state.Holds.Has(s.recovered) {
			return nil
		}
		if err := a.apply(format1.Operations(&state, record)); err != nil || !s.checkpoints.due() {
			return err
		}
		s.opts.Log.Info("recovering from an unclean stop", "transactions", s.recovered-state.Mark.Index)
		return s.checkpoint(routineCheckpoint)
	})
	if err := s.opts.judgeJournal(err); err != nil {
		return err
	}
	if outcome.Torn {
		s.opts.Log.Warn("cut a torn tail off the journal, back to the last whole transaction")
	}
	if err := s.checkpoint(lastCheckpoint); err != nil {
		return err
	}
	s.opts.Log.Info("recovered from an unclean stop", "transactions", outcome.Records, "took", time.Since(started).Round(time.Millisecond))
	return nil
}

// judgeJournal decides what an error from reading the journal means for a start.
func (o Options) judgeJournal(err error) error {
	if o.cutJournal && journal.IsDamage(err) {
		return nil
	}
	return journal.Advise(err)
}

// Recover opens a folder and closes it again, which moves its journal into the
// database file. It is the [backup.Recoverer].
func Recover(dir string, databases int, cutJournal bool) error {
	s, err := Open(dir, Options{Databases: databases, cutJournal: cutJournal})
	if err != nil {
		return err
	}
	return s.Close()
}
