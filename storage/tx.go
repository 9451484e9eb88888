package storage

import (
	"fmt"
	"slices"
	"time"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/internal/keylock"
)

// Access is what a transaction may do with a key.
type Access uint8

// Readers share a key. A writer has it alone.
const (
	Read Access = iota
	Write
)

// Tx runs one transaction after another, without allocating. It belongs to one
// goroutine at a time. Its methods that take keys work only inside [Tx.Run], on
// declared keys. The values that they return must not be changed, nor used
// after the key's next write or the end of Run.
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

	db      int
	epoch   uint64
	now     time.Time
	record  []byte
	touched bool           // something was changed, perhaps in part
	flushed map[int]*space // the spaces that replace flushed databases

	listing listing
	hints   []hint

	depends journal.Position // what must be durable before results are told
	owed    debt
}

// NewTx returns a handle for running transactions.
func (s *Store) NewTx() *Tx {
	// Smaller buffers would share cache lines with those of other goroutines.
	const lines = 128
	tx := &Tx{store: s, granted: make(chan struct{}, 1), beforeLongWait: func() {}, record: make([]byte, 0, lines), claims: make([]claim, 0, 2)}
	tx.claims[:1][0].Keys = make([]keylock.Key, 0, lines/16)
	tx.handles = make([]handle, 1, 2)
	tx.handles[0].own.SetBytes(tx.record[:lines])
	tx.handles = tx.handles[:0]
	return tx
}

// BeforeLongWait has notify called when a transaction is about to wait behind a
// slow one, or for room in the budget. It must not use the store.
func (tx *Tx) BeforeLongWait(notify func()) { tx.beforeLongWait = notify }

// Declare names a key that the next Run will use. The key must stay unchanged
// until then.
func (tx *Tx) Declare(db int, key []byte, access Access) {
	if len(tx.handles) > maxDeclared {
		return // Run will refuse.
	}
	if len(tx.handles) < cap(tx.handles) {
		tx.handles = tx.handles[:len(tx.handles)+1]
	} else {
		tx.handles = append(tx.handles, handle{})
	}
	h := &tx.handles[len(tx.handles)-1]
	h.key, h.hash, h.db, h.access = key, tx.store.hash(key), db, access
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

// finish is deferred by Run. A value that could not be read from disk only
// fails the command, unless that leaves a write half done.
func (tx *Tx) finish(err *error) {
	cause := recover()
	fault, isFault := cause.(piece.Fault)
	switch {
	case isFault && tx.touched:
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

func (tx *Tx) reset() {
	const keepHandles = 1024
	for i := range tx.handles {
		h := &tx.handles[i]
		h.key, h.space, h.value = nil, nil, nil
		if h.own.Len() > bitmap.MaxShort {
			h.own = bitmap.Bitmap{}
		}
	}
	tx.handles, tx.claims, tx.record = tx.handles[:0], tx.claims[:0], tx.record[:0]
	if cap(tx.handles) > keepHandles {
		tx.handles, tx.claims = nil, nil
	}
	if cap(tx.record) >= journal.LargeRecord {
		tx.record = nil
	}
	tx.flushes, tx.writes, tx.tooLong, tx.touched = false, false, false, false
	tx.databases, tx.now, tx.flushed = tx.databases[:0], time.Time{}, nil
}

func (tx *Tx) replaying() bool { return tx.store.journal == nil }

// space returns a database as this transaction sees it.
func (tx *Tx) space(db int) *space {
	if tx.flushed != nil && tx.flushed[db] != nil {
		return tx.flushed[db]
	}
	return tx.store.spaces[db].Load()
}

// change marks a key as changed. It comes before any change in place.
func (tx *Tx) change(h *handle) {
	if h.access != Write {
		panic("storage: write to a key that was declared for reading")
	}
	h.changed, tx.touched = true, true
}
