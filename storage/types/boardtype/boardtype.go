// Package boardtype is the type of check-in boards: their operations, and how the log
// holds those.
package boardtype

import (
	"errors"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/value"
)

// Kind is the number of the type.
const Kind value.Kind = 3

// The operations, with their arguments.
const (
	opChange value.Opcode = 10 // a checkin.Change
	opStore  value.Opcode = 17 // one source, a checkin.Selection
	opRead   value.Opcode = 32 // the payload of a whole board
)

// Type is the entry in the table of types.
var Type = &value.Type{
	Kind:       Kind,
	Name:       "checkin",
	Noun:       "board",
	Element:    "user",
	New:        func(seed uint64) piece.Value { return stored.Board(checkin.NewBoard(seed)) },
	Operations: map[value.Opcode]value.Parser{opChange: parseChange, opStore: parseStore, opRead: parseRead},
	Whole:      &value.Whole{Write: writeWhole, Read: readWhole},
}

var errOverBoard = errors.New("the destination holds a check-in board; name another key, or delete it first")

// view is what package checkin offers the store beyond its public methods.
type view interface {
	Board() *checkin.Board
	Apply(c checkin.Change, spill piece.Scratch) (changed int)
	Prefetch(names [][]byte, writer bool)
	Write(limit int) (payload []byte, ok bool)
	Read(payload []byte) error
}

// Get returns a key's board, or nil, which reads as an empty one.
func Get(k *value.Key) (*checkin.Board, error) {
	if k.Kind() != Kind {
		return nil, k.Expect(Kind)
	}
	return k.Value().(view).Board(), nil
}

// Prefetch readies a key's board, if it has one, for commands on these users.
func Prefetch(k *value.Key, names [][]byte) {
	if k.Kind() == Kind {
		k.Value().(view).Prefetch(names, k.Writable())
	}
}

// Change applies a change to a board and returns what [checkin.Board.Apply] does.
// The first change that changes something creates the board.
func Change(k *value.Key, change checkin.Change) (changed int, err error) {
	board, err := Get(k)
	if err != nil {
		return 0, err
	}
	r := k.Record()
	if board == nil {
		board = checkin.NewBoard(r.Seed)
	}
	if err := board.Check(change); err != nil {
		return 0, err
	}
	// Only the board can tell whether it changes, so count it as touched meanwhile.
	touched, v := r.Touched, stored.Board(board)
	r.Touched = true
	if changed = v.(view).Apply(change, r.Scratch); changed == 0 {
		r.Touched = touched
		return 0, nil
	}
	k.Change()
	k.Set(Kind, v)
	var buffer [128]byte
	k.Log(opChange).AddBytes(change.Encode(buffer[:0]))
	return changed, nil
}

func parseChange(r *wire.Reader, op *value.Operation) {
	change, err := checkin.DecodeChange(r.Bytes())
	if err != nil {
		r.Fail()
	}
	op.Apply = func(k *value.Key, _ []*value.Key) error { return value.Ignore(Change(k, change)) }
}

// Store replaces dest with the ids of a board's selected users (see
// [checkin.Board.IDs]), or deletes it if there are none, and returns their number.
// It does not replace a board, so that swapping the two keys cannot erase one.
func Store(dest, source *value.Key, s checkin.Selection) (count int, err error) {
	board, err := Get(source)
	if err != nil {
		return 0, err
	}
	if dest.Kind() == Kind && !dest.Record().Replaying {
		return 0, errOverBoard
	}
	started := time.Now()
	ids, err := board.IDs(s)
	if err != nil {
		return 0, err
	}
	if ids.Len() == 0 {
		dest.Delete()
		return 0, nil
	}
	dest.ClearForResult(opStore, []*value.Key{source}, started).AddBytes(s.Encode(nil))
	dest.SetText(ids)
	return int(ids.Count()), nil
}

func parseStore(r *wire.Reader, op *value.Operation) {
	op.ReadSources(r)
	s, err := checkin.DecodeSelection(r.Bytes())
	if err != nil || len(op.Others) != 1 {
		r.Fail()
	}
	op.Apply = func(k *value.Key, sources []*value.Key) error { return value.Ignore(Store(k, sources[0], s)) }
}

var errTooLong = errors.New("the board is too large for one payload; export it as CSV")

func writeWhole(k *value.Key, limit int) ([]byte, error) {
	payload, ok := k.Value().(view).Write(limit)
	if !ok {
		return nil, errTooLong
	}
	return payload, nil
}

func readWhole(k *value.Key, payload []byte) error {
	v, started := stored.Board(checkin.NewBoard(k.Record().Seed)), time.Now()
	if err := v.(view).Read(payload); err != nil {
		return err
	}
	k.Change()
	k.Set(Kind, v)
	r := k.Log(opRead)
	r.AddBytes(payload)
	r.ReplayTime += time.Since(started)
	return nil
}

func parseRead(r *wire.Reader, op *value.Operation) {
	payload := r.Bytes()
	op.Apply = func(k *value.Key, _ []*value.Key) error { return readWhole(k, payload) }
}
