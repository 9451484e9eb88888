package engine

import (
	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// A Session runs the commands of one connection, on one goroutine at a time.
type Session struct {
	commands *Table
	call     Call
	Client   *Client

	db                        int
	authenticated             bool
	Name, LibName, LibVersion string
	NoTouch                   bool // its commands leave the keys' idle time
	noEvict, monitoring       bool
	silence                   Silence

	queue   queue
	series  series
	watches watchList
	tracker *tracker // nil if tracking is off

	subscriptions subscriptions
	announcements []announcement
	announced     int // their size
	parking       parking
	guest         Guest

	Download Download
	memory   clientMemory

	last      *Command
	processed int64
	stopwatch stopwatch
	meter     meter
}

// NewSession returns a session that appends its replies to w.
func (e *Engine) NewSession(w *resp.Writer) *Session {
	s := &Session{
		commands:      e.Commands,
		Client:        &Client{ID: e.Clients.lastID.Add(1), Connected: e.Clients.Clock(), Peer: Peer{Wake: func() {}, Drop: func() {}}},
		authenticated: e.Settings.Password() == "",
		stopwatch:     stopwatch{skip: sampleGap()},
	}
	s.meter.book = e.usageBooks[s.Client.ID%int64(len(e.usageBooks))]
	s.call = Call{Tx: e.Store.NewTx(), Reply: w, Session: s, Engine: e, Databases: e.Store.Databases()}
	return s
}

// NewLocalSession returns a session for the program that embeds the server. It
// needs no password, and is not among the clients. wake is its [Peer.Wake].
func (e *Engine) NewLocalSession(w *resp.Writer, wake func()) *Session {
	s := e.NewSession(w)
	s.authenticated, s.Client.Peer = true, Peer{Addr: "local:0", LocalAddr: "local:0", Wake: wake, Drop: func() {}}
	return s
}

// Pristine reports whether a local session is still as good as a new one.
func (s *Session) Pristine() bool {
	return s.db == 0 && s.authenticated && s.Name == "" && s.LibName == "" && s.LibVersion == "" && len(s.watches.keys) == 0 &&
		!s.NoTouch && !s.noEvict && s.tracker == nil && s.call.Reply.Protocol() == 2 && !s.InTransaction() && !s.Closing() && !s.Download.active()
}

// CountLocalCommands adds what a local session has run to the server's total.
// Such a session may be dropped without Close, so it is counted after each use.
func (s *Session) CountLocalCommands() {
	s.call.Engine.Clients.localCommands.Add(s.processed)
	s.processed = 0
}

// InTransaction reports whether a MULTI awaits its EXEC.
func (s *Session) InTransaction() bool { return s.queue.open }

// Connect lists the session among the server's clients, or says why there is no room for it.
func (s *Session) Connect(peer Peer) error {
	s.Client.Peer = peer
	s.openAccount(s.Client.Drop)
	s.Idle()
	s.Publish()
	return s.call.Engine.Clients.add(s.Client, s.call.Engine.Settings.MaxClients())
}

// NeedsAuth reports whether the client has yet to give the password.
func (s *Session) NeedsAuth() bool {
	return !s.authenticated && s.call.Engine.Settings.Password() != ""
}

// Sync blocks until all that the pending replies reveal is durable. Call it
// before sending them, and send none of them if it fails.
func (s *Session) Sync() error {
	s.stopwatch.stop()
	s.Publish()
	return s.call.Tx.Sync()
}

// BeforeLongWait is [storage.Tx.BeforeLongWait] for the session's commands.
func (s *Session) BeforeLongWait(notify func()) { s.call.Tx.BeforeLongWait(notify) }

// Durable reports whether Sync has nothing to wait for.
func (s *Session) Durable() bool { return s.call.Tx.Durable() }

// Idle says that the connection waits for input, until the next Prefetch.
func (s *Session) Idle() { s.Client.idleSince.Store(int64(s.call.Engine.Clients.Clock())) }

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
	s.Abandon()
	s.watches.reset()
	s.stopTracking()
	s.endMessages()
	s.Download.End()
	s.Publish()
	s.Sent()
	s.memory.account.Close()
	s.call.Engine.Clients.remove(s.Client)
	s.call = Call{closing: true}
}

// Publish shows other clients the session's state. Doing so once for a batch of
// replies keeps locks and atomics out of each command.
func (s *Session) Publish() {
	s.meter.flush()
	s.weigh()
	status := ClientStatus{
		Name: s.Name, LibName: s.LibName, LibVersion: s.LibVersion,
		Last: s.last, Commands: s.processed, DB: s.db, Protocol: s.call.Reply.Protocol(),
		Queued: -1, QueuedBytes: s.queue.size, Watched: len(s.watches.keys),
		Redirect: s.tracker.redirection(), Broadcast: s.tracker != nil && s.tracker.broadcast,
		Parked: s.parking.waiter != nil, Monitoring: s.monitoring, NoEvict: s.noEvict, NoTouch: s.NoTouch,
	}
	for a, names := range s.subscriptions.names {
		status.Subscriptions[a] = len(names)
	}
	if s.queue.open {
		status.Queued = len(s.queue.commands)
	}
	s.Client.mu.Lock()
	s.Client.status = status
	s.Client.mu.Unlock()
}

// Select chooses the database of the commands that follow. It must exist.
func (s *Session) Select(db int) { s.db = db }

// TracksItself reports whether CLIENT TRACKING is on, without REDIRECT.
func (s *Session) TracksItself() bool { return s.tracker.redirection() == 0 }

// Reset returns the session to the state in which a client connects.
func (s *Session) Reset() {
	s.endTransaction()
	s.stopTracking()
	s.endMessages()
	s.SetNoEvict(false)
	s.NoTouch, s.silence = false, Replying
	s.db, s.Name, s.authenticated = 0, "", s.call.Engine.Settings.Password() == ""
	s.call.Reply.SetProtocol(2)
}

// Lookahead is how many requests a caller should pass to Prefetch at a time.
const Lookahead = 32

// Prefetch prepares for requests that are about to be executed. Call it whenever
// input has come, even without a whole request: it ends the session's idle time.
func (s *Session) Prefetch(requests [][][]byte) {
	s.Client.idleSince.Store(busy)
	s.stopwatch.stop()
	const worthwhile = 4
	if len(requests) < worthwhile {
		return
	}
	for _, request := range requests {
		// Nearly every command has its key first, and a wrong guess does no harm.
		if len(request) > 1 && len(request[1]) <= maxPrefetchedKey {
			s.call.Tx.Hint(s.db, request[1])
		}
	}
	s.call.Tx.Prefetch()
}

// maxPrefetchedKey is the length from which hashing a key twice costs more than a miss.
const maxPrefetchedKey = 512

// Touches adds the memory of its own that a short command uses.
func (s *Session) Touches(lines *prefetch.Set) {
	lines.Add(s, s.Client, s.memory.lease)
	s.call.Tx.Touches(lines)
}

const (
	// DefaultUser is the only user.
	DefaultUser = "default"

	errWrongPass Error = "WRONGPASS invalid username-password pair or user is disabled."
)

// LogIn lets the session run every command, if the credentials are right.
func (s *Session) LogIn(user, password []byte) error {
	if string(user) != DefaultUser || !s.call.Engine.Settings.Admits(password) {
		return errWrongPass
	}
	s.authenticated = true
	return nil
}
