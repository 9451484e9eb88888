package storage

// Glance is Declare, Run and CountRead for reading one key, which is most of
// what clients do. If the key is missing or a short string, fn works on a copy
// and holds no claim, so a writer may change the key before fn returns.
func (tx *Tx) Glance(db int, key []byte, fn func() error) error {
	tx.Declare(db, key, Read)
	if tx.tooLong {
		return tx.Run(db, fn)
	}
	h := &tx.handles[0]
	shard := shardOf(h.hash)
	sh := &tx.store.shards[shard]
	sh.mu.Lock()
	if !sh.claims.OnlyRead() {
		sh.mu.Unlock()
		return tx.Run(db, func() error { h.countRead(); return fn() })
	}
	tx.db, tx.depends = db, max(tx.depends, sh.lastWrite)
	if tx.lookUp(h, shard); h.fromDisk || h.flags&typed != 0 {
		sh.enter(tx.addClaim(shard, tx.handles), tx.beforeLongWait)
		sh.mu.Unlock()
		return tx.readClaimed(fn)
	}
	h.counted()
	tx.expireIfDue(h)
	h.countRead()
	tx.count(sh, h)
	sh.mu.Unlock()

	err := tx.store.Err()
	if err == nil {
		err = fn()
	}
	tx.reset()
	return err
}

// readClaimed is the rest of Run, for one key that has been acquired for reading.
func (tx *Tx) readClaimed(fn func() error) (err error) {
	defer tx.finish(&err)
	tx.keepToBudget()
	if err := tx.loadClaimed(); err != nil {
		return err
	}
	tx.handles[0].countRead()
	return fn()
}
