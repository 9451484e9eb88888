package disk

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/bitroll/bitroll/internal/piece"
)

// runSize bounds a staged value, which is merged in a single transaction.
const runSize = 32 << 10

// Stage is a checkpoint that does not count yet.
type Stage struct {
	// Damage is why garbage could not be swept, which is no reason not to save.
	Damage error

	db        *DB
	epoch     uint64
	runs      uint64
	nextPiece uint64
	space     SpaceID
	run       []byte // records of space that are not yet in puts
	puts      []stagedPut
	size      int
	scratch   []byte
}

type stagedPut struct {
	piece      bool
	key, value []byte
}

// NewStage starts the checkpoint of an epoch after the published one.
func (db *DB) NewStage(epoch uint64) *Stage {
	return &Stage{db: db, epoch: epoch, nextPiece: db.state.nextPiece}
}

// AddPiece stores a piece, after any children, and returns its name. It can be read
// after Publish.
func (s *Stage) AddPiece(p piece.Piece, children []piece.ID) (piece.ID, error) {
	id := piece.NewID(s.nextPiece, piece.HeightAbove(children))
	s.nextPiece++
	s.scratch = p.Encode(s.scratch[:0], children)
	return id, s.add(stagedPut{true, newKey(uint64(id)), append(newValue(len(s.scratch)), s.scratch...)})
}

// AddBatch stores changed records. A space's batches must come in hash order.
func (s *Stage) AddBatch(space SpaceID, b *Batch) error {
	for _, item := range b.sorted() {
		if space != s.space || len(s.run) >= runSize {
			if err := s.endRun(); err != nil {
				return err
			}
		}
		if s.run == nil {
			s.space, s.run = space, binary.LittleEndian.AppendUint64(newValue(runSize+256), uint64(space))
		}
		s.run = append(s.run, b.entry(item)...)
	}
	return nil
}

// Publish makes the stage count, and state the database's state. Lookups see
// the staged records only after [DB.Merge].
func (s *Stage) Publish(state State) error {
	if err := s.endRun(); err != nil {
		return err
	}
	if err := s.flush(); err != nil {
		return err
	}
	state.Epoch, state.nextPiece = s.epoch, s.nextPiece
	return s.db.SetState(state)
}

func (s *Stage) endRun() error {
	if s.run == nil {
		return nil
	}
	run := s.run
	s.run, s.runs = nil, s.runs+1
	return s.add(stagedPut{false, newKey(s.epoch, s.runs), run})
}

func (s *Stage) add(put stagedPut) error {
	s.puts = append(s.puts, put)
	if s.size += 2*len(put.value) + 128; s.size < transactionCost {
		return nil
	}
	return s.flush()
}

func (s *Stage) flush() error {
	if len(s.puts) == 0 {
		return nil
	}
	if s.Damage == nil {
		if err := s.db.sweep(); errors.Is(err, ErrDamaged) {
			s.Damage = err
		} else if err != nil {
			return err
		}
	}
	puts := s.puts
	s.puts, s.size = nil, 0
	return s.db.update(func(w *writer) error {
		for _, put := range puts {
			bucket := w.stage
			if put.piece {
				bucket = w.pieces
			}
			if err := w.put(bucket, put.key, put.value); err != nil {
				return err
			}
		}
		return nil
	})
}

// dropUnpublished deletes what a stage had stored when a crash came.
func (db *DB) dropUnpublished() error {
	err := db.deleteRange(stageBucket, db.state.Epoch+1, math.MaxUint64)
	for height := 0; height < piece.MaxHeight && err == nil; height++ {
		err = db.deleteRange(piecesBucket, uint64(piece.NewID(db.state.nextPiece, height)), uint64(piece.NewID(0, height+1)))
	}
	return err
}

// deleteRange deletes the keys whose first number is at least low and below end.
func (db *DB) deleteRange(bucket []byte, low, end uint64) error {
	if found, err := db.hasRange(bucket, low, end); !found {
		return err
	}
	return db.repeat(func(w *writer) (bool, error) {
		from := w.tx.Bucket(bucket)
		key, value := from.Cursor().Seek(newKey(low))
		if key == nil || keyPart(key, 0) >= end {
			return false, nil
		}
		if _, err := unseal(key, value); err != nil {
			return false, err // Its key may only seem to be this high.
		}
		w.cost += pageCost
		return true, w.delete(from, key)
	})
}

// hasAny reports whether a bucket has a key. Asking first saves the two syncs of an
// empty commit.
func (db *DB) hasAny(bucket []byte) (bool, error) { return db.hasRange(bucket, 0, math.MaxUint64) }

func (db *DB) hasRange(bucket []byte, low, end uint64) (found bool, err error) {
	err = db.view(func(r *reader) error {
		key, _ := r.tx.Bucket(bucket).Cursor().Seek(newKey(low))
		found = key != nil && keyPart(key, 0) < end
		return nil
	})
	return found, err
}
