package storage

import (
	"bytes"
	"math/rand/v2"

	"github.com/bitroll/bitroll/storage/value"
)

// maxListed bounds how many keys one step of a walk handles under a shard's mutex.
const maxListed = 512

// A cursor is the leading 53 bits of a hash, because some clients hold it in a
// double. Keys that differ only in the other bits are met in the same step.
const (
	cursorShift = 64 - 53
	cursorLimit = 1 << (64 - cursorShift)
	belowCursor = 1<<cursorShift - 1
)

// hashAt returns the hash from which a cursor goes on. Version 0.1.0 handed out
// whole hashes, which a walk may carry across an upgrade.
func hashAt(cursor uint64) uint64 {
	if cursor >= cursorLimit {
		return cursor
	}
	return cursor << cursorShift
}

// ShareBefore returns about what share of the keys, from 0 to 1, a walk has met
// when it reaches a cursor.
func ShareBefore(cursor uint64) float64 { return float64(hashAt(cursor)) / (1 << 64) }

// Scan visits about count keys of the selected database, from a cursor on, and
// returns the next cursor, which is below 2^53. A walk starts and ends with 0. It
// meets each key that exists throughout exactly once, because a cursor is just a
// place in the order of hashes. visit must not keep the key.
func (tx *Tx) Scan(cursor uint64, count int, visit func(key []byte, kind value.Kind)) (next uint64, err error) {
	return tx.ScanLengths(cursor, count, func(key []byte, kind value.Kind, _ int) { visit(key, kind) })
}

// NotShort is the length that [Tx.ScanLengths] gives for all but short strings.
const NotShort = -1

// ScanLengths is [Tx.Scan] with the lengths of short strings, which cost nothing more.
func (tx *Tx) ScanLengths(cursor uint64, count int, visit func(key []byte, kind value.Kind, short int)) (next uint64, err error) {
	if len(tx.opened.byName) == 0 && tx.Size() == 0 { // Size looks at every handle.
		return 0, nil
	}
	for from := hashAt(cursor); ; {
		through, err := tx.listKeys(from, min(count, maxListed), func(k *listed) {
			if count--; k.deadline == 0 || !expired(k.deadline, tx.Now().UnixMilli()) {
				visit(k.key, k.kind, k.short)
			}
		})
		if from = through + 1; err != nil || from == 0 || count <= 0 {
			return from >> cursorShift, err
		}
	}
}

// RandomKey returns a key of the selected database, if it has any.
func (tx *Tx) RandomKey() (key []byte, ok bool, err error) {
	if key, ok := tx.sampleMemory(); ok {
		return key, true, nil
	}
	// Choosing among a few neighbours evens out the gaps between hashes.
	const neighbours = 4
	met := 0
	choose := func(candidate []byte, _ value.Kind) {
		if met++; rand.IntN(met) == 0 {
			key = bytes.Clone(candidate)
		}
	}
	for cursor, laps := rand.Uint64N(cursorLimit), 0; met == 0 && laps < 2 && err == nil; laps += one(cursor == 0) {
		cursor, err = tx.Scan(cursor, neighbours, choose)
	}
	return key, met > 0, err
}

// sampleMemory tries a few random records, if memory has all the keys and the
// transaction has changed none.
func (tx *Tx) sampleMemory() (key []byte, ok bool) {
	const attempts = 8
	sp := tx.space(tx.db)
	for i := 0; i < attempts && !ok && !tx.record.Touched && sp.cold.Load() == 0; i++ {
		shard := rand.IntN(shardCount)
		sh := &tx.store.shards[shard]
		sh.mu.Lock()
		if sec := sp.sections[shard]; sec != nil && sec.records.Len() > 0 {
			r := sec.records.Random()
			deadline, _ := r.Contents()
			if ok = r.Flags()&deleted == 0 && (deadline == 0 || !expired(deadline, tx.Now().UnixMilli())); ok {
				key, tx.depends = bytes.Clone(r.Key()), max(tx.depends, sh.lastWrite)
			}
		}
		sh.mu.Unlock()
	}
	return key, ok
}

// CursorAt returns the cursor from which [Tx.Scan] meets key, if it exists, in its first step.
// Several keys may share one.
func (tx *Tx) CursorAt(key []byte) uint64 { return tx.store.hash(key) >> cursorShift }
