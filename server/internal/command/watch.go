package command

import (
	"bytes"
	"sync/atomic"

	"github.com/bitroll/bitroll/storage"
)

// watchOverhead is about the memory that watching or tracking a key takes besides its name.
const watchOverhead = 256

const (
	errWatchInMulti replyError = "ERR WATCH inside MULTI is not allowed"
	errWatchFull    replyError = "ERR the watched keys exceed the limit of 1 GB"
)

// A watchList is the keys that one transaction depends on. Nil is an empty list.
type watchList struct {
	watcher *storage.Watcher
	keys    []watchedKey
	size    int
	changed atomic.Bool
}

type watchedKey struct {
	db      int
	name    []byte
	existed bool
}

func newWatchList(store *storage.Store) *watchList {
	w := new(watchList)
	w.watcher = store.NewWatcher(func(e storage.Event) {
		if !e.Flush { // a flush counts only for keys that existed, and those are then missed
			w.changed.Store(true)
		}
	})
	return w
}

func watchKeys(c *call, keys [][]byte) error {
	s := c.session
	if s.queue.open {
		return errWatchInMulti
	}
	if s.watches == nil {
		s.watches = newWatchList(c.engine.store)
	}
	if err := s.watches.add(c.tx, s.db, keys); err != nil {
		return err
	}
	c.reply.OK()
	return nil
}

func unwatchKeys(c *call, _ [][]byte) error {
	c.session.unwatch()
	c.reply.OK()
	return nil
}

func (s *Session) unwatch() {
	if s.watches != nil {
		s.watches.watcher.Close()
		s.watches = nil
	}
}

func (w *watchList) add(tx *storage.Tx, db int, keys [][]byte) error {
	size := w.size
	for _, key := range keys {
		if size += len(key) + watchOverhead; size > maxQueuedBytes {
			return errWatchFull
		}
	}
	claim := func(access storage.Access, fn func() error) error {
		for _, key := range keys {
			tx.Declare(db, key, access)
		}
		return tx.Run(db, fn)
	}
	// This removes keys that have already expired, or their removal would count as a change.
	if err := claim(storage.Write, func() error { return nil }); err != nil {
		return err
	}
	return claim(storage.Read, func() error {
		for _, key := range keys {
			before := w.watcher.Len()
			// The count also stands still if another key changes just now, but then EXEC fails anyway.
			if tx.Watch(w.watcher, db, key); w.watcher.Len() > before {
				w.keys = append(w.keys, watchedKey{db, bytes.Clone(key), tx.Kind(key) != storage.KindNone})
				w.size += len(key) + watchOverhead
			}
		}
		return nil
	})
}

// declare keeps the keys from changing between the check and the commands.
func (w *watchList) declare(tx *storage.Tx) {
	if w == nil {
		return
	}
	for _, key := range w.keys {
		tx.Declare(key.db, key.name, storage.Read)
	}
}

// broken reports whether a key has changed, expired or been flushed. It changes tx's database.
func (w *watchList) broken(tx *storage.Tx) bool {
	if w == nil {
		return false
	}
	for _, key := range w.keys {
		if tx.Select(key.db); key.existed && tx.Kind(key.name) == storage.KindNone {
			return true
		}
	}
	return w.changed.Load()
}
