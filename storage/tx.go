package storage

import (
	"fmt"
	"slices"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/internal/keylock"
	"github.com/bitroll/bitroll/storage/value"
)

// Access is what a transaction may do with a key.
type Access uint8

// Readers share a key. A writer has it alone.
const (
	Read Access = iota
	Write
)

// Tx runs one transaction after another, without allocating. It belongs to one
// goroutine at a time.
//
// This file is a transaction's life: it declares its keys, claims and loads them,
// runs, appends its record to the journal, writes its keys back and lets them go.
type Tx struct {
	store          *Store
	granted        chan struct{}
	beforeLongWait func()

	handles   []handle
	databases []keylock.Database // declared as a whole
	claims    []claim
	flushes   bool
	writes    bool
	tooLong   bool
	// traceless keeps what a transaction reads out of the cache and its figures.
	traceless bool
	// urgent keeps a transaction from waiting for a checkpoint.
	urgent   bool
	undoable bool
	isUse    bool
	opened   opened
	atCommit func()

	db      int
	epoch   uint64
	now     time.Time
	record  value.Record
	expired int            // how much of the record only deletes expired keys
	flushed map[int]*space // the spaces that replace flushed databases
	scratch scratch
	packed  []byte // room for one value on its way into a record

	keys    []*value.Key
	listing listing
	hints   []hint

	depends journal.Position // what must be durable before results are told
	owed    debt
}

// NewTx returns a handle for running transactions.
func (s *Store) NewTx() *Tx {
	// Smaller buffers would share cache lines with those of other goroutines.
	const lines = 128
	tx := &Tx{store: s, granted: make(chan struct{}, 1), beforeLongWait: func() {}, packed: make([]byte, 0, lines), claims: make([]claim, 0, 2)}
	tx.scratch.tx = tx
	tx.record = value.Record{Bytes: make([]byte, 0, lines), Seed: s.seed, Scratch: &tx.scratch}
	tx.claims[:1][0].Keys = make([]keylock.Key, 0, lines/16)
	tx.handles = make([]handle, 1, 2)
	tx.handles[0].SetBytes(tx.packed[:lines])
	tx.handles = tx.handles[:0]
	return tx
}

// BeforeLongWait has notify called when a transaction is about to wait behind a
// slow one, or for room in the budget. It must not use the store.
func (tx *Tx) BeforeLongWait(notify func()) { tx.beforeLongWait = notify }

// Declare names a key that the next Run will use. The key must stay unchanged
// until then.
func (tx *Tx) Declare(db int, key []byte, access Access) {
	if len(tx.handles) > maxDeclared && !tx.record.Replaying {
		return // Run will refuse.
	}
	if len(tx.handles) < cap(tx.handles) {
		tx.handles = tx.handles[:len(tx.handles)+1]
	} else {
		tx.handles = append(tx.handles, handle{})
	}
	h := &tx.handles[len(tx.handles)-1]
	h.Open(key, db, access == Write, &tx.record)
	h.hash = tx.store.hash(key)
	tx.writes = tx.writes || access == Write
	tx.tooLong = tx.tooLong || len(key) > maxKeyLength
}

// DeclareDatabase makes the next Run wait for and hold up a whole database: its
// writers, or for Write, everybody in it. Keys must still be declared.
func (tx *Tx) DeclareDatabase(db int, access Access) {
	use := keylock.Inspect
	if access == Write {
		use, tx.flushes, tx.writes = keylock.Flush, true, true
	}
	at, found := tx.findDatabase(db)
	if !found {
		tx.databases = slices.Insert(tx.databases, at, keylock.Database{DB: db})
	}
	tx.databases[at].Use = max(tx.databases[at].Use, use)
}

func (tx *Tx) findDatabase(db int) (at int, found bool) {
	return slices.BinarySearchFunc(tx.databases, db, func(d keylock.Database, db int) int { return d.DB - db })
}

// Run calls fn with database db selected, as one atomic step, and forgets the
// declarations. What fn wrote counts even if it returns an error.
func (tx *Tx) Run(db int, fn func() error) (err error) {
	defer tx.finish(&err)
	tx.db = db
	if err := tx.begin(); err != nil {
		return err
	}
	return fn()
}

