package storage

import (
	"bytes"
	"cmp"
	"sort"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/table"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// handle is a declared key, with what the store must remember about it.
type handle struct {
	value.Key
	hash     uint64
	space    *space
	flags    table.Flags // of the record when it was read
	fromDisk bool
	inObject bool
	history  *history // of the object, or nil
	// existed and expires say how the key is counted in its space.
	existed, expires   bool
	reads, missedReads int32
}

// load reads a key from disk into its handle, but none of its pieces.
func (s *Store) load(h *handle) error {
	return s.disk.Get(h.space.id, h.hash, h.Name(), func(r disk.Record) error { return types.Load(&h.Key, &r, h.space.source) })
}

// counted notes that the handle's present state is what its space has counted.
func (h *handle) counted() { h.existed, h.expires = h.Exists(), h.Deadline() != 0 }

// uncounted returns how the handle changes its space's counts.
func (h *handle) uncounted() (keys, expiring int64) {
	if !h.Changed() {
		return 0, 0
	}
	return int64(one(h.Exists()) - one(h.existed)), int64(one(h.Deadline() != 0) - one(h.expires))
}

func compareHandles(a, b *handle) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return cmp.Or(cmp.Compare(a.DB(), b.DB()), bytes.Compare(a.Name(), b.Name()))
}

type byHash []handle

func (s byHash) Len() int           { return len(s) }
func (s byHash) Less(i, j int) bool { return compareHandles(&s[i], &s[j]) < 0 }
func (s byHash) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

// sortHandles orders the handles and merges those of a repeated key. It only
// swaps them, since each owns buffers.
func (tx *Tx) sortHandles() {
	if len(tx.handles) < 2 {
		return
	}
	sort.Sort((*byHash)(&tx.handles))
	last := 0
	for i := 1; i < len(tx.handles); i++ {
		if kept, h := &tx.handles[last], &tx.handles[i]; compareHandles(kept, h) == 0 {
			kept.Open(kept.Name(), kept.DB(), kept.Writable() || h.Writable(), &tx.record)
			h.Close()
		} else if last++; last != i {
			byHash(tx.handles).Swap(last, i)
		}
	}
	tx.handles = tx.handles[:last+1]
}

func (tx *Tx) handleIn(db int, key []byte) *handle {
	// Most transactions have one key, and are asked for the very slice that declared it.
	if len(tx.handles) == 1 {
		h := &tx.handles[0]
		if name := h.Name(); len(key) == len(name) && len(key) > 0 && &key[0] == &name[0] && h.DB() == db {
			return h
		}
	}
	h := tx.find(db, key)
	if h == nil {
		panic("storage: use of a key that was not declared")
	}
	return h
}

// find returns the handle of a declared key, or nil.
func (tx *Tx) find(db int, key []byte) *handle {
	const hashAbove = 4 // Comparing a few keys is quicker than hashing one.
	if tx.opened.byName != nil {
		if at, found := tx.opened.byName[watchedKey{db, string(key)}]; found {
			return &tx.handles[at]
		}
	}
	candidates := tx.declared()
	if len(candidates) > hashAbove {
		hash := tx.store.hash(key)
		candidates = candidates[searchHandles(candidates, hash):]
		same := 0
		for same < len(candidates) && candidates[same].hash == hash {
			same++
		}
		candidates = candidates[:same]
	}
	for i := range candidates {
		if h := &candidates[i]; h.DB() == db && bytes.Equal(h.Name(), key) {
			return h
		}
	}
	return nil
}

// searchHandles returns the index of the first handle with this hash or a higher one.
func searchHandles(sorted []handle, hash uint64) int {
	low, high := 0, len(sorted)
	for low < high {
		if middle := (low + high) / 2; sorted[middle].hash < hash {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
