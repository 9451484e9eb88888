package storage

import "bytes"

// find returns the handle of a declared key, or nil.
func (tx *Tx) find(db int, key []byte) *handle {
	const hashAbove = 4 // Comparing a few keys is quicker than hashing one.
	candidates := tx.handles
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
		if h := &candidates[i]; h.db == db && bytes.Equal(h.key, key) {
			return h
		}
	}
	return nil
}

// handle returns the handle of a key in the selected database.
func (tx *Tx) handle(key []byte) *handle { return tx.handleIn(tx.db, key) }

func (tx *Tx) appendHandles(dst []*handle, keys [][]byte) []*handle {
	for _, key := range keys {
		dst = append(dst, tx.handle(key))
	}
	return dst
}

func (tx *Tx) handleIn(db int, key []byte) *handle {
	// Most transactions have one key, and are asked for the very slice that declared it.
	if len(tx.handles) == 1 {
		if h := &tx.handles[0]; len(key) == len(h.key) && len(key) > 0 && &key[0] == &h.key[0] && h.db == db {
			return h
		}
	}
	h := tx.find(db, key)
	if h == nil {
		panic("storage: use of a key that was not declared")
	}
	return h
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