// Key returns a declared key of the selected database, inside [Tx.Run].
func (tx *Tx) Key(name []byte) *value.Key { return &tx.handleIn(tx.db, name).Key }

// KeyIn is [Tx.Key] for any database.
func (tx *Tx) KeyIn(db int, name []byte) *value.Key { return &tx.handleIn(db, name).Key }

// Keys returns the [Tx.Key] of each name, in a slice that the next call overwrites.
func (tx *Tx) Keys(names [][]byte) []*value.Key {
	tx.keys = tx.keys[:0]
	for _, name := range names {
		tx.keys = append(tx.keys, tx.Key(name))
	}
	return tx.keys
}

// Select changes the database in which the transaction's keys are.
func (tx *Tx) Select(db int) { tx.db = db }

// DB returns the selected database.
func (tx *Tx) DB() int { return tx.db }

// Now returns the time, which stands still during a transaction.
func (tx *Tx) Now() time.Time {
	if tx.now.IsZero() {
		tx.now = tx.store.opts.Now()
	}
	return tx.now
}

// AtCommit has fn called once the running transaction is in the journal, before others
// can use its keys. It must be quick, and must not use the store.
func (tx *Tx) AtCommit(fn func()) { tx.atCommit = fn }

// DependOnAll makes [Tx.Sync] wait for every write so far, whoever made it.
func (tx *Tx) DependOnAll() { tx.depends = max(tx.depends, tx.store.journal.End()) }

// Sync returns once all that this Tx has written or seen is as durable as the
// store's policy demands. If it fails, those results must not be revealed.
func (tx *Tx) Sync() error {
	s := tx.store
	tx.payDebt()
	if s.SyncPolicy() == SyncEverySecond {
		return s.fail(s.journal.Write(tx.depends))
	}
	return s.fail(s.journal.Sync(tx.depends))
}

// Durable reports whether [Tx.Sync] has nothing to wait for.
func (tx *Tx) Durable() bool {
	written, synced := tx.store.journal.Progress()
	return synced >= tx.depends || written >= tx.depends && tx.store.SyncPolicy() == SyncEverySecond
}

