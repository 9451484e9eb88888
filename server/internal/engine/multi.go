package engine

import (
	"strings"

	"github.com/bitroll/bitroll/storage"
)

func TransactionCommands() []Command {
	return []Command{{
		Name:    "MULTI",
		Summary: "Starts a transaction: the commands that follow are queued until EXEC, up to 1 GB of them.",
		Arity:   1,
		Flags:   Fast | Immediate,
		Run:     multi,
		Example: `
			> MULTI
			OK
			> SETBIT online 7 1
			QUEUED
			> BITCOUNT online
			QUEUED
			> EXEC
			1) (integer) 0
			2) (integer) 1`,
	}, {
		Name:    "EXEC",
		Summary: "Runs the queued commands as one step, which no other client and no crash can split. Returns their replies, or nil if a watched key has changed. A command that fails does not undo the others.",
		Arity:   1,
		Flags:   Immediate,
		Run:     execQueued,
		Example: `
			> MULTI
			OK
			> SETBIT online 7 2
			QUEUED
			> SETBIT online 7 1
			QUEUED
			> EXEC
			1) (error) ERR bit is not an integer or out of range
			2) (integer) 0`,
	}, {
		Name:    "DISCARD",
		Summary: "Drops the queued commands and stops watching keys.",
		Arity:   1,
		Flags:   Fast | Immediate,
		Run:     discard,
		Example: `
			> MULTI
			OK
			> SETBIT online 7 1
			QUEUED
			> DISCARD
			OK
			> GETBIT online 7
			(integer) 0`,
	}, {
		Name:    "WATCH",
		Syntax:  "key [key ...]",
		Summary: "Makes the next EXEC do nothing if one of the keys is changed, deleted or expires first.",
		Arity:   -2,
		Keys:    ReadsKeysFrom(1),
		Flags:   Fast | Immediate,
		Run:     watchKeys,
		Example: `
			> WATCH online
			OK
			> SETBIT online 7 1
			(integer) 0
			> MULTI
			OK
			> DEL online
			QUEUED
			> EXEC
			(nil)`,
	}, {
		Name:    "UNWATCH",
		Summary: "Stops watching keys.",
		Arity:   1,
		Flags:   Fast | NoScript,
		Run:     unwatchKeys,
		Example: `
			> WATCH online
			OK
			> UNWATCH
			OK`,
	}}
}

const (
	errNestedMulti    Error = "ERR MULTI calls can not be nested"
	errExecNoMulti    Error = "ERR EXEC without MULTI"
	errDiscardNoMulti Error = "ERR DISCARD without MULTI"
	errQueueFull      Error = "ERR the transaction exceeds the limit of 1 GB of queued commands"
	errExecDoomed     Error = "EXECABORT Transaction discarded because of previous errors."
)

func execAborted(cause error) error {
	return Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(errorText(cause), "ERR "))
}

func multi(c *Call, _ [][]byte) error {
	if c.Session.queue.open {
		return errNestedMulti
	}
	c.Session.queue.open = true
	c.Reply.OK()
	return nil
}

func discard(c *Call, _ [][]byte) error {
	if !c.Session.queue.open {
		return errDiscardNoMulti
	}
	c.Session.endTransaction()
	c.Reply.OK()
	return nil
}

func execQueued(c *Call, _ [][]byte) error {
	s := c.Session
	if !s.queue.open {
		return errExecNoMulti
	}
	defer s.endTransaction()
	if s.queue.doomed {
		return errExecDoomed
	}
	var err error
	if s.queue.undoable() {
		err = s.runUndoable(storage.Write, s.declareQueued, s.runQueued)
	} else {
		s.declareQueued()
		err = c.Tx.Run(s.db, s.runQueued)
		s.announcements, s.announced = nil, 0
		s.endTrackedRun()
	}
	s.stopwatch.stop() // the slow log has the queued commands, not EXEC
	if err != nil {
		return execAborted(err)
	}
	return nil
}

func (s *Session) enqueue(cmd *Command, request [][]byte) {
	s.stopwatch.stop()
	if !s.queue.doomed && !s.queue.add(cmd, request, maxQueuedBytes) {
		s.reject(cmd, errQueueFull)
		return
	}
	s.call.Reply.Status("QUEUED")
}

