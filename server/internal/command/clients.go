package command

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Peer is the connection behind a session. Its functions are called from any
// goroutine and must not block.
type Peer struct {
	Addr, LocalAddr string
	Unix            bool
	// Wake asks for a call to Session.AppendPushes.
	Wake func()
	// Drop ends the connection.
	Drop func()
	// Traffic, if set, returns the bytes received and sent so far.
	Traffic func() (received, sent int64)
}

// A client is the part of a session that other goroutines may read.
type client struct {
	id        int64
	peer      Peer
	connected time.Duration // on the registry's clock
	idleSince atomic.Int64  // likewise, or busy
	dropped   atomic.Bool

	mu     sync.Mutex
	status clientStatus // as of the session's last replies
}

const busy = -1

// clientStatus is what changes about a client.
type clientStatus struct {
	name, libName, libVersion string
	last                      *command
	commands                  int64
	db, protocol, watched     int
	queued, queuedBytes       int // queued is -1 outside MULTI
	tracking, broadcast       bool
}

func (c *client) currentStatus() clientStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

func (c *client) idleFor(now time.Duration) time.Duration {
	if since := c.idleSince.Load(); since != busy {
		return max(now-time.Duration(since), 0)
	}
	return 0
}

func (c *client) drop() {
	c.dropped.Store(true)
	c.peer.Drop()
}

// A registry knows the connected clients. It is safe for concurrent use.
type registry struct {
	epoch  time.Time
	lastID atomic.Int64

	localCommands atomic.Int64

	mu      sync.Mutex
	clients map[int64]*client
	totals  clientStats // its commands and bytes are those of clients that have left
}

func newRegistry() *registry {
	return &registry{epoch: time.Now(), clients: make(map[int64]*client)}
}

// clock is monotonic, and cheaper to read than the time of day.
func (r *registry) clock() time.Duration { return time.Since(r.epoch) }

var errMaxClients = errors.New("max number of clients reached")

func (r *registry) add(c *client, limit int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.clients) >= limit {
		r.totals.rejected++
		return errMaxClients
	}
	r.totals.accepted++
	r.clients[c.id] = c
	return nil
}

func (r *registry) remove(c *client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.addWork(c.currentStatus(), c.peer)
	delete(r.clients, c.id)
}

// list returns the clients that are not on their way out, oldest first.
func (r *registry) list() []*client {
	r.mu.Lock()
	clients := slices.Collect(maps.Values(r.clients))
	r.mu.Unlock()
	clients = slices.DeleteFunc(clients, func(c *client) bool { return c.dropped.Load() })
	slices.SortFunc(clients, func(a, b *client) int { return cmp.Compare(a.id, b.id) })
	return clients
}

// clientStats is what INFO says about clients.
type clientStats struct {
	connected, tracking, watching int64 // now
	accepted, rejected, commands  int64 // since the start
	received, sent                int64 // bytes, likewise
}

func (s *clientStats) addWork(status clientStatus, peer Peer) {
	s.commands += status.commands
	if peer.Traffic != nil {
		received, sent := peer.Traffic()
		s.received, s.sent = s.received+received, s.sent+sent
	}
}

// stats counts the commands that sessions have published.
func (r *registry) stats() clientStats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.totals
	stats.commands += r.localCommands.Load()
	for _, client := range r.clients {
		status := client.currentStatus()
		stats.addWork(status, client.peer)
		if client.dropped.Load() {
			continue
		}
		stats.connected++
		if status.tracking {
			stats.tracking++
		}
		if status.watched > 0 {
			stats.watching++
		}
	}
	return stats
}

// DropIdleClients ends the connections that have waited for input for longer
// than the timeout, if one is set.
func (e *Engine) DropIdleClients() {
	timeout := e.settings.Timeout()
	if timeout == 0 {
		return
	}
	now := e.clients.clock()
	for _, c := range e.clients.list() {
		if c.idleFor(now) > timeout {
			c.drop()
		}
	}
}
