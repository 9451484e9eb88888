package storage

import (
	"errors"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// Those who wait for a key read its holder's handles, as the race detector sees.
func TestUndoBesideWaitingWriters(t *testing.T) {
	const writers, rounds = 2, 2000
	f, key, errUndo := newFixture(t, Options{}), []byte("k"), errors.New("undo")
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			tx := f.NewTx()
			for range rounds {
				err := run(tx, 0, Write, func(tx *Tx) error {
					if tx.Key(key).Kind() != value.None {
						t.Error("a write was not undone")
					}
					return tx.Tentatively(func() error { stringtype.Put(tx.Key(key), key, 0); return errUndo })
				}, string(key))
				if !errors.Is(err, errUndo) {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}