// begin claims the declared keys and reads them into their handles.
func (tx *Tx) begin() error {
	switch {
	case tx.record.Replaying:
	case tx.tooLong:
		return errKeyTooLong
	case len(tx.handles) > maxDeclared:
		return errTooManyKeys
	case tx.writes && tx.store.opts.Follower:
		return ErrFollower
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
		c.Keys = append(c.Keys, keylock.Key{Hash: h.hash, DB: h.DB(), Write: h.Writable()})
		c.Writes = c.Writes || h.Writable()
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

// lookUp reads a key from memory into its handle. The shard's mutex is held.
func (tx *Tx) lookUp(h *handle, shard int) {
	h.Reset()
	h.space, h.flags, h.fromDisk, h.inObject = tx.space(h.DB()), 0, false, false
	h.history = nil
	if sec := h.space.sections[shard]; sec != nil {
		if r := sec.records.Get(h.hash, h.Name()); r != nil {
			sec.read(r, h)
			return
		}
	}
	h.fromDisk = h.space.cold.Load() > 0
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
		if err := tx.ready(&tx.handles[i]); err != nil {
			return err
		}
	}
	for i := range tx.handles {
		tx.expireIfDue(&tx.handles[i])
	}
	tx.expired = len(tx.record.Bytes)
	return nil
}

// ready finishes what lookUp began, without the shard's mutex.
func (tx *Tx) ready(h *handle) error {
	s := tx.store
	if h.fromDisk {
		if err := s.load(h); err != nil {
			s.noteDamage(err, []handle{*h})
			return err
		}
	}
	h.counted()
	if h.Writable() && h.flags&changedIn(tx.epoch-1) != 0 {
		s.captureEarly(h, tx.epoch-1)
		h.history = nil
	}
	if tx.undoable {
		tx.preserve(h)
	}
	return nil
}

// finish is deferred by Run. A value that could not be read from disk only
// fails the command, unless that leaves a write half done.
func (tx *Tx) finish(err *error) {
	cause := recover()
	fault, isFault := cause.(piece.Fault)
	switch {
	case isFault && tx.record.Touched:
		*err = tx.store.fail(fault.Err)
	case isFault:
		*err = fault.Err
	case cause != nil:
		_ = tx.store.fail(fmt.Errorf("a transaction panicked: %v", cause))
		defer panic(cause)
	}
	if isFault {
		tx.store.noteDamage(fault.Err, tx.handles)
	}
	if commitErr := tx.commit(); commitErr != nil {
		*err = commitErr
	}
	tx.reset()
}

// commit journals the transaction, writes its keys back and gives up its
// claims. In that order, nobody sees a change without learning its position.
func (tx *Tx) commit() error {
	s := tx.store
	err := s.Err()
	var position journal.Position
	if tx.opened.byName != nil {
		tx.sortOpened()
	}
	if tx.record.Touched && err == nil {
		position = tx.appendRecord()
		tx.publishCounts()
		for db, fresh := range tx.flushed {
			tx.announceFlush()
			s.replaceSpace(db, fresh)
		}
	}
	if tx.atCommit != nil && err == nil {
		tx.atCommit()
	}
	for i := range tx.claims {
		c := &tx.claims[i]
		sh := &s.shards[c.shard]
		sh.mu.Lock()
		if c.Writes {
			sh.lastWrite = max(sh.lastWrite, position)
		}
		for j := 0; j < len(c.handles) && !tx.traceless; j++ {
			h := &c.handles[j]
			tx.count(sh, h)
			if h.Changed() {
				tx.announce(sh, h)
			}
			if err == nil && (h.Changed() || h.fromDisk) {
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

func (tx *Tx) appendRecord() journal.Position {
	s := tx.store
	tx.owed.replayTime += tx.record.ReplayTime
	if s.journal == nil { // Recovery has the record in the old journal.
		return 0
	}
	endsImport := tx.logWriteAfterImport()
	tx.depends = s.journal.Append(tx.epoch, tx.record.Bytes)
	tx.owed.journalBytes += len(tx.record.Bytes)
	if endsImport {
		s.imports.Store(uint32(WrittenSinceImport))
	}
	return tx.depends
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
	if !h.Exists() && (!h.existed || !h.Changed()) {
		return // There was nothing to delete, or a reader found the key expired.
	}
	sec := h.space.section(shard)
	// The record may have been evicted meanwhile, or loaded by another reader.
	r := sec.records.Get(h.hash, h.Name())
	if h.existed && r == nil {
		h.space.cold.Add(-1)
	}
	if h.Changed() {
		if h.history != nil {
			h.history = h.history.extended(tx)
		}
		tx.owed.unsavedBytes[tx.epoch&1] += sec.write(h, r, changedIn(tx.epoch)|recent, &tx.packed)
		if !h.existed {
			sec.order.note(h.hash, h.Name())
		}
	} else if r == nil {
		sec.write(h, nil, 0, &tx.packed)
	}
	sec.report(&tx.store.memory)
}

func (tx *Tx) reset() {
	const keepHandles = 1024
	for i := range tx.handles {
		tx.handles[i].Close()
		tx.handles[i].space, tx.handles[i].history = nil, nil
	}
	tx.handles, tx.claims = tx.handles[:0], tx.claims[:0]
	if cap(tx.handles) > keepHandles {
		tx.handles, tx.claims, tx.keys = nil, nil, nil
	}
	r := &tx.record
	if r.Bytes, r.Touched, r.LinksKeys, r.ReplayTime = r.Bytes[:0], false, false, 0; cap(r.Bytes) >= journal.LargeRecord {
		r.Bytes = nil
	}
	tx.scratch.reset()
	tx.flushes, tx.writes, tx.tooLong, tx.undoable, tx.isUse, tx.atCommit = false, false, false, false, false, nil
	tx.databases, tx.now, tx.flushed = tx.databases[:0], time.Time{}, nil
}
