package storage

import (
	"github.com/bitroll/bitroll/storage/internal/prefetch"
	"github.com/bitroll/bitroll/storage/internal/table"
)

// hint is a key that a coming transaction will probably use.
type hint struct {
	space *space
	hash  uint64
}

// Hint names a key for the next [Tx.Prefetch].
func (tx *Tx) Hint(db int, key []byte) {
	hash := tx.store.hash(key)
	prefetch.Line(&tx.store.shards[shardOf(hash)])
	tx.hints = append(tx.hints, hint{tx.store.spaces[db].Load(), hash})
}

// Prefetch starts to load the hinted keys into the processor's cache. A lookup
// misses that cache twice, which takes longer than the rest of a short command.
// Here the misses of many lookups overlap.
func (tx *Tx) Prefetch() {
	tx.eachHint((*table.Table).PrefetchSlot)
	tx.eachHint((*table.Table).PrefetchRecord)
	clear(tx.hints)
	tx.hints = tx.hints[:0]
}

func (tx *Tx) eachHint(load func(*table.Table, uint64)) {
	for _, h := range tx.hints {
		shard := shardOf(h.hash)
		if mu := &tx.store.shards[shard].mu; mu.TryLock() {
			if sec := h.space.sections[shard]; sec != nil {
				load(&sec.records, h.hash)
			}
			mu.Unlock()
		}
	}
}
