package engine

import (
	"bytes"
	"container/list"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/value"
)

// A command that finds its keys empty parks its session, which then holds no lock. It
// joins a queue for each key while it still has its claims, so no write can slip by.
//
// Whoever next writes such a key runs the parked commands, in order, before its own
// next command. So the writer sees what it would in Redis, and nothing depends on how
// soon a parked session is scheduled.

// An awaited is a key, and the kind of value that is wanted of it.
type awaited struct {
	db   int
	name string
	kind value.Kind
}

// A waiter is a parked command.
type waiter struct {
	cmd     *Command
	request [][]byte
	db      int
	muted   bool // its reply is not wanted
	wake    func()
	places  map[awaited]*list.Element // guarded by the mutex of waiters
	timeout time.Duration             // 0 for none

	done atomic.Bool
	// mu is held while the command runs, so that it cannot time out meanwhile. Nobody
	// takes it while holding a claim.
	mu    sync.Mutex
	reply resp.Writer // that of a timeout, until there is a better one
}

// waiters has all queues.
type waiters struct {
	parked atomic.Int64
	byKind [value.Kinds]atomic.Int64 // lets the writers of other kinds skip the mutex

	mu     sync.RWMutex
	queues map[awaited]*list.List
}

func (all *waiters) add(w *waiter) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.parked.Add(1); all.queues == nil {
		all.queues = make(map[awaited]*list.List)
	}
	for key := range w.places {
		if all.queues[key] == nil {
			all.queues[key] = list.New()
		}
		w.places[key] = all.queues[key].PushBack(w)
		all.byKind[key.kind].Add(1)
	}
}

// release ends a wait with the reply that it has. The waiter's mutex is held.
func (all *waiters) release(w *waiter) {
	if w.done.Load() {
		return
	}
	all.mu.Lock()
	for key, place := range w.places {
		if all.queues[key].Remove(place); all.queues[key].Len() == 0 {
			delete(all.queues, key)
		}
		all.byKind[key.kind].Add(-1)
	}
	all.parked.Add(-1)
	all.mu.Unlock()
	w.done.Store(true)
	w.wake()
}

// giveUp ends a wait as a timeout does, and reports whether it was still on.
func (all *waiters) giveUp(w *waiter) (unserved bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	unserved = !w.done.Load()
	all.release(w)
	return unserved
}

// first returns who has waited longest for a key, or nil.
func (all *waiters) first(key awaited) *waiter {
	all.mu.RLock()
	defer all.mu.RUnlock()
	if queue := all.queues[key]; queue != nil {
		return queue.Front().Value.(*waiter)
	}
	return nil
}

// parking is a session's part in all this.
type parking struct {
	wish    *waiter // what the running command would wait for
	waiter  *waiter
	timer   *time.Timer
	ready   []awaited        // keys that this session has filled for others
	noted   map[awaited]bool // those that are in ready, or being served
	serving *awaited         // the one of them that it runs another's command for
}

// noteReady reports whether somebody waits for what a claimed key holds, and if so,
// remembers to serve them.
func (s *Session) noteReady(k *value.Key) bool {
	all := &s.call.Engine.waiters
	if all.byKind[k.Kind()].Load() == 0 {
		return false
	}
	key := awaited{k.DB(), string(k.Name()), k.Kind()}
	if all.first(key) == nil {
		return false
	}
	if p := &s.parking; !p.noted[key] {
		if p.noted == nil {
			p.noted = make(map[awaited]bool)
		}
		p.ready, p.noted[key] = append(p.ready, key), true
	}
	return true
}

// noteWritten calls noteReady for each key that a command may have filled.
func (s *Session) noteWritten(cmd *Command, request [][]byte, db int) {
	cmd.eachKey(request, db, s.call.Databases, func(db int, key []byte, access storage.Access) {
		if access == storage.Write {
			s.noteReady(s.call.Tx.KeyIn(db, key))
		}
	})
}

