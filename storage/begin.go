package storage

import (
	"slices"
	"sort"

	"github.com/bitroll/bitroll/storage/internal/keylock"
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
	if len(tx.handles) == 1 && len(tx.databases) == 0 {
		tx.addClaim(shardOf(tx.handles[0].hash), tx.handles)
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
				s.noteDamage(err, tx.handles[i:i+1])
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

// planClaims makes one claim for each shard with declared keys. A whole database
// needs one in every shard.
func (tx *Tx) planClaims() {
	rest, everywhere := tx.handles, len(tx.databases) > 0
	for shard := 0; len(rest) > 0 || everywhere && shard < shardCount; shard++ {
		if !everywhere {
			shard = shardOf(rest[0].hash)
		}
		n := 0
		for n < len(rest) && shardOf(rest[n].hash) == shard {
			n++
		}
		tx.addClaim(shard, rest[:n])
		rest = rest[n:]
	}
}

func (tx *Tx) addClaim(shard int, handles []handle) *claim {
	tx.claims = slices.Grow(tx.claims, 1)[:len(tx.claims)+1]
	c := &tx.claims[len(tx.claims)-1]
	c.shard, c.handles, c.Granted = shard, handles, tx.granted
	c.Keys, c.Databases, c.Writes = c.Keys[:0], tx.databases, tx.flushes
	for i := range handles {
		h := &handles[i]
		c.Keys = append(c.Keys, keylock.Key{Hash: h.hash, DB: h.db, Write: h.access == Write})
		c.Writes = c.Writes || h.access == Write
	}
	return c
}

// acquire waits for a claim and looks its keys up in memory.
func (tx *Tx) acquire(c *claim) {
	sh := &tx.store.shards[c.shard]
	sh.mu.Lock()
	sh.enter(c, tx.beforeLongWait)
	tx.depends = max(tx.depends, sh.lastWrite)
	for i := range c.handles {
		tx.lookUp(&c.handles[i], c.shard)
	}
	sh.mu.Unlock()
}

// holdOffFlushes keeps the selected database's blocks from being swept during a
// walk. A transaction that walks after declaring anything must have declared a
// key in that database, or all of it.
func (tx *Tx) holdOffFlushes() {
	if len(tx.claims) == 0 {
		tx.databases = append(tx.databases, keylock.Database{DB: tx.db, Use: keylock.Visit})
		tx.acquire(tx.addClaim(0, nil))
	}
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
