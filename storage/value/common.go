package value

import (
	"errors"
	"math"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/internal/wire"
)

// The operations that belong to no type, with their arguments.
const (
	opDelete   Opcode = 1  // nothing more
	opDeadline Opcode = 2  // deadline
	OpFlush    Opcode = 11 // nothing more, and the key is empty
	opRename   Opcode = 12 // database, key
	opCopy     Opcode = 13 // database, key
	OpImport   Opcode = 22 // the state of imports, and the key is empty
)

// Common reads back the operations that belong to no type.
var Common = map[Opcode]Parser{
	opDelete: func(_ *wire.Reader, op *Operation) {
		op.Apply = func(k *Key, _ []*Key) error { k.Delete(); return nil }
	},
	opDeadline: func(r *wire.Reader, op *Operation) {
		deadline := int64(r.Uvarint())
		op.Apply = func(k *Key, _ []*Key) error { k.SetDeadline(deadline); return nil }
	},
	opRename: parseTransfer((*Key).Rename),
	opCopy:   parseTransfer((*Key).Copy),
	OpFlush:  func(*wire.Reader, *Operation) {},
	OpImport: func(r *wire.Reader, op *Operation) { op.Argument = r.Number(math.MaxUint8) },
}

func parseTransfer(transfer func(from, to *Key)) Parser {
	return func(r *wire.Reader, op *Operation) {
		op.Others = []Other{{DB: int(r.Number(math.MaxInt32)), Name: r.Bytes(), Writable: true}}
		op.Apply = func(k *Key, others []*Key) error { transfer(k, others[0]); return nil }
	}
}

// Delete removes the key and reports whether it existed.
func (k *Key) Delete() bool {
	if k.kind == None {
		return false
	}
	k.Change()
	k.Clear()
	k.Log(opDelete)
	return true
}

// SetDeadline makes the key, if it exists, expire after a time in Unix
// milliseconds, or for 0 never.
func (k *Key) SetDeadline(unixMilli int64) {
	if k.kind != None && (unixMilli != 0 || k.deadline != 0) {
		k.Change()
		k.deadline = unixMilli
		k.Log(opDeadline, uint64(unixMilli))
	}
}

// Replace gives the key, in place of its value and deadline, what build makes of a
// missing key of the same name. Meanwhile it can still be read, and if build fails it
// stays as it is.
func (k *Key) Replace(build func(*Key) error) error {
	record := Record{Seed: k.record.Seed, Scratch: k.record.Scratch}
	var built Key
	built.Open(k.name, k.db, true, &record)
	if err := build(&built); err != nil {
		return err
	}
	if k.Delete(); built.Exists() {
		k.Change()
		k.Set(built.kind, built.Release())
		k.deadline = built.deadline
		k.record.EndOperation()
		k.record.Bytes, k.record.ReplayTime = append(k.record.Bytes, record.Bytes...), k.record.ReplayTime+record.ReplayTime
	}
	return nil
}

// MaxBuilt bounds the memory of a value that [Key.Replace] builds, with its record.
const MaxBuilt = 2 << 30

// ErrTooLarge refuses to build a value of more than MaxBuilt.
var ErrTooLarge = errors.New("the result would take more than 2 GB of memory")

// CheckSize is for the key that [Key.Replace] builds, after each element.
func (k *Key) CheckSize() error {
	if k.Held()+len(k.record.Bytes) > MaxBuilt {
		return ErrTooLarge
	}
	return nil
}

// Rename moves the key's value and deadline to another key, replacing it. It does
// nothing if the key is missing or is its own target.
func (k *Key) Rename(to *Key) {
	if k.transfer(opRename, to, (*Key).Release) {
		k.Change()
		k.Clear()
	}
}

// Copy is like [Key.Rename], but leaves the key as it is. The two values share
// their pieces, in memory and on disk, until one changes.
func (k *Key) Copy(to *Key) {
	k.transfer(opCopy, to, func(k *Key) piece.Value { return k.Value().Copy() })
}

func (k *Key) transfer(op Opcode, to *Key, pass func(*Key) piece.Value) bool {
	if k.kind == None || k == to {
		return false
	}
	to.Change()
	k.record.LinksKeys = true
	if short, ok := k.Short(); ok {
		to.SetBytes(short.AppendRange(make([]byte, 0, stored.MaxShort), 0, short.Len()))
	} else {
		to.Set(k.kind, pass(k))
	}
	to.deadline = k.deadline
	k.Log(op, uint64(to.db)).AddBytes(to.name)
	return true
}
