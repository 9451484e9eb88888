package engine

import (
	"bytes"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

const (
	errNoAuth  Error = "NOAUTH Authentication required."
	errNoMulti Error = "ERR Command not allowed inside a transaction"
	errMonitor Error = "ERR Replica can't interact with the keyspace" // Redis counts monitors as replicas.
)

// Execute runs one request, a command's name and then its arguments, and
// appends the reply. It keeps no reference to the request.
func (s *Session) Execute(request [][]byte) {
	s.AppendPushes()
	start := s.call.Reply.Mark()
	cmd, err := s.admit(request)
	switch {
	case err != nil:
		s.reject(cmd, err)
	case s.queue.open && cmd.Flags&Immediate == 0:
		s.enqueue(cmd, request)
	default:
		s.perform(cmd, request, false)
	}
	if s.silence != Replying {
		s.keepSilence(start, err == nil && cmd.Flags&Pushes != 0 && !s.queue.open)
	}
	if s.parking.ready != nil {
		s.serveReady()
	}
	// CLIENT CACHING covers the next command, or the next whole transaction.
	if s.tracker != nil && !s.queue.open && !Is(request[0], "CLIENT") {
		s.tracker.caching = false
	}
}

// Silence is which replies a client does without.
type Silence uint8

// The modes of CLIENT REPLY.
const (
	Replying Silence = iota
	Silent
	SkippingNext
	skipping
)

// SetSilence is CLIENT REPLY.
func (s *Session) SetSilence(mode Silence) {
	if s.silence != Silent || mode != SkippingNext {
		s.silence = mode
	}
}

// keepSilence takes back a command's reply.
func (s *Session) keepSilence(start resp.Mark, pushed bool) {
	if !pushed {
		s.call.Reply.Rewind(start)
	}
	switch s.silence {
	case SkippingNext:
		s.silence = skipping
	case skipping:
		s.silence = Replying
	}
}

// admit finds a request's command, and checks that it may run now.
func (s *Session) admit(request [][]byte) (*Command, error) {
	cmd, err := s.commands.resolve(request)
	s.last = cmd
	switch {
	case err != nil:
		return cmd, err
	case s.NeedsAuth() && cmd.Flags&NoAuth == 0:
		return cmd, errNoAuth
	case s.queue.open && cmd.Flags&NoMulti != 0:
		return cmd, errNoMulti
	case s.Subscribed() && cmd.Flags&ForSubscribers == 0:
		return cmd, Error("ERR Can't execute '" + cmd.Label + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context")
	case s.monitoring && cmd.Flags&(Write|ReadOnly|Alters) != 0:
		return cmd, errMonitor
	}
	return cmd, nil
}

// reject answers a request that will not run, which dooms an open transaction.
// cmd is nil if it is unknown.
func (s *Session) reject(cmd *Command, err error) {
	if cmd != nil {
		s.meter.countRejection(cmd)
	}
	if cmd != nil && cmd.Name == "EXEC" {
		s.endTransaction()
		err = execAborted(err)
	} else if s.queue.open {
		s.queue = queue{open: true, doomed: true}
	}
	s.call.Reply.Error(errorText(err))
}

// perform runs a command and leaves its reply. Inside EXEC its keys are already claimed.
func (s *Session) perform(cmd *Command, request [][]byte, claimed bool) {
	reply := s.call.Reply
	start := reply.Mark()
	s.startTiming(cmd, request)
	if cmd.Flags&Scripted != 0 { // Its commands follow it.
		s.showMonitors(cmd, request)
	}
	var err error
	switch tx := s.call.Tx; {
	case claimed || cmd.Flags&(Write|ReadOnly|Blocks) == 0:
		err = s.handle(cmd, request)
	case cmd.oneKey && cmd.onlyReads(request) && s.tracker == nil: // Tracking must begin under a claim.
		s.countAsUse(cmd)
		err = tx.Glance(s.db, request[1], func() error { return s.runBounded(cmd, request) })
	case cmd.Flags&Scripted != 0:
		err = s.runUndoable(cmd.databaseAccess(), func() { s.declareKeys(cmd, request, s.db) }, func() error { return s.handle(cmd, request) })
	default:
		s.declareKeys(cmd, request, s.db)
		err = tx.Run(s.db, func() error {
			if cmd.Flags&Blocks != 0 {
				return s.handleOrPark(cmd, request)
			}
			return s.handle(cmd, request)
		})
		s.endTrackedRun()
	}
	if claimed && s.guest.outgrown() { // The whole transaction will run again.
		return
	}
	if err != nil {
		reply.Rewind(start)
		reply.Error(errorText(err))
		s.meter.countFailure(cmd)
	}
	if cmd.Flags&Scripted == 0 {
		s.showMonitors(cmd, request)
	}
	s.processed++
	s.meter.count(cmd, s.endTiming(cmd, request))
}

func (s *Session) countAsUse(cmd *Command) {
	if cmd.Flags&(Write|ReadOnly) != 0 && cmd.Flags&Peeks == 0 && !s.NoTouch {
		s.call.Tx.CountAsUse()
	}
}

func (s *Session) handle(cmd *Command, request [][]byte) error {
	if cmd.Flags&Scripted != 0 { // What follows is for each of its commands.
		return cmd.Run(&s.call, request[cmd.Words:])
	}
	s.countAsUse(cmd)
	if s.tracker != nil {
		s.track(cmd, request)
	}
	switch {
	case !cmd.onlyReads(request):
	case cmd.oneKey:
		s.call.Tx.CountRead(s.db, request[1])
	default:
		cmd.eachKey(request, s.db, s.call.Databases, func(db int, key []byte, _ storage.Access) { s.call.Tx.CountRead(db, key) })
	}
	err := s.runBounded(cmd, request)
	if cmd.Flags&Write != 0 && s.call.Engine.waiters.parked.Load() > 0 {
		s.noteWritten(cmd, request, s.db)
	}
	return err
}

// maxSeriesReplies ends a series early, so that the connection can send replies.
const maxSeriesReplies = 64 << 10

// A series is quick commands that follow each other on the same key, such as
// SETBIT and EXPIRE, or many writes to one large value. It claims the key once,
// so connections that share a hot key do not queue for it at every command.
type series struct {
	commands []*Command
	items    [][]byte
	access   storage.Access
}

// canBeSerial reports whether a command is quick and uses only its first argument as a key.
func (cmd *Command) canBeSerial() bool { return cmd.Flags&(Fast|Instant) != 0 && cmd.oneKey }

// ExecuteSome runs one or more of the requests, from the first on, as Execute
// would, and returns how many.
func (s *Session) ExecuteSome(requests [][][]byte) (done int) {
	if len(requests) > 1 && sameKey(requests[0], requests[1]) && s.findSeries(requests) {
		if done = s.runSeries(requests); done > 0 {
			return done
		}
	}
	s.Execute(requests[0])
	return 1
}

func sameKey(a, b [][]byte) bool { return len(a) > 1 && len(b) > 1 && bytes.Equal(a[1], b[1]) }

func (s *Session) findSeries(requests [][][]byte) bool {
	if s.queue.open || s.tracker != nil || s.NeedsAuth() || s.silence != Replying || s.monitoring || s.Subscribed() {
		return false
	}
	run := &s.series
	run.commands, run.access = run.commands[:0], storage.Read
	for _, request := range requests {
		cmd, err := s.commands.resolve(request)
		if err != nil || !cmd.serial || !sameKey(requests[0], request) {
			break
		}
		run.commands, run.access = append(run.commands, cmd), max(run.access, cmd.Keys[0].Access)
	}
	return len(run.commands) > 1
}

// runSeries returns 0, and has replied nothing, if storage refuses. Either
// nothing was written then or the store has failed, so each command can be
// tried alone and get its own answer.
func (s *Session) runSeries(requests [][][]byte) (done int) {
	tx, reply, commands := s.call.Tx, s.call.Reply, s.series.commands
	start, processed := reply.Mark(), s.processed
	tx.Declare(s.db, requests[0][1], s.series.access)
	err := tx.Run(s.db, func() error {
		s.prefetchSeries(requests[:len(commands)])
		for ; done < len(commands) && (done == 0 || reply.Len() < maxSeriesReplies && s.parking.ready == nil); done++ {
			s.last = commands[done]
			s.perform(s.last, requests[done], true)
		}
		return nil
	})
	if err != nil {
		reply.Rewind(start)
		s.processed = processed
		return 0
	}
	s.serveReady()
	return done
}

func (s *Session) prefetchSeries(requests [][][]byte) {
	const worthwhile = 4
	prefetch := s.series.commands[0].Prefetch
	if prefetch == nil || len(requests) < worthwhile {
		return
	}
	items := s.series.items[:0]
	for i, request := range requests {
		if at := 2 + s.series.commands[i].ItemAfter; at < len(request) {
			items = append(items, request[at])
		}
	}
	prefetch(&s.call, requests[0][1], items)
	clear(items)
	s.series.items = items
}
