package storage

import (
	"slices"
	"sync"
	"sync/atomic"
)

// AnyDB makes [Tx.Watch] follow a key's name in all databases.
const AnyDB = -1

// Event is a change to a key, or the flush of a database.
type Event struct {
	Key   []byte // valid only during the call
	Flush bool
	By    *Tx
}

// keptWatches is the size up to which an emptied map of watches is used again.
// A map never shrinks, so a larger one is dropped.
const keptWatches = 8

// Watcher hears of changes to the keys that it watches. Its methods belong to
// one goroutine at a time.
type Watcher struct {
	store  *Store
	notify func(Event)

	mu   sync.Mutex // taken after a shard's
	keys map[watchedKey]struct{}
	grew bool // keys has held more than keptWatches
}

type watchedKey struct {
	db   int
	name string
}

// watch is one watcher's interest in a name, kept in the name's shard.
type watch struct {
	watcher *Watcher
	db      int
}

// watchers are those that follow more than single keys.
type watchers struct {
	mu        sync.Mutex
	ofFlushes map[*Watcher]struct{}
	ofAllKeys atomic.Pointer[[]*Watcher]
}

// NewWatcher returns a watcher that calls notify for each event, on the
// writer's goroutine and before the change can be seen. notify must be quick
// and must not use the store.
func (s *Store) NewWatcher(notify func(Event)) *Watcher { return &Watcher{store: s, notify: notify} }

// Watch makes w hear of the next change to a declared key, once. It reports
// false if w was watching the key already.
func (tx *Tx) Watch(w *Watcher, db int, key []byte) (added bool) {
	sh := &tx.store.shards[shardOf(tx.store.hash(key))]
	sh.mu.Lock()
	defer sh.mu.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, watched := w.keys[watchedKey{db, string(key)}]; watched {
		return false
	}
	if w.keys == nil {
		w.keys = make(map[watchedKey]struct{})
	}
	if sh.watches == nil {
		sh.watches = make(map[string][]watch)
	}
	name := string(key)
	w.keys[watchedKey{db, name}] = struct{}{}
	sh.watches[name] = append(sh.watches[name], watch{w, db})
	w.grew, sh.watchesGrew = w.grew || len(w.keys) > keptWatches, sh.watchesGrew || len(sh.watches) > keptWatches
	return true
}

// WatchFlushes makes w hear of every flush, until [Watcher.Close].
func (w *Watcher) WatchFlushes() {
	all := &w.store.watchers
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.ofFlushes == nil {
		all.ofFlushes = make(map[*Watcher]struct{})
	}
	all.ofFlushes[w] = struct{}{}
}

// WatchAll makes w hear of every change, until [Watcher.Forget].
func (w *Watcher) WatchAll() { w.setWatchAll(true) }

// Len returns the number of keys that w watches.
func (w *Watcher) Len() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.keys)
}

// Forget ends all of w's watches. None that [Tx.Watch] began is heard of after it returns.
func (w *Watcher) Forget() {
	w.setWatchAll(false)
	w.mu.Lock()
	keys := w.keys
	w.keys = nil
	w.mu.Unlock()
	for key := range keys {
		sh := &w.store.shards[shardOf(w.store.hash([]byte(key.name)))]
		sh.mu.Lock()
		sh.removeWatches(key.name, func(each watch) bool { return each.watcher == w })
		sh.mu.Unlock()
	}
	if !w.grew { // No shard leads a writer to w any more, so this needs no lock.
		clear(keys)
		w.keys = keys
	}
	w.grew = false
}

// Close ends all of w's watches, and its interest in flushes.
func (w *Watcher) Close() {
	w.Forget()
	w.store.watchers.mu.Lock()
	defer w.store.watchers.mu.Unlock()
	delete(w.store.watchers.ofFlushes, w)
}

func (w *Watcher) setWatchAll(wanted bool) {
	all := &w.store.watchers
	if slices.Contains(all.ofEverything(), w) == wanted {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(all.ofEverything()), func(other *Watcher) bool { return other == w })
	if wanted {
		list = append(list, w)
	}
	all.ofAllKeys.Store(&list)
}

func (all *watchers) ofEverything() []*Watcher {
	if list := all.ofAllKeys.Load(); list != nil {
		return *list
	}
	return nil
}

func (s *shard) removeWatches(name string, remove func(watch) bool) {
	if rest := slices.DeleteFunc(s.watches[name], remove); len(rest) > 0 {
		s.watches[name] = rest
	} else if delete(s.watches, name); len(s.watches) == 0 && s.watchesGrew {
		s.watches, s.watchesGrew = nil, false
	}
}

// announce tells watchers of a changed key. The shard's mutex is held.
func (tx *Tx) announce(sh *shard, h *handle) {
	event := Event{Key: h.Name(), By: tx}
	for _, w := range tx.store.watchers.ofEverything() {
		w.notify(event)
	}
	if len(sh.watches) == 0 || sh.watches[string(h.Name())] == nil {
		return
	}
	sh.fireWatches(string(h.Name()), event, h.DB())
}

// announceEverything tells all watchers that any key may have changed.
func (tx *Tx) announceEverything() {
	tx.announceFlush()
	for i := range tx.store.shards {
		sh := &tx.store.shards[i]
		sh.mu.Lock()
		for name := range sh.watches {
			sh.fireWatches(name, Event{Key: []byte(name), By: tx}, AnyDB)
		}
		sh.mu.Unlock()
	}
}

// fireWatches ends the watches of a key with an event. The shard's mutex is held.
func (s *shard) fireWatches(name string, event Event, db int) {
	s.removeWatches(name, func(each watch) bool {
		if each.db != db && each.db != AnyDB && db != AnyDB {
			return false
		}
		each.watcher.notify(event) // first, since Forget waits only for the keys that are still listed
		each.watcher.mu.Lock()
		delete(each.watcher.keys, watchedKey{each.db, name})
		each.watcher.mu.Unlock()
		return true
	})
}

func (tx *Tx) announceFlush() {
	all := &tx.store.watchers
	all.mu.Lock()
	defer all.mu.Unlock()
	for w := range all.ofFlushes {
		w.notify(Event{Flush: true, By: tx})
	}
}
