package storage

import "github.com/bitroll/bitroll/storage/internal/journal"

// commit journals the transaction, writes its keys back and gives up its
// claims. In that order, nobody sees a change without learning its position.
func (tx *Tx) commit() error {
	s := tx.store
	err := s.Err()
	var position journal.Position
	if tx.touched && err == nil {
		if !tx.replaying() {
			position = s.journal.Append(tx.record)
			tx.depends = position
			tx.owed.journalBytes += len(tx.record)
		}
		tx.publishCounts()
		for db, fresh := range tx.flushed {
			tx.announceFlush()
			s.replaceSpace(db, fresh)
		}
	}
	for i := range tx.claims {
		c := &tx.claims[i]
		sh := &s.shards[c.shard]
		sh.mu.Lock()
		if c.Writes {
			sh.lastWrite = max(sh.lastWrite, position)
		}
		for j := range c.handles {
			if tx.traceless {
				break
			}
			h := &c.handles[j]
			sh.tally.count(h)
			if h.changed {
				tx.announce(sh, h)
			}
			if err == nil && (h.changed || h.fromDisk) {
				tx.writeBack(h, c.shard)
			}
		}
		sh.claims.Leave(&c.Claim)
		sh.mu.Unlock()
		c.handles = nil
	}
	if tx.owed.large() {
		tx.payDebt()
	}
	return err
}

// publishCounts updates each space's counts in one step, so that a rename is
// never seen as two keys or none.
func (tx *Tx) publishCounts() {
	type sum struct {
		space          *space
		keys, expiring int64
	}
	sums := make([]sum, 0, 2)
	for i := range tx.handles {
		h := &tx.handles[i]
		keys, expiring := h.uncounted()
		if keys == 0 && expiring == 0 {
			continue
		}
		at := 0
		for at < len(sums) && sums[at].space != h.space {
			at++
		}
		if at == len(sums) {
			sums = append(sums, sum{space: h.space})
		}
		sums[at].keys += keys
		sums[at].expiring += expiring
	}
	for _, s := range sums {
		s.space.keys.Add(s.keys)
		s.space.expiring.Add(s.expiring)
	}
}

// writeBack stores a changed key, or caches one that came from disk. The
// shard's mutex is held.
func (tx *Tx) writeBack(h *handle, shard int) {
	if !h.existed && h.kind == KindNone || !h.changed && (!h.existed || h.kind == KindNone) {
		return
	}
	sec := h.space.section(shard)
	// The record may have been evicted meanwhile, or loaded by another reader.
	r := sec.records.Get(h.hash, h.key)
	if h.existed && r == nil {
		h.space.cold.Add(-1)
	}
	if h.changed {
		tx.owed.unsavedBytes[tx.epoch&1] += sec.write(h, r, changedIn(tx.epoch)|recent)
		if !h.existed {
			sec.order.note(h.hash, h.key)
		}
	} else if r == nil {
		sec.write(h, nil, 0)
	}
	sec.report(&tx.store.memory)
}
