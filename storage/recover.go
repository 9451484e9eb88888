package storage

import (
	"time"

	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// recoverJournal replays the journal of a run that did not end cleanly, and saves the
// result. Nothing is ever appended to that journal, so its torn tail cannot
// come back to life at a later start.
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
	started, tx := time.Now(), s.NewTx()
	outcome, err := journal.Replay(s.opts.files, state.Identity(), state.Mark, func(record []byte) error {
		r := wire.NewReader(record)
		if r.Byte() == byte(state.Epoch) {
			return nil // It ended after the checkpoint's mark, but the checkpoint waited for it.
		}
		for r.More() {
			if err := tx.replay(&r); err != nil {
				return err
			}
		}
		return nil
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