// declareQueued declares each command's keys in the database that will be selected when it runs.
func (s *Session) declareQueued() {
	s.watches.declare(s.call.Tx)
	db := s.db
	for cmd, request := range s.queue.all {
		if cmd.Name == "SELECT" {
			if selected, err := ParseDatabase(request[1], s.call.Databases); err == nil {
				db = selected
			}
		}
		if cmd.Flags&ReadsUnnamed != 0 {
			s.call.Tx.DeclareDatabase(db, storage.Read)
		}
		s.declareKeys(cmd, request, db)
	}
}

func (s *Session) runQueued() error {
	if s.watches.broken(s.call.Tx) {
		s.call.Reply.NullArray()
		return nil
	}
	s.stopwatch.stop()
	s.call.Reply.Array(len(s.queue.commands))
	if s.queue.undoable() {
		return s.runWithinGrowth()
	}
	for cmd, request := range s.queue.all {
		s.performQueued(cmd, request)
	}
	return nil
}

func (s *Session) performQueued(cmd *Command, request [][]byte) {
	s.call.Tx.Select(s.db)
	s.perform(cmd, request, true)
}

func (s *Session) endTransaction() {
	s.queue.reset()
	s.watches.reset()
}

const (
	// maxQueuedBytes bounds the memory of one transaction's commands, and of its watched keys.
	maxQueuedBytes = 1 << 30
	// maxQueueBlock bounds the block that arguments share, and the memory kept between transactions.
	maxQueueBlock = 1 << 20
	minQueueBlock = 512

	// The memory that an argument and a command take besides their bytes.
	queuedArgOverhead     = 24
	queuedCommandOverhead = 16
)

// A queue holds copies of the commands between MULTI and EXEC. Clients wrap
// whole pipelines in transactions, so it reuses its memory.
type queue struct {
	open   bool
	doomed bool // a command was refused, so EXEC will be too

	expanding    int // commands with the flag Expands
	scripted     bool
	unrepeatable bool // a command has effects that no undo takes back
	overflowed   bool // a reply of the running EXEC did not fit

	commands []queuedCommand
	args     [][]byte // of all commands
	block    []byte   // holds the latest arguments; a full one is left to them
	size     int
}

type queuedCommand struct {
	cmd *Command
	end int // of its arguments in args
}

// undoable reports whether EXEC may have to be undone. One command that expands takes
// no more memory than it would outside MULTI.
func (q *queue) undoable() bool { return q.expanding > 1 || q.scripted }

// add reports false, and adds nothing, if the queue would outgrow limit.
func (q *queue) add(cmd *Command, request [][]byte, limit int) bool {
	bytes := 0
	for _, arg := range request {
		bytes += len(arg)
	}
	size := bytes + len(request)*queuedArgOverhead + queuedCommandOverhead
	if size > limit-q.size {
		return false
	}
	q.size, q.scripted = q.size+size, q.scripted || cmd.Flags&Scripted != 0
	q.unrepeatable = q.unrepeatable || cmd.Flags&(notForGuests&^Scripted) != 0
	if cmd.Flags&Expands != 0 {
		q.expanding++
	}
	if bytes > cap(q.block)-len(q.block) {
		q.block = make([]byte, 0, max(bytes, minQueueBlock, min(2*cap(q.block), maxQueueBlock)))
	}
	block := q.block
	for _, arg := range request {
		start := len(block)
		block = append(block, arg...)
		q.args = append(q.args, block[start:len(block):len(block)])
	}
	q.block = block
	q.commands = append(q.commands, queuedCommand{cmd, len(q.args)})
	return true
}

// all yields each command with its request.
func (q *queue) all(yield func(*Command, [][]byte) bool) {
	start := 0
	for _, c := range q.commands {
		if !yield(c.cmd, q.args[start:c.end:c.end]) {
			return
		}
		start = c.end
	}
}

// reset closes and empties the queue.
func (q *queue) reset() {
	if q.size > maxQueueBlock {
		*q = queue{}
		return
	}
	clear(q.args)
	*q = queue{commands: q.commands[:0], args: q.args[:0], block: q.block[:0]}
}
