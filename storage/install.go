package storage

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

var errOtherSeed = errors.New("the snapshot is from a store with another hash seed; restore it into an empty folder instead")

// Seed returns the seed of the hash that orders keys and members.
func (s *Store) Seed() uint64 { return s.seed }

// Install replaces all that the store holds with a [Snapshot] of a store that has the
// same seed, whole or not at all. Transactions carry on while it is received and
// checked, and then wait only for the files to be swapped. A follower goes on from
// [Store.LastIndex].
func (s *Store) Install(ctx context.Context, snapshot io.Reader) (err error) {
	if !s.drafting.CompareAndSwap(false, true) {
		return errSnapshotOpen
	}
	defer func() { err = errors.Join(err, s.releaseDraft()) }()
	if err := s.draft.Receive(ctx, snapshot, nil); err != nil {
		return err
	}
	if err := s.draft.Edit(s.checkFit); err != nil {
		return err
	}
	s.follower.mu.Lock()
	defer s.follower.mu.Unlock()
	s.checkpoints.running.Lock()
	defer s.checkpoints.running.Unlock()
	tx := s.newApplier().tx
	tx.urgent = true // No checkpoint can run now.
	return tx.runAlone(func() error {
		if err := s.swapInDraft(); err != nil {
			return s.fail(err)
		}
		tx.announceEverything()
		return nil
	})
}

// checkFit refuses a database that the running store could not take over.
func (s *Store) checkFit(db *disk.DB) error {
	if db.State().Seed != s.seed {
		return errOtherSeed
	}
	_, err := s.readSpaces(db)
	return err
}

// swapInDraft makes the draft the database file. The journal goes on in its other
// file, where the draft's state says that it starts. A crash before the rename
// therefore recovers the old data, and one after it the new.
func (s *Store) swapInDraft() error {
	ours := s.disk.State()
	err := s.draft.Edit(func(db *disk.DB) (err error) {
		state := db.State()
		state.Database, state.Run, state.Epoch, state.Journaled = ours.Database, ours.Run, ours.Epoch, true
		if state.Mark, err = s.journal.Restart(s.resume(&state)); err != nil {
			return err
		}
		return db.SetState(state)
	})
	if err != nil {
		return err
	}
	s.swapping.Lock()
	defer s.swapping.Unlock()
	if err := errors.Join(s.disk.Close(), s.removeSpills()); err != nil {
		return err
	}
	if err := s.draft.Install(); err != nil {
		return err
	}
	db, err := disk.Open(s.opts.files, folder.DatabaseFile)
	if err != nil {
		return fmt.Errorf("opening the installed snapshot: %w", err)
	}
	s.disk = db
	s.forgetMemory()
	return s.loadSpaces()
}

// forgetMemory drops all that was read or written. Nobody has a key.
func (s *Store) forgetMemory() {
	for db := range s.spaces {
		s.eachSection(s.spaces[db].Load(), func(sec *section) { sec.retire(&s.memory) })
	}
	s.cache.forgetIf(func(cachedPiece) bool { return true })
	s.memory.unsaved[0].Store(0)
	s.memory.unsaved[1].Store(0)
	saved, _ := s.checkpoints.latest()
	saved.position, saved.changes = s.journal.End(), s.tally().changes
	s.checkpoints.end(saved)
}