// Await returns the first of some keys that has a value, which must be of that kind.
// If there is none, the handler gives the reply of a timeout, and the session waits for
// one before it sends that. It does not wait inside a transaction or a script.
func (c *Call) Await(keys [][]byte, kind value.Kind, timeout time.Duration) (*value.Key, error) {
	s := c.Session
	if served := s.parking.serving; served != nil {
		if k := c.Tx.Key([]byte(served.name)); k.Kind() == kind {
			return k, nil
		}
		s.parking.wish = new(waiter)
		return nil, nil
	}
	for _, name := range keys {
		k := c.Tx.Key(name)
		if err := k.Expect(kind); err != nil {
			return nil, err
		}
		if k.Exists() && (c.InTransaction() || !s.noteReady(k)) { // Those who wait already come first.
			return k, nil
		}
	}
	if !c.InTransaction() {
		s.parking.wish = &waiter{timeout: timeout, places: make(map[awaited]*list.Element, len(keys))}
		for _, name := range keys {
			s.parking.wish.places[awaited{s.db, string(name), kind}] = nil
		}
	}
	return nil, nil
}

// handleOrPark runs a command that may call Await, under its claims.
func (s *Session) handleOrPark(cmd *Command, request [][]byte) error {
	reply := s.call.Reply
	start := reply.Mark()
	err := s.handle(cmd, request)
	w := s.parking.wish
	if s.parking.wish = nil; w == nil || err != nil {
		return err
	}
	w.cmd, w.db, w.muted, w.wake = cmd, s.db, s.silence != Replying, s.Client.Peer.Wake
	for _, word := range request {
		w.request = append(w.request, bytes.Clone(word))
	}
	w.reply.SetProtocol(reply.Protocol())
	w.reply.Raw(reply.Since(start))
	reply.Rewind(start)
	s.call.Engine.waiters.add(w)
	s.parking.waiter = w
	return nil
}

// serveReady runs the commands that wait for the keys which this session has filled.
// Those may fill further keys.
func (s *Session) serveReady() {
	all := &s.call.Engine.waiters
	for len(s.parking.ready) > 0 {
		key := s.parking.ready[0]
		s.parking.ready = s.parking.ready[1:]
		for w := all.first(key); w != nil && s.serve(w, key); {
			w = all.first(key)
		}
		delete(s.parking.noted, key)
	}
	s.parking.ready, s.parking.noted = nil, nil
}

// serve reports false if the key has nothing for the waiter.
func (s *Session) serve(w *waiter, key awaited) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.done.Load() {
		return true
	}
	own, reply := s.call.Reply, new(resp.Writer)
	reply.SetProtocol(w.reply.Protocol())
	s.call.Reply, s.parking.serving = reply, &key
	s.declareKeys(w.cmd, w.request, w.db)
	err := s.call.Tx.Run(w.db, func() error {
		err := w.cmd.Run(&s.call, w.request[w.cmd.Words:])
		if s.parking.wish == nil {
			s.noteWritten(w.cmd, w.request, w.db)
		}
		return err
	})
	empty := s.parking.wish != nil
	if s.call.Reply, s.parking.serving, s.parking.wish = own, nil, nil; empty {
		return false
	}
	if w.reply = *reply; err != nil {
		w.reply.Rewind(resp.Mark{})
		w.reply.Error(errorText(err))
	}
	s.call.Engine.waiters.release(w)
	return true
}

// Parked reports whether the session's last command still waits. No other may run
// until it has ended, which wakes the peer. This call then appends its reply.
func (s *Session) Parked() bool { return s.parking.waiter != nil && !s.unpark() }

func (s *Session) unpark() bool {
	w := s.parking.waiter
	if all := &s.call.Engine.waiters; !w.done.Load() {
		// The time starts only now, so that what was there for the waiter has been served.
		if w.timeout > 0 && s.parking.timer == nil {
			s.parking.timer = time.AfterFunc(w.timeout, func() { all.giveUp(w) })
		}
		return false
	}
	if s.parking.timer != nil {
		s.parking.timer.Stop()
	}
	if s.parking.waiter, s.parking.timer = nil, nil; !w.muted {
		s.call.Reply.Raw(w.reply.Since(resp.Mark{}))
	}
	s.call.Tx.DependOnAll()
	return true
}

// Abandon ends a wait without a reply, and reports true, unless the command has run meanwhile.
func (s *Session) Abandon() bool {
	w := s.parking.waiter
	if w == nil || !s.call.Engine.waiters.giveUp(w) {
		return false
	}
	w.muted = true
	return s.unpark()
}
