package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/server/internal/quota"
	"github.com/bitroll/bitroll/storage"
)

// Past either bound a client is told to drop its whole cache. The same happens
// while the memory of all clients runs short, so that it need not be disconnected.
const (
	maxTrackedBytes = 256 << 20 // about a million short keys
	maxStaleBytes   = 8 << 20   // of invalidations that wait for the client
	staleOverhead   = 16
)

type trackingMode struct {
	broadcast, optIn, optOut, noLoop bool
}

// A tracker collects the keys that a client must drop from its cache. Writers
// only leave them here. The session sends them between its replies, so one never
// overtakes the reply that it invalidates.
type tracker struct {
	watcher *storage.Watcher
	own     *storage.Tx
	wake    func()

	// For the session's goroutine.
	trackingMode
	caching     bool // CLIENT CACHING applies
	longestKey  int  // among those tracked
	read, wrote bool // in the running storage transaction

	pending atomic.Bool            // there is something to send
	target  atomic.Pointer[Client] // gets the invalidations instead, or is nil

	mu         sync.Mutex
	prefixes   []string // sorted, and none starts another; only the session changes them
	stale      []string
	staleBytes int
	allStale   bool
}

func newTracker(s *Session) *tracker {
	t := &tracker{own: s.call.Tx, wake: s.Client.Peer.Wake}
	t.watcher = s.call.Engine.Store.NewWatcher(t.notice)
	t.watcher.WatchFlushes()
	return t
}

// notice runs on the writer's goroutine, under a lock of the store.
func (t *tracker) notice(e storage.Event) {
	// NOLOOP hides a client's own writes from it. But a change also ends the tracking
	// of its key, so if the same transaction read a key, the client must be told:
	// it would otherwise cache a value that nobody tracks.
	if e.By == t.own && !e.Flush && t.noLoop && t.wrote && !t.read {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !e.Flush && !t.covers(e.Key) {
		return
	}
	if target := t.target.Load(); target != nil && !target.dropped.Load() {
		m := &message{form: invalidated, payload: string(e.Key)}
		if e.Flush {
			m.form = flushed
		}
		target.send(m)
		return
	}
	t.staleBytes += len(e.Key) + staleOverhead
	if e.Flush || t.allStale || t.staleBytes > maxStaleBytes {
		t.stale, t.staleBytes, t.allStale = nil, 0, true
	} else {
		t.stale = append(t.stale, string(e.Key))
	}
	if !t.pending.Swap(true) && e.By != t.own {
		t.wake()
	}
}

// track watches the keys that a command is about to read. They are claimed.
func (s *Session) track(cmd *Command, request [][]byte) {
	t := s.tracker
	t.wrote = t.wrote || cmd.Flags&Write != 0
	if cmd.Flags&ReadOnly == 0 || t.broadcast || t.optIn && !t.caching || t.optOut && t.caching {
		return
	}
	cmd.eachKey(request, s.db, s.call.Databases, func(_ int, key []byte, _ storage.Access) {
		s.call.Tx.Watch(t.watcher, storage.AnyDB, key) // an invalidation names no database
		t.read, t.longestKey = true, max(t.longestKey, len(key))
	})
	if size := t.size(); size > maxTrackedBytes || size >= quota.Step && s.memory.account.Crowded() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.stale, t.staleBytes, t.allStale = nil, 0, true
		t.pending.Store(true)
	}
}

// size returns the most memory that the tracked keys may take.
func (t *tracker) size() int {
	if t == nil {
		return 0
	}
	return min(t.watcher.Len(), maxTrackedBytes/(t.longestKey+watchOverhead)+1) * (t.longestKey + watchOverhead)
}

// endTrackedRun follows each storage transaction that ran commands.
func (s *Session) endTrackedRun() {
	if t := s.tracker; t != nil {
		t.read, t.wrote = false, false
	}
}

func (s *Session) appendInvalidations() {
	t, reply := s.tracker, s.call.Reply
	if !t.pending.Load() {
		return
	}
	s.stopwatch.stop()
	stale, all := t.takeStale()
	if all && !t.broadcast {
		t.forget()
	}
	switch target := t.target.Load(); {
	case target != nil && !target.dropped.Load():
		target.send(&message{form: flushed})
	case reply.Protocol() == 2:
	case target != nil:
		reply.Push(2)
		reply.BulkString("tracking-redir-broken")
		reply.Int(target.ID)
	case all:
		s.startInvalidation()
		reply.Null()
	case t.broadcast:
		slices.Sort(stale)
		s.invalidate(slices.Compact(stale)...)
	default:
		for _, key := range stale {
			s.invalidate(key)
		}
	}
}

func (t *tracker) forget() {
	t.watcher.Forget()
	t.longestKey = 0
}

// redirection is Redis's number for who gets the invalidations.
func (t *tracker) redirection() int64 {
	if t == nil {
		return -1
	} else if target := t.target.Load(); target != nil {
		return target.ID
	}
	return 0
}

func (t *tracker) takeStale() (keys []string, all bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	keys, all = t.stale, t.allStale
	t.stale, t.staleBytes, t.allStale = nil, 0, false
	t.pending.Store(false)
	return keys, all
}

func (s *Session) startInvalidation() {
	s.call.Reply.Push(2)
	s.call.Reply.BulkString("invalidate")
}

func (s *Session) invalidate(keys ...string) {
	s.startInvalidation()
	WriteStrings(s.call.Reply, keys)
}

func (s *Session) stopTracking() {
	if s.tracker != nil {
		s.tracker.watcher.Close()
		s.tracker = nil
	}
}

// Writers search a client's prefixes, and new ones are checked against each other.
const (
	maxPrefixes     = 1024
	maxPrefixLength = 4096
)

// subscribe adds prefixes to a broadcast. None stands for every key.
func (t *tracker) subscribe(added []string) {
	prefixes := []string{""}
	if len(added) > 0 {
		prefixes = slices.Concat(t.prefixes, added)
		slices.Sort(prefixes)
	}
	t.mu.Lock()
	t.prefixes = prefixes
	t.mu.Unlock()
	t.watcher.WatchAll()
}

func checkOverlap(existing, added []string) error {
	for i, prefix := range added {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		if at := slices.IndexFunc(existing, overlaps); at >= 0 {
			return prefixOverlap(prefix, "an existing", existing[at])
		}
		if at := slices.IndexFunc(added[i+1:], overlaps); at >= 0 {
			return prefixOverlap(prefix, "another provided", added[i+1+at])
		}
	}
	return nil
}

func prefixOverlap(prefix, which, other string) error {
	return Error(fmt.Sprintf("ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap.", prefix, which, other))
}

func (t *tracker) covers(key []byte) bool {
	if len(t.prefixes) == 0 {
		return true
	}
	_, found := slices.BinarySearchFunc(t.prefixes, key, func(prefix string, key []byte) int {
		switch start := key[:min(len(key), len(prefix))]; {
		case prefix < string(start):
			return -1
		case prefix > string(start):
			return 1
		}
		return 0
	})
	return found
}
