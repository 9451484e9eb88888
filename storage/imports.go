package storage

import "github.com/bitroll/bitroll/storage/value"

// ImportState is how far the last import into a store has come. It is as durable as
// the writes around it. The numbers are part of the format.
type ImportState uint8

// The states of an import.
const (
	NeverImported ImportState = iota
	// ImportUnfinished takes all writes to be the import's own.
	ImportUnfinished
	// ImportFinished lasts until the next write, other than a key's expiry.
	ImportFinished
	WrittenSinceImport
)

func (s ImportState) String() string {
	return [...]string{"none", "unfinished", "finished", "written_since"}[min(s, WrittenSinceImport)]
}

// ImportState returns how far the last import has come.
func (s *Store) ImportState() ImportState { return ImportState(s.imports.Load()) }

// SetImportState records a new state, between two transactions.
func (s *Store) SetImportState(state ImportState) error {
	tx := s.NewTx()
	err := tx.runAlone(func() error {
		tx.record.Log(value.OpImport, 0, nil, uint64(state))
		tx.record.Touched, tx.expired = true, len(tx.record.Bytes)
		s.imports.Store(uint32(state))
		return nil
	})
	if err != nil {
		return err
	}
	return tx.Sync()
}

// logWriteAfterImport adds to the record that it is a write after an import, if it
// may be the first. The state changes only once such a record is in the journal, so
// no later one can become durable without it.
func (tx *Tx) logWriteAfterImport() (logged bool) {
	if tx.store.ImportState() != ImportFinished || tx.record.Replaying || len(tx.record.Bytes) == tx.expired {
		return false
	}
	tx.record.Log(value.OpImport, 0, nil, uint64(WrittenSinceImport))
	return true
}
