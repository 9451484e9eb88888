package storage

import (
	"bytes"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// A transaction is undone by reading its keys again, since nothing is written back
// before it ends, and then applying the part of its record that is to stay.
//
// That leaves the large values in memory, which are changed where they are. Copying
// one for each transaction would cost far more than a command. So it is copied once,
// and keeps the records that change it from then on.

// history is a large value as it once was, and the records that lead from there to
// its committed state. It ends when the value is captured, because the sweep may then
// take pieces that only base refers to.
type history struct {
	kind    value.Kind
	base    piece.Value
	held    int // by base
	records []byte
}

// A history ends when a new copy is cheaper than its records.
const (
	maxHistory       = 1 << 20
	maxHistoryRecord = 4 << 10
)

func (h *history) size() int {
	if h == nil {
		return 0
	}
	return h.held + cap(h.records)
}

// extended returns the history of a key that a transaction has changed, or nil if it ends.
func (h *history) extended(tx *Tx) *history {
	r := &tx.record
	if h == nil || r.LinksKeys || tx.flushed != nil || len(r.Bytes) > maxHistoryRecord || len(h.records) > maxHistory {
		return nil
	}
	h.records = append(h.records, r.Bytes...)
	return h
}

// DeclareUndo lets the next Run call [Tx.Undo].
func (tx *Tx) DeclareUndo() { tx.undoable = true }

// preserve gives a large value that may be undone a history, unless it has one.
func (tx *Tx) preserve(h *handle) {
	if h.inObject && h.history == nil && h.Writable() {
		base := h.Value().Copy()
		h.history = &history{kind: h.Kind(), base: base, held: base.Held()}
		tx.updateObject(h, func(o *object) { o.history, o.held = h.history, o.held+h.history.size() })
	}
}

// updateObject changes the object in a key's record, unless that has left memory.
func (tx *Tx) updateObject(h *handle, change func(*object)) {
	shard := shardOf(h.hash)
	tx.store.shards[shard].mu.Lock()
	defer tx.store.shards[shard].mu.Unlock()
	sec := tx.store.spaces[h.DB()].Load().sections[shard]
	if r := sec.records.Get(h.hash, h.Name()); r != nil {
		o := sec.object(objectIn(r))
		sec.objectBytes -= o.held
		change(o)
		sec.objectBytes += o.held
		sec.report(&tx.store.memory)
	}
}

// Savepoint is a moment in a transaction, between two operations.
type Savepoint struct {
	length     int
	touched    bool
	replayTime time.Duration
}

// Savepoint returns the present moment, for [Tx.Undo].
func (tx *Tx) Savepoint() Savepoint {
	tx.record.EndOperation()
	return Savepoint{len(tx.record.Bytes), tx.record.Touched, tx.record.ReplayTime}
}

// Gathered returns the memory that the transaction has taken besides values: its journal
// record, and the keys that it has opened on demand.
func (tx *Tx) Gathered() int { return len(tx.record.Bytes) + tx.opened.size }

// Undo takes back all that the transaction has written since a savepoint. What a
// [value.Key] returned before is no longer valid. A failure stops the store.
func (tx *Tx) Undo(to Savepoint) error {
	if !tx.undoable {
		panic("storage: undo of a transaction that was not declared so")
	}
	r := &tx.record
	if len(r.Bytes) == to.length && r.Touched == to.touched {
		return nil
	}
	kept := bytes.Clone(r.Bytes[:to.length])
	r.Replaying, tx.flushed = true, nil
	err := tx.rewind(kept)
	r.Bytes, r.Touched, r.ReplayTime, r.Replaying = append(r.Bytes[:0], kept...), to.touched, to.replayTime, false
	r.EndOperation()
	for i := range tx.handles {
		tx.expireIfDue(&tx.handles[i])
	}
	return tx.store.fail(err)
}

// rewind gives every key its committed state, and then applies a record.
func (tx *Tx) rewind(record []byte) error {
	a := applier{tx: tx}
	for i := range tx.handles {
		h := &tx.handles[i]
		if h.history != nil && h.Writable() {
			committed, err := h.history.replay(h, &a.parser, tx.record)
			if err != nil {
				return err
			}
			tx.updateObject(h, func(o *object) { o.value = committed })
		}
		if err := tx.reread(h); err != nil {
			return err
		}
	}
	operations, err := a.parser.Parse(record)
	for i := 0; i < len(operations) && err == nil; i++ {
		err = a.applyOne(&operations[i])
	}
	return err
}

// replay returns the committed value of a history's key.
func (h *history) replay(of *handle, parser *types.Parser, like value.Record) (piece.Value, error) {
	var k value.Key
	k.Open(of.Name(), of.DB(), true, &value.Record{Replaying: true, Seed: like.Seed, Scratch: like.Scratch})
	k.Set(h.kind, h.base.Copy())
	operations, err := parser.Parse(h.records)
	for i := 0; i < len(operations) && err == nil; i++ {
		if op := &operations[i]; op.Apply != nil && op.DB == of.DB() && bytes.Equal(op.Name, of.Name()) {
			err = op.Apply(&k, nil)
		}
	}
	return k.Release(), err
}
