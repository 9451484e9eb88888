package storage

import (
	"reflect"

	"github.com/bitroll/bitroll/internal/prefetch"
)

// hint is a key that a coming transaction will probably use.
type hint struct {
	space  *space
	hash   uint64
	object *object
}

// Hint names a key for the next [Tx.Prefetch].
func (tx *Tx) Hint(db int, key []byte) {
	hash := tx.store.hash(key)
	if n := len(tx.hints); n > 0 && tx.hints[n-1].hash == hash {
		return
	}
	prefetch.ForWriting(&tx.store.shards[shardOf(hash)])
	tx.hints = append(tx.hints, hint{space: tx.store.spaces[db].Load(), hash: hash})
}

// Prefetch starts to load the hinted keys into the processor's cache. A lookup
// is a chain of cache misses, which take longer than the rest of a short
// command. Following one link of all chains at a time overlaps them.
func (tx *Tx) Prefetch() {
	objects := 0
	tx.eachHint(func(sec *section, h *hint) {
		sec.records.PrefetchSlot(h.hash)
		objects += len(sec.objects)
	})
	tx.eachHint(func(sec *section, h *hint) { sec.records.PrefetchRecord(h.hash) })
	if objects > len(tx.hints) {
		tx.eachHint(prefetchObject)
		tx.eachHint(prefetchValue)
	}
	clear(tx.hints)
	tx.hints = tx.hints[:0]
}

func prefetchObject(sec *section, h *hint) {
	if r := sec.records.Guess(h.hash); r != nil && objectIn(r) != nil {
		h.object = sec.object(objectIn(r))
		prefetch.Line(h.object)
	}
}

func prefetchValue(_ *section, h *hint) {
	if h.object != nil && h.object.value != nil {
		prefetch.Line((*byte)(reflect.ValueOf(h.object.value).UnsafePointer()))
	}
}

// eachHint skips the hints whose shards are busy.
func (tx *Tx) eachHint(visit func(*section, *hint)) {
	for i := range tx.hints {
		h := &tx.hints[i]
		shard := shardOf(h.hash)
		if mu := &tx.store.shards[shard].mu; mu.TryLock() {
			if sec := h.space.sections[shard]; sec != nil {
				visit(sec, h)
			}
			mu.Unlock()
		}
	}
}

// Touches adds the memory of its own that a short transaction uses.
func (tx *Tx) Touches(lines *prefetch.Set) {
	if lines.Add(tx, tx.handles, tx.claims, tx.packed); cap(tx.claims) > 0 {
		lines.Add(tx.claims[:1][0].Keys)
	}
}
