package command

import (
	"errors"

	"github.com/bitroll/bitroll/storage"
)

const (
	// maxReplyBytes bounds the memory of the replies that one client has yet to be sent.
	maxReplyBytes = 1 << 30
	// shortReply is room that every command has, so that OK is never lost.
	shortReply = 128
	// maxGrowthBytes bounds what one transaction adds to memory. No checkpoint can
	// relieve it before it ends.
	maxGrowthBytes = 1 << 30

	errReplyTooLong replyError = "ERR the reply exceeds the limit of 1 GB; read less at once"
	errGrowth       replyError = "ERR its writes exceed the limit of 1 GB of memory; split it"
)

// bounds limits the memory that a small request can stand for.
type bounds struct{ replies, growth int }

// runBounded refuses a command whose reply does not fit. A write is exempt,
// since its reply may be the only copy of what it removed.
func (s *Session) runBounded(cmd *command, request [][]byte) error {
	if cmd.flags&write != 0 {
		return cmd.run(&s.call, request[cmd.words:])
	}
	if s.queue.overflowed && cmd.flags&readOnly != 0 {
		return errReplyTooLong // each further try could cost as much as the first
	}
	reply := s.call.reply
	reply.SetLimit(max(s.call.engine.bounds.replies, reply.Held()+shortReply))
	err := cmd.run(&s.call, request[cmd.words:])
	if reply.Full() || err != nil && errors.Is(err, errReplyTooLong) {
		err, s.queue.overflowed = errReplyTooLong, s.queue.open
	}
	reply.SetLimit(0)
	if err != nil && s.memory.account.Dropped() {
		return errClientMemory
	}
	return err
}

// runWithinGrowth runs the queued commands, and undoes them if they take too much memory.
func (s *Session) runWithinGrowth() error {
	db, grown := s.db, 0
	return s.call.tx.Tentatively(func() error {
		for cmd, request := range s.queue.all {
			grown -= s.heldByWrite(cmd, request)
			s.performQueued(cmd, request)
			if grown += s.heldByWrite(cmd, request); grown > s.call.engine.bounds.growth {
				s.db = db
				return errGrowth
			}
		}
		return nil
	})
}

// heldByWrite returns the memory of all that a write can enlarge: its keys and the replies.
func (s *Session) heldByWrite(cmd *command, request [][]byte) int {
	if cmd.flags&write == 0 {
		return 0
	}
	held := s.call.reply.Held()
	cmd.eachKey(request, s.db, s.call.databases, func(db int, key []byte, access storage.Access) {
		if access == storage.Write {
			held += s.call.tx.Held(db, key)
		}
	})
	return held
}
