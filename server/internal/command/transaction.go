package command

import (
	"strings"

	"github.com/bitroll/bitroll/storage"
)

func transactionCommands() []command {
	return []command{{
		name:    "MULTI",
		summary: "Starts a transaction: the commands that follow are queued until EXEC, up to 1 GB of them.",
		arity:   1,
		flags:   fast | immediate,
		run:     multi,
		example: `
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
		name:    "EXEC",
		summary: "Runs the queued commands as one step, which no other client and no crash can split. Returns their replies, or nil if a watched key has changed. A command that fails does not undo the others.",
		arity:   1,
		flags:   immediate,
		run:     execQueued,
		example: `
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
		name:    "DISCARD",
		summary: "Drops the queued commands and stops watching keys.",
		arity:   1,
		flags:   fast | immediate,
		run:     discard,
		example: `
			> MULTI
			OK
			> SETBIT online 7 1
			QUEUED
			> DISCARD
			OK
			> GETBIT online 7
			(integer) 0`,
	}, {
		name:    "WATCH",
		syntax:  "key [key ...]",
		summary: "Makes the next EXEC do nothing if one of the keys is changed, deleted or expires first.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   fast | immediate,
		run:     watchKeys,
		example: `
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
		name:    "UNWATCH",
		summary: "Stops watching keys.",
		arity:   1,
		flags:   fast,
		run:     unwatchKeys,
		example: `
			> WATCH online
			OK
			> UNWATCH
			OK`,
	}}
}

const (
	errNestedMulti    replyError = "ERR MULTI calls can not be nested"
	errExecNoMulti    replyError = "ERR EXEC without MULTI"
	errDiscardNoMulti replyError = "ERR DISCARD without MULTI"
	errQueueFull      replyError = "ERR the transaction exceeds the limit of 1 GB of queued commands"
	errExecDoomed     replyError = "EXECABORT Transaction discarded because of previous errors."
)

func execAborted(cause error) error {
	return replyError("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(errorText(cause), "ERR "))
}

func multi(c *call, _ [][]byte) error {
	if c.session.queue.open {
		return errNestedMulti
	}
	c.session.queue.open = true
	c.reply.OK()
	return nil
}

func discard(c *call, _ [][]byte) error {
	if !c.session.queue.open {
		return errDiscardNoMulti
	}
	c.session.endTransaction()
	c.reply.OK()
	return nil
}

func execQueued(c *call, _ [][]byte) error {
	s := c.session
	if !s.queue.open {
		return errExecNoMulti
	}
	defer s.endTransaction()
	if s.queue.doomed {
		return errExecDoomed
	}
	s.declareQueued()
	err := c.tx.Run(s.db, s.runQueued)
	s.endTrackedRun()
	s.stopwatch.stop() // the slow log has the queued commands, not EXEC
	if err != nil {
		return execAborted(err)
	}
	return nil
}

func (s *Session) enqueue(cmd *command, request [][]byte) {
	s.stopwatch.stop()
	if !s.queue.doomed && !s.queue.add(cmd, request, maxQueuedBytes) {
		s.reject(cmd, errQueueFull)
		return
	}
	s.call.reply.Status("QUEUED")
}

// declareQueued declares each command's keys in the database that will be selected when it runs.
func (s *Session) declareQueued() {
	s.watches.declare(s.call.tx)
	db := s.db
	for cmd, request := range s.queue.all {
		if cmd.name == "SELECT" {
			if selected, err := parseDatabase(request[1], s.call.databases); err == nil {
				db = selected
			}
		}
		if cmd.flags&surveys != 0 {
			s.call.tx.DeclareDatabase(db, storage.Read)
		}
		s.declareKeys(cmd, request, db)
	}
}

func (s *Session) runQueued() error {
	if s.watches.broken(s.call.tx) {
		s.call.reply.NullArray()
		return nil
	}
	s.stopwatch.stop()
	s.call.reply.Array(len(s.queue.commands))
	if s.queue.expanding > 1 { // one alone takes no more than it would outside MULTI
		return s.runWithinGrowth()
	}
	for cmd, request := range s.queue.all {
		s.performQueued(cmd, request)
	}
	return nil
}

func (s *Session) performQueued(cmd *command, request [][]byte) {
	s.call.tx.Select(s.db)
	s.perform(cmd, request, true)
}

func (s *Session) endTransaction() {
	s.queue.reset()
	s.watches.reset()
}
