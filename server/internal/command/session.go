package command

import (
	"github.com/bitroll/bitroll/server/internal/resp"
)

// A Session runs the commands of one connection, on one goroutine at a time.
type Session struct {
	commands *table
	call     call
	client   *client

	db                        int
	authenticated             bool
	name, libName, libVersion string

	queue   queue
	series  series
	watches watchList
	tracker *tracker // nil if tracking is off

	download download
	memory   clientMemory

	last      *command
	processed int64
	stopwatch stopwatch
	meter     meter
}

// NewSession returns a session that appends its replies to w.
func (e *Engine) NewSession(w *resp.Writer) *Session {
	s := &Session{
		commands:      e.commands,
		client:        &client{id: e.clients.lastID.Add(1), connected: e.clients.clock()},
		authenticated: e.settings.Password() == "",
		stopwatch:     stopwatch{skip: sampleGap()},
	}
	s.meter.book = e.usageBooks[s.client.id%int64(len(e.usageBooks))]
	s.call = call{tx: e.store.NewTx(), reply: w, session: s, engine: e, databases: e.store.Databases()}
	return s
}

// NewLocalSession returns a session for the program that embeds the server. It
// needs no password, and is not among the clients.
func (e *Engine) NewLocalSession(w *resp.Writer) *Session {
	s := e.NewSession(w)
	s.authenticated, s.client.peer = true, Peer{Addr: "local:0", LocalAddr: "local:0", Wake: func() {}, Drop: func() {}}
	return s
}

// Pristine reports whether a local session is still as good as a new one.
func (s *Session) Pristine() bool {
	return s.db == 0 && s.authenticated && s.name == "" && s.libName == "" && s.libVersion == "" && len(s.watches.keys) == 0 &&
		s.tracker == nil && s.call.reply.Protocol() == 2 && !s.InTransaction() && !s.Closing() && !s.download.active()
}

// CountLocalCommands adds what a local session has run to the server's total.
// It may be dropped without Close, so that cannot wait.
func (s *Session) CountLocalCommands() {
	s.call.engine.clients.localCommands.Add(s.processed)
	s.processed = 0
}

// InTransaction reports whether a MULTI awaits its EXEC.
func (s *Session) InTransaction() bool { return s.queue.open }

// Connect lists the session among the server's clients, or says why there is no room for it.
func (s *Session) Connect(peer Peer) error {
	s.client.peer = peer
	s.openAccount(s.client.drop)
	s.Idle()
	s.publish()
	return s.call.engine.clients.add(s.client, s.call.engine.settings.MaxClients())
}

// NeedsAuth reports whether the client has yet to give the password.
func (s *Session) NeedsAuth() bool {
	return !s.authenticated && s.call.engine.settings.Password() != ""
}

// Sync blocks until all that the pending replies reveal is durable. Call it
// before sending them, and send none of them if it fails.
func (s *Session) Sync() error {
	s.stopwatch.stop()
	s.publish()
	return s.call.tx.Sync()
}

// BeforeLongWait is [storage.Tx.BeforeLongWait] for the session's commands.
func (s *Session) BeforeLongWait(notify func()) { s.call.tx.BeforeLongWait(notify) }

// Durable reports whether Sync has nothing to wait for.
func (s *Session) Durable() bool { return s.call.tx.Durable() }

// Idle says that the connection waits for input, until the next Prefetch.
func (s *Session) Idle() { s.client.idleSince.Store(int64(s.call.engine.clients.clock())) }

// Trim frees the memory that is kept only to make the next transaction quick.
func (s *Session) Trim() {
	if !s.queue.open {
		s.queue = queue{}
	}
	s.weigh()
}

// Closing reports whether the connection should send its pending replies and close.
func (s *Session) Closing() bool { return s.call.closing }

// Close ends the session, which must not be used again.
func (s *Session) Close() {
	s.watches.reset()
	s.stopTracking()
	s.download.end()
	s.publish()
	s.Sent()
	s.memory.account.Close()
	s.call.engine.clients.remove(s.client)
	s.call = call{closing: true}
}

// publish shows other clients the session's state. Doing so once for a batch of
// replies keeps locks and atomics out of each command.
func (s *Session) publish() {
	s.meter.flush()
	s.weigh()
	status := clientStatus{
		name: s.name, libName: s.libName, libVersion: s.libVersion,
		last: s.last, commands: s.processed, db: s.db, protocol: s.call.reply.Protocol(),
		queued: -1, queuedBytes: s.queue.size, watched: len(s.watches.keys),
		tracking: s.tracker != nil, broadcast: s.tracker != nil && s.tracker.broadcast,
	}
	if s.queue.open {
		status.queued = len(s.queue.commands)
	}
	s.client.mu.Lock()
	s.client.status = status
	s.client.mu.Unlock()
}
