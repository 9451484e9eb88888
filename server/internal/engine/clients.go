package engine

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
	// Wake asks for calls to Session.AppendPushes and Session.Parked.
	Wake func()
	// Drop ends the connection.
	Drop func()
	// Traffic, if set, returns the bytes received and sent so far.
	Traffic func() (received, sent int64)
}

// A Client is the part of a session that other goroutines may read.
type Client struct {
	ID        int64
	Peer      Peer
	Connected time.Duration // on the registry's clock
	idleSince atomic.Int64  // likewise, or busy
	dropped   atomic.Bool
	outbox    outbox

	mu     sync.Mutex
	status ClientStatus // as of the session's last replies
}

const busy = -1

// ClientStatus is what changes about a client.
type ClientStatus struct {
	Name, LibName, LibVersion                       string
	Last                                            *Command
	Commands                                        int64
	DB, Protocol, Watched                           int
	Queued, QueuedBytes                             int   // queued is -1 outside MULTI
	Redirect                                        int64 // who gets its invalidations: -1 for nobody, and 0 for itself
	Subscriptions                                   [audiences]int
	Broadcast, Parked, Monitoring, NoEvict, NoTouch bool
}

// Subscribed reports whether the client has subscribed to anything.
func (s *ClientStatus) Subscribed() bool { return s.Subscriptions != [audiences]int{} }

func (c *Client) Status() ClientStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

func (c *Client) IdleFor(now time.Duration) time.Duration {
	if since := c.idleSince.Load(); since != busy {
		return max(now-time.Duration(since), 0)
	}
	return 0
}

func (c *Client) Drop() {
	c.dropped.Store(true)
	c.Peer.Drop()
}

// A Registry knows the connected clients. It is safe for concurrent use.
type Registry struct {
	started time.Time
	lastID  atomic.Int64

	localCommands atomic.Int64

	mu      sync.Mutex
	clients map[int64]*Client
	totals  ClientStats // its commands and bytes are those of clients that have left
}

func newRegistry() *Registry {
	return &Registry{started: time.Now(), clients: make(map[int64]*Client)}
}

// Clock is monotonic, and cheaper to read than the time of day.
func (r *Registry) Clock() time.Duration { return time.Since(r.started) }

var errMaxClients = errors.New("max number of clients reached")

func (r *Registry) add(c *Client, limit int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.clients) >= limit {
		r.totals.Rejected++
		return errMaxClients
	}
	r.totals.Accepted++
	r.clients[c.ID] = c
	return nil
}

func (r *Registry) remove(c *Client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.addWork(c.Status(), c.Peer)
	delete(r.clients, c.ID)
	c.dropped.Store(true)
}

// find returns a connected client, or nil.
func (r *Registry) find(id int64) *Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clients[id]
}

// List returns the clients that are not on their way out, oldest first.
func (r *Registry) List() []*Client {
	r.mu.Lock()
	clients := slices.Collect(maps.Values(r.clients))
	r.mu.Unlock()
	clients = slices.DeleteFunc(clients, func(c *Client) bool { return c.dropped.Load() })
	slices.SortFunc(clients, func(a, b *Client) int { return cmp.Compare(a.ID, b.ID) })
	return clients
}

// ClientStats counts the clients and their work.
type ClientStats struct {
	Connected, Tracking, Watching, Subscribed, Parked int64 // now
	Accepted, Rejected, Commands                      int64 // since the start
	Received, Sent                                    int64 // bytes, likewise

	Memory  int64 // of their large requests and replies, now
	Evicted int64 // dropped because all together held too much memory
}

func (s *ClientStats) addWork(status ClientStatus, peer Peer) {
	s.Commands += status.Commands
	if peer.Traffic != nil {
		received, sent := peer.Traffic()
		s.Received, s.Sent = s.Received+received, s.Sent+sent
	}
}

// stats counts the commands that sessions have published.
func (r *Registry) stats() ClientStats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.totals
	stats.Commands += r.localCommands.Load()
	for _, client := range r.clients {
		status := client.Status()
		stats.addWork(status, client.Peer)
		if client.dropped.Load() {
			continue
		}
		stats.Connected++
		if status.Subscribed() {
			stats.Subscribed++
		}
		if status.Redirect >= 0 {
			stats.Tracking++
		}
		if status.Watched > 0 {
			stats.Watching++
		}
	}
	return stats
}

// DropIdleClients ends the connections that have waited for input for longer
// than the timeout, if one is set. Those that wait for messages stay.
func (e *Engine) DropIdleClients() {
	timeout := e.Settings.Timeout()
	if timeout == 0 {
		return
	}
	now := e.Clients.Clock()
	for _, c := range e.Clients.List() {
		if status := c.Status(); c.IdleFor(now) > timeout && !status.Subscribed() && !status.Monitoring {
			c.Drop()
		}
	}
}
