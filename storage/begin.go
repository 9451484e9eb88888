package storage

import (
	"slices"
	"sort"
)

// begin claims the declared keys and reads them into their handles.
func (tx *Tx) begin() error {
	if tx.tooLong {
		return errKeyTooLong
	}
	if len(tx.handles) > maxDeclared {
		return errTooManyKeys
	}
	tx.keepToBudget()
	if len(tx.handles) == 1 && !tx.all {
		tx.addClaim(shardOf(tx.handles[0].hash), tx.handles, tx.writes)
	} else {
		tx.sortHandles()
		tx.planClaims()
	}
	for i := range tx.claims {
		tx.acquire(&tx.claims[i])
	}
	return tx.loadClaimed()
}

// loadClaimed reads the keys that were not in memory, and readies all for use.
func (tx *Tx) loadClaimed() error {
	s := tx.store
	// A failed store may hold half a write, so this comes after the wait for its keys.
	if err := s.Err(); err != nil {
		return err
	}
	tx.epoch = s.epoch.Load()
	for i := range tx.handles {
		h := &tx.handles[i]
		if h.fromDisk {
			if err := s.load(h); err != nil {
				return err
			}
		}
		h.counted()
		if h.access == Write && h.flags&changedIn(tx.epoch-1) != 0 {
			s.captureEarly(h, tx.epoch-1)
		}
	}
	for i := range tx.handles {
		tx.expireIfDue(&tx.handles[i])
	}
	return nil
}

type byHash []handle

func (s byHash) Len() int           { return len(s) }
func (s byHash) Less(i, j int) bool { return compareHandles(&s[i], &s[j]) < 0 }
func (s byHash) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

// sortHandles orders the handles and merges those of a repeated key. It only
// swaps them, since each owns a buffer.
func (tx *Tx) sortHandles() {
	if len(tx.handles) < 2 {
		return
	}
	sort.Sort((*byHash)(&tx.handles))
	last := 0
	for i := 1; i < len(tx.handles); i++ {
		if compareHandles(&tx.handles[last], &tx.handles[i]) == 0 {
			tx.handles[last].access = max(tx.handles[last].access, tx.handles[i].access)
			tx.handles[i].key = nil
		} else if last++; last != i {
			byHash(tx.handles).Swap(last, i)
		}
	}
	tx.handles = tx.handles[:last+1]
}

// planClaims makes one claim for each shard with declared keys, or for every shard.
func (tx *Tx) planClaims() {
	rest := tx.handles
	for shard := 0; len(rest) > 0 || tx.all && shard < shardCount; shard++ {
		if !tx.all {
			shard = shardOf(rest[0].hash)
		}
		n, writes := 0, tx.all && tx.writes
		for ; n < len(rest) && shardOf(rest[n].hash) == shard; n++ {
			writes = writes || rest[n].access == Write
		}
		tx.addClaim(shard, rest[:n], writes)
		rest = rest[n:]
	}
}

func (tx *Tx) addClaim(shard int, keys []handle, writes bool) *claim {
	tx.claims = slices.Grow(tx.claims, 1)[:len(tx.claims)+1]
	c := &tx.claims[len(tx.claims)-1]
	c.shard, c.keys, c.all, c.writes = shard, keys, tx.all, writes
	return c
}

// acquire waits for a claim and looks its keys up in memory.
func (tx *Tx) acquire(c *claim) {
	sh := &tx.store.shards[c.shard]
	sh.mu.Lock()
	sh.enter(c, tx.wake)
	tx.depends = max(tx.depends, sh.lastWrite)
	for i := range c.keys {
		tx.lookUp(&c.keys[i], c.shard)
	}
	sh.mu.Unlock()
}

// lookUp reads a key from memory into its handle. The shard's mutex is held.
func (tx *Tx) lookUp(h *handle, shard int) {
	h.clear()
	h.space, h.flags, h.changed, h.fromDisk = tx.store.spaces[h.db].Load(), 0, false, false
	if sec := h.space.sections[shard]; sec != nil {
		if r := sec.records.Get(h.hash, h.key); r != nil {
			sec.read(r, h)
			return
		}
	}
	h.fromDisk = h.space.cold.Load() > 0
}
