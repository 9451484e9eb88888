package storage

import (
	"github.com/bitroll/bitroll/internal/piece"
)

// Rename moves a key's value and deadline to another key, replacing it. It does
// nothing if the key is missing or is its own target.
func (tx *Tx) Rename(key []byte, toDB int, toKey []byte) {
	from := tx.handle(key)
	if tx.transfer(opRename, from, tx.handleIn(toDB, toKey), func(v piece.Value) piece.Value { return v }) {
		tx.change(from)
		from.clear()
	}
}

// Copy is like [Tx.Rename], but leaves the key as it is. The two values share
// their pieces, in memory and on disk, until one changes.
func (tx *Tx) Copy(key []byte, toDB int, toKey []byte) {
	tx.transfer(opCopy, tx.handle(key), tx.handleIn(toDB, toKey), clone)
}

func (tx *Tx) transfer(op opcode, from, to *handle, pass func(piece.Value) piece.Value) bool {
	if from.kind == KindNone || from == to {
		return false
	}
	tx.change(to)
	if short, ok := from.short(); ok {
		to.setBytes(short)
	} else {
		to.setObject(pass(from.release()))
	}
	to.deadline = from.deadline
	tx.log(op, from.db, from.key, uint64(to.db))
	tx.logBytes(to.key)
	return true
}
