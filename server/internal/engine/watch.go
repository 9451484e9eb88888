package engine

import (
	"slices"
	"sync/atomic"

	"github.com/bitroll/bitroll/storage"
)

const (
	// watchOverhead is about the memory that watching or tracking a key takes besides its name.
	watchOverhead = 256
	// maxKeptWatchBytes is the size of the longest list whose memory serves the next.
	maxKeptWatchBytes = 4 << 10
	watchNamesBlock   = 256
)

const (
	errWatchInMulti Error = "ERR WATCH inside MULTI is not allowed"
	errWatchFull    Error = "ERR the watched keys exceed the limit of 1 GB"
)

// A watchList is the keys that the next transaction depends on. Optimistic
// clients watch before every write, so a session reuses its list.
type watchList struct {
	watcher *storage.Watcher // nil before the first WATCH
	keys    []watchedKey
	names   []byte // holds the latest names; a full buffer is left to them
	size    int
	changed atomic.Bool
}

type watchedKey struct {
	db      int
	name    []byte
	existed bool
}

func watchKeys(c *Call, keys [][]byte) error {
	s := c.Session
	if s.queue.open {
		return errWatchInMulti
	}
	w := &s.watches
	if w.watcher == nil {
		// It need not hear of flushes. A flush changes only the keys that existed, and
		// EXEC notices that those are missing.
		w.watcher = c.Engine.Store.NewWatcher(func(storage.Event) { w.changed.Store(true) })
	}
	if err := w.add(c.Tx, s.db, keys); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func unwatchKeys(c *Call, _ [][]byte) error {
	c.Session.watches.reset()
	c.Reply.OK()
	return nil
}

func (w *watchList) add(tx *storage.Tx, db int, keys [][]byte) error {
	size := w.size
	for _, key := range keys {
		if size += len(key) + watchOverhead; size > maxQueuedBytes {
			return errWatchFull
		}
	}
	claim := func(access storage.Access, fn func()) error {
		for _, key := range keys {
			tx.Declare(db, key, access)
		}
		return tx.Run(db, func() error { fn(); return nil })
	}
	var anyExpired bool
	err := claim(storage.Read, func() {
		if anyExpired = slices.ContainsFunc(keys, tx.Expired); !anyExpired {
			w.watch(tx, keys)
		}
	})
	if err != nil || !anyExpired {
		return err
	}
	// Expired keys must go first, or their removal would count as a change.
	if err := claim(storage.Write, func() {}); err != nil {
		return err
	}
	return claim(storage.Read, func() { w.watch(tx, keys) })
}

// watch adds keys that are claimed.
func (w *watchList) watch(tx *storage.Tx, keys [][]byte) {
	for _, key := range keys {
		if !tx.Watch(w.watcher, tx.DB(), key) {
			continue
		}
		if len(key) > cap(w.names)-len(w.names) {
			w.names = make([]byte, 0, max(len(key), watchNamesBlock))
		}
		w.names = append(w.names, key...)
		w.keys = append(w.keys, watchedKey{tx.DB(), w.names[len(w.names)-len(key):], tx.Key(key).Exists()})
		w.size += len(key) + watchOverhead
	}
}

// reset leaves the names' bytes alone, since a running EXEC has declared them.
func (w *watchList) reset() {
	if len(w.keys) == 0 {
		return
	}
	w.watcher.Forget()
	w.changed.Store(false)
	if w.size > maxKeptWatchBytes {
		w.keys, w.names = nil, nil
	}
	w.keys, w.names, w.size = w.keys[:0], w.names[:0], 0
}

// declare keeps the keys from changing between the check and the commands.
func (w *watchList) declare(tx *storage.Tx) {
	for _, key := range w.keys {
		tx.Declare(key.db, key.name, storage.Read)
	}
}

// broken reports whether a key has changed, expired or been flushed. It changes tx's database.
func (w *watchList) broken(tx *storage.Tx) bool {
	for _, key := range w.keys {
		if tx.Select(key.db); key.existed && !tx.Key(key.name).Exists() {
			return true
		}
	}
	return w.changed.Load()
}
