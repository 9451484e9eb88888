package engine

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A script runs as a guest in its session's transaction, which holds the keys that the
// script declared. At the first other key the transaction is undone, and runs again
// holding the whole database, or failing that all of them.

// reach is how much a transaction holds.
type reach = int32

const (
	declaredKeys reach = iota
	ownDatabase
	allDatabases
)

// Reach remembers how much one script has needed, so that it runs in vain only once.
type Reach struct{ needed atomic.Int32 }

const (
	maxScriptTime = 10 * time.Second
	// maxScriptGrowth is below a transaction's limit, since a mere slip in a loop reaches it.
	maxScriptGrowth = 256 << 20
	// killableAfter keeps SCRIPT KILL from the scripts that merely happen to be running.
	killableAfter = 100 * time.Millisecond
	// pollEvery is the number of quick commands between two looks at the clock.
	pollEvery = 64

	errScriptTime   Error = "ERR the script ran for more than 10 seconds; it was stopped, and its writes undone"
	errScriptGrowth Error = "ERR the script's keys and writes exceed the limit of 256 MB of memory; it was stopped, and its writes undone"
	errScriptKilled Error = "ERR Script killed by user with SCRIPT KILL..."

	errGuestUnknown Error = "ERR Unknown Redis command called from script"
	errGuestArity   Error = "ERR Wrong number of args calling Redis command from script"
	errGuestRefused Error = "ERR This Redis command is not allowed from script"
	errGuestWrites  Error = "ERR Write commands are not allowed from read-only scripts."

	notForGuests = Admin | NoMulti | Immediate | NoAuth | NoScript | Scripted
)

var (
	errReach    = errors.New("the script needs more keys")
	errPanicked = errors.New("a command panicked")
)

// guests lets one session stop the slow scripts of all others.
type guests struct{ slow, kills atomic.Int64 }

// KillScripts stops every script that has run for a while, and reports whether there is one.
func (e *Engine) KillScripts() bool {
	e.guests.kills.Add(1)
	return e.guests.slow.Load() > 0
}

// A Guest runs the commands of a script.
type Guest struct {
	session *Session
	replies resp.Writer

	// What the transaction holds, and what its next run must.
	home         int
	held, wanted reach

	visit
}

// visit is the state of one run of a script.
type visit struct {
	running, readOnly bool
	reach             *Reach
	calls, grown      int
	started           time.Duration // zero until the first Poll
	slow              bool
	kills             int64 // when it became slow
	panicked          any
}

// A savepoint is a moment that a session's transaction can return to.
type savepoint struct {
	tx                           storage.Savepoint
	reply                        resp.Mark
	db, announcements, announced int
}

func (s *Session) savepoint() savepoint {
	return savepoint{s.call.Tx.Savepoint(), s.call.Reply.Mark(), s.db, len(s.announcements), s.announced}
}

func (s *Session) undo(to savepoint) error {
	s.call.Reply.Rewind(to.reply)
	s.db, s.announcements, s.announced = to.db, s.announcements[:to.announcements], to.announced
	return s.call.Tx.Undo(to.tx)
}

// runUndoable runs a transaction that may be undone, again and again until it holds all
// that its scripts need.
func (s *Session) runUndoable(access storage.Access, declare func(), run func() error) (err error) {
	g, tx := &s.guest, s.call.Tx
	if g.home, g.wanted = s.db, declaredKeys; s.queue.scripted && s.queue.unrepeatable {
		g.wanted = allDatabases
	}
	for {
		g.held = g.wanted
		declare()
		for db := 0; g.held != declaredKeys && db < s.call.Databases; db++ {
			if db == g.home || g.held == allDatabases {
				tx.DeclareDatabase(db, access)
			}
		}
		tx.DeclareUndo()
		err = tx.Run(s.db, func() error {
			start := s.savepoint()
			err := run()
			if g.outgrown() || errors.Is(err, errGrowth) {
				return errors.Join(s.undo(start), err)
			}
			return err
		})
		if s.endTrackedRun(); !g.outgrown() || s.call.Engine.Store.Err() != nil {
			g.wanted, s.announcements, s.announced = g.held, nil, 0
			return err
		}
	}
}

func (g *Guest) outgrown() bool { return g.wanted > g.held }

