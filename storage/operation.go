package storage

import (
	"encoding/binary"
	"time"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/wire"
)

// A journal record is one transaction: the low byte of its epoch, then its
// operations. Each starts with its code, a database and a key. Operations are
// resolved, so replaying them consults no clock. The codes are part of the format.
type opcode byte

const (
	opDelete         opcode = iota + 1 // nothing more
	opDeadline                         // deadline
	opPut                              // deadline, value
	opClearBit                         // offset
	opSetBit                           // offset
	opSetField                         // offset, width, value
	opGrow                             // length
	opSetRange                         // start, bytes
	opCombine                          // operator, sources
	opChangeBoard                      // a checkin.Change
	opFlush                            // (the key is empty)
	opRename                           // database, key
	opCopy                             // database, key
	opAddMembers                       // members
	opRemoveMembers                    // members
	opCombineSets                      // operator, sources
	opStoreSelection                   // one source, a checkin.Selection
	opImport                           // format, payload
	opMergeImport                      // format, payload
	opSetBits                          // bit, the gaps between ascending offsets
	opFill                             // first, last, bit
)

// log starts an operation, and adds its leading numbers.
func (tx *Tx) log(op opcode, db int, key []byte, numbers ...uint64) {
	record := tx.record
	if len(record) == 0 {
		record = append(record, byte(tx.epoch))
	}
	record = binary.AppendUvarint(append(record, byte(op)), uint64(db))
	record = wire.AppendBytes(record, key)
	for _, n := range numbers {
		record = binary.AppendUvarint(record, n)
	}
	tx.record = record
}

func (tx *Tx) logBytes(p []byte) { tx.record = wire.AppendBytes(tx.record, p) }

// clearForResult empties dest for a value computed from sources. It journals the
// operation instead of that value, so a replay owes the time since started.
func (tx *Tx) clearForResult(op opcode, dest *handle, sources []*handle, started time.Time, numbers ...uint64) {
	tx.owed.replayTime += time.Since(started)
	tx.change(dest)
	tx.log(op, dest.db, dest.key, numbers...)
	tx.logSources(sources)
	dest.clear()
}

// logSources adds the keys that an operation reads. One that is missing is
// recorded as such: it may only have expired, and a replay would still find it.
func (tx *Tx) logSources(sources []*handle) {
	tx.record = binary.AppendUvarint(tx.record, uint64(len(sources)))
	for _, h := range sources {
		if tx.record = wire.AppendBool(tx.record, h.kind != KindNone); h.kind != KindNone {
			tx.logBytes(h.key)
		}
	}
}

// loggedSources are the keys that logSources recorded, with nil for a missing one.
type loggedSources [][]byte

func (tx *Tx) declareSources(db int, r *wire.Reader) loggedSources {
	sources := make(loggedSources, r.Count())
	for i := range sources {
		if r.Bool() {
			sources[i] = r.Bytes()
			tx.Declare(db, sources[i], Read)
		}
	}
	return sources
}

func (s loggedSources) handles(tx *Tx) []*handle {
	handles := make([]*handle, len(s))
	for i, key := range s {
		if handles[i] = new(handle); key != nil {
			handles[i] = tx.handle(key)
		}
	}
	return handles
}

// replay applies the next operation of a record.
func (tx *Tx) replay(r *wire.Reader) error {
	op, db, key := opcode(r.Byte()), int(r.Uvarint()), r.Bytes()
	if err := tx.store.checkDatabase(db); err != nil {
		if op == opFlush {
			return nil // Anything in it would have been refused already.
		}
		return err
	}
	tx.Declare(db, key, Write)
	apply := tx.parseOperation(op, db, key, r)
	if apply == nil || r.Err() != nil {
		return wire.ErrMalformed
	}
	return tx.Run(db, apply)
}

// parseOperation reads an operation's arguments and declares its further keys.
func (tx *Tx) parseOperation(op opcode, db int, key []byte, r *wire.Reader) (apply func() error) {
	switch op {
	case opDelete:
		return func() error { tx.Delete(key); return nil }
	case opDeadline:
		deadline := int64(r.Uvarint())
		return func() error { tx.SetDeadline(key, deadline); return nil }
	case opPut:
		deadline, value := int64(r.Uvarint()), r.Bytes()
		return func() error { tx.Put(key, value, deadline); return nil }
	case opClearBit, opSetBit:
		offset := r.Uvarint()
		return func() error { return ignore(tx.SetBit(key, offset, op == opSetBit)) }
	case opSetBits:
		bit, offsets := r.Uvarint() == 1, readOffsets(r)
		return func() error { return ignore(tx.SetBits(key, offsets, bit)) }
	case opFill:
		first, last, bit := r.Uvarint(), r.Uvarint(), r.Uvarint() == 1
		return func() error { return ignore(tx.Fill(key, first, last, bit)) }
	case opSetField:
		offset, width, value := r.Uvarint(), uint(r.Uvarint()), r.Uvarint()
		return func() error { return tx.SetField(key, offset, width, value) }
	case opGrow:
		length := r.Uvarint()
		return func() error { return tx.Grow(key, length) }
	case opSetRange:
		start, p := r.Uvarint(), r.Bytes()
		return func() error { return tx.SetRange(key, start, p) }
	case opCombine:
		operator, sources := bitmap.Op(r.Uvarint()), tx.declareSources(db, r)
		return func() error { return ignore(tx.combine(operator, tx.handle(key), sources.handles(tx))) }
	case opChangeBoard:
		if change, err := checkin.DecodeChange(r.Bytes()); err == nil {
			return func() error { return ignore(tx.ChangeBoard(key, change)) }
		}
	case opRename, opCopy:
		toDB, toKey := int(r.Uvarint()), r.Bytes()
		if err := tx.store.checkDatabase(toDB); err != nil {
			return func() error { return err }
		}
		tx.Declare(toDB, toKey, Write)
		if op == opCopy {
			return func() error { tx.Copy(key, toDB, toKey); return nil }
		}
		return func() error { tx.Rename(key, toDB, toKey); return nil }
	case opAddMembers, opRemoveMembers:
		members := readMembers(r)
		return func() error { return ignore(tx.changeSet(op, key, members)) }
	case opCombineSets:
		operator, sources := set.Op(r.Uvarint()), tx.declareSources(db, r)
		return func() error { return ignore(tx.combineSets(operator, tx.handle(key), sources.handles(tx))) }
	case opStoreSelection:
		sources := tx.declareSources(db, r)
		if s, err := checkin.DecodeSelection(r.Bytes()); err == nil && len(sources) == 1 {
			return func() error { return ignore(tx.storeSelection(tx.handle(key), sources.handles(tx)[0], s)) }
		}
	case opImport, opMergeImport:
		format, payload := bitmap.Format(r.Uvarint()), r.Bytes()
		return func() error { return ignore(tx.importPayload(op, key, payload, format)) }
	case opFlush:
		tx.DeclareDatabase(db, Write)
		return func() error { tx.Flush(db); return nil }
	}
	return nil
}

// ignore drops the result that an operation once gave its client.
func ignore[T any](_ T, err error) error { return err }
