package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
)

// scratch is a transaction's [piece.Scratch]. It lets the jobs that may change any
// number of pieces, such as BITOP and CHECKIN.TRIM, keep a share of the budget, and
// sends the rest to the spill file of the transaction's epoch.
type scratch struct {
	tx       *Tx
	admitted atomic.Int64
}

// Admit implements [piece.Scratch].
func (s *scratch) Admit(size int) bool {
	fits := s.admitted.Add(int64(size)) <= s.tx.store.share(jobShare)
	if !fits {
		s.admitted.Add(-int64(size))
	}
	return fits
}

// Write implements [piece.Scratch]. A failure stops the store, as does any other
// failure to write.
func (s *scratch) Write(encode func([]byte) []byte) func() ([]byte, error) {
	store := s.tx.store
	read, err := store.spills[s.tx.epoch&1].append(encode)
	if err != nil {
		panic(piece.Fault{Err: store.fail(err)})
	}
	store.checkpoints.request() // Spilled pieces are slow to read.
	return read
}

// reset ends a transaction.
func (s *scratch) reset() {
	if s.admitted.Load() != 0 {
		s.admitted.Store(0)
	}
}

// spillFile holds the spilled pieces of one epoch until its checkpoint has saved
// them. It is never synced or recovered: the journal has the operations that made them.
type spillFile struct {
	path string

	mu     sync.Mutex
	file   *os.File // nil while there are none
	size   int64
	buffer []byte
}

func (f *spillFile) append(encode func([]byte) []byte) (read func() ([]byte, error), err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return nil, err
		}
	}
	f.buffer = encode(f.buffer[:0])
	file, at, length, sum := f.file, f.size, len(f.buffer), xxh3.Hash(f.buffer)
	if _, err := file.WriteAt(f.buffer, at); err != nil {
		return nil, err
	}
	f.size += int64(length)
	return func() ([]byte, error) {
		data := make([]byte, length)
		_, err := file.ReadAt(data, at)
		if err == nil && xxh3.Hash(data) != sum {
			err = fmt.Errorf("%s: a checksum does not match; check the disk", file.Name())
		}
		return data, err
	}, nil
}

// remove deletes the file, or what a crash left of an earlier one.
func (f *spillFile) remove() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		err = f.file.Close()
	}
	f.file, f.size, f.buffer = nil, 0, nil
	if failure := os.Remove(f.path); !errors.Is(failure, fs.ErrNotExist) {
		err = errors.Join(err, failure)
	}
	return err
}

func (s *Store) removeSpills() error { return errors.Join(s.spills[0].remove(), s.spills[1].remove()) }