// Host has a script run its commands through a guest. If the script returns stopped,
// all that it has done is undone.
func (c *Call) Host(known *Reach, readOnly bool, script func(*Guest) (stopped bool, err error)) error {
	s, g := c.Session, &c.Session.guest
	if needed := known.needed.Load(); needed > g.held {
		g.wanted = needed
		return errReach
	}
	start := s.savepoint()
	g.session, g.visit = s, visit{running: true, readOnly: readOnly, reach: known}
	stopped, err := script(g)
	if g.running, s.db = false, start.db; g.slow {
		c.Engine.guests.slow.Add(-1)
	}
	if g.replies.Rewind(resp.Mark{}); g.replies.Size() > maxQueueBlock {
		g.replies.Trim()
	}
	if _, isFault := g.panicked.(piece.Fault); stopped && (g.panicked == nil || isFault) {
		err = errors.Join(s.undo(start), err)
	}
	if c.Tx.Select(s.db); g.panicked != nil {
		panic(g.panicked)
	}
	return err
}

// Call runs a command, and returns its reply in that protocol, valid until the next
// call. An error must stop the script.
func (g *Guest) Call(request [][]byte, protocol int) (reply []byte, stop error) {
	s, own := g.session, g.session.call.Reply
	defer func() {
		// The interpreter would take a panic for the script's own error, and go on.
		if s.call.Reply, g.panicked = own, recover(); g.panicked != nil {
			if _, isFault := g.panicked.(piece.Fault); !isFault {
				g.panicked = fmt.Sprintf("%v\n%s", g.panicked, debug.Stack())
			}
			reply, stop = nil, errPanicked
		}
	}()
	g.replies.Rewind(resp.Mark{})
	g.replies.SetProtocol(protocol)
	s.call.Reply = &g.replies
	cmd, err := g.admit(request)
	if err == nil {
		err = g.perform(cmd, request)
	}
	if err != nil {
		g.replies.Rewind(resp.Mark{})
		g.replies.Error(errorText(err))
	}
	switch g.calls++; {
	case g.outgrown():
		return nil, errReach
	case g.grown+s.call.Tx.Gathered()+s.announced > s.call.Engine.bounds.scriptGrowth:
		return nil, errScriptGrowth
	case g.calls%pollEvery == 0 || cmd != nil && cmd.Flags&(Fast|Instant) == 0:
		stop = g.Poll()
	}
	return g.replies.Since(resp.Mark{}), stop
}

func (g *Guest) admit(request [][]byte) (*Command, error) {
	cmd, err := g.session.commands.resolve(request)
	switch {
	case cmd == nil:
		return nil, errGuestUnknown
	case err != nil:
		return nil, errGuestArity
	case cmd.Flags&notForGuests != 0:
		return nil, errGuestRefused
	case g.readOnly && cmd.Flags&(Write|Alters) != 0:
		return nil, errGuestWrites
	}
	return cmd, g.hold(cmd, request)
}

// hold readies the keys of a command, or notes that the transaction must hold more.
func (g *Guest) hold(cmd *Command, request [][]byte) (err error) {
	s, tx := g.session, g.session.call.Tx
	lacks := func(db int) {
		if err = errReach; db != g.home {
			g.wanted = allDatabases
		}
		g.wanted = max(g.wanted, g.held+1)
		g.reach.needed.Store(g.wanted)
	}
	if cmd.Flags&(WholeStore|WholeDatabase|ReadsUnnamed) != 0 {
		for db := range s.call.Databases {
			if (db == s.db || cmd.Flags&WholeStore != 0) && !tx.HoldsDatabase(db, cmd.databaseAccess()) {
				lacks(db)
			}
		}
	}
	cmd.eachKey(request, s.db, s.call.Databases, func(db int, key []byte, access storage.Access) {
		if held := false; err == nil {
			if held, err = tx.Hold(db, key, access); !held && err == nil {
				lacks(db)
			}
		}
	})
	return err
}

func (g *Guest) perform(cmd *Command, request [][]byte) error {
	s := g.session
	s.call.Tx.Select(s.db)
	s.showMonitors(cmd, request)
	g.grown -= s.heldByKeys(cmd, request)
	err := s.handle(cmd, request)
	if g.grown += s.heldByKeys(cmd, request); err != nil {
		s.meter.countFailure(cmd)
	}
	s.processed++
	s.meter.count(cmd, 0)
	return err
}

// Poll returns an error if the script must stop. Its time counts from the first call.
func (g *Guest) Poll() (stop error) {
	e := g.session.call.Engine
	now := e.Clients.Clock()
	switch {
	case g.started == 0:
		g.started = now
	case now-g.started > e.bounds.scriptTime:
		return errScriptTime
	case g.slow && g.kills != e.guests.kills.Load():
		return errScriptKilled
	case !g.slow && now-g.started > killableAfter:
		g.slow, g.kills = true, e.guests.kills.Load()
		e.guests.slow.Add(1)
	}
	return nil
}
