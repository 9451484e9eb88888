package engine

import (
	"errors"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/server/internal/quota"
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

	ErrReplyTooLong Error = "ERR the reply exceeds the limit of 1 GB; read less at once"
	errGrowth       Error = "ERR its writes exceed the limit of 1 GB of memory; split it"
)

// bounds limits the memory and time that a small request can stand for.
type bounds struct {
	replies, growth, scriptGrowth int
	scriptTime                    time.Duration
}

// runBounded refuses a command whose reply does not fit. A write is exempt,
// since its reply may be the only copy of what it removed.
func (s *Session) runBounded(cmd *Command, request [][]byte) error {
	if cmd.Flags&Write != 0 {
		return cmd.Run(&s.call, request[cmd.Words:])
	}
	if s.queue.overflowed && cmd.Flags&ReadOnly != 0 {
		return ErrReplyTooLong // each further try could cost as much as the first
	}
	reply := s.call.Reply
	reply.SetLimit(max(s.call.Engine.bounds.replies, reply.Held()+shortReply))
	err := cmd.Run(&s.call, request[cmd.Words:])
	if reply.Full() || err != nil && errors.Is(err, ErrReplyTooLong) {
		err, s.queue.overflowed = ErrReplyTooLong, s.queue.open
	}
	reply.SetLimit(0)
	if err != nil && s.memory.account.Dropped() {
		return errClientMemory
	}
	return err
}

// runWithinGrowth runs the queued commands, until they take too much memory or a script
// needs more keys.
func (s *Session) runWithinGrowth() error {
	grown := 0
	for cmd, request := range s.queue.all {
		replies := s.call.Reply.Held()
		grown -= s.heldByKeys(cmd, request)
		if s.performQueued(cmd, request); s.guest.outgrown() {
			return errReach
		}
		if grown += s.heldByKeys(cmd, request); cmd.Flags&Write != 0 {
			grown += s.call.Reply.Held() - replies
		}
		if grown > s.call.Engine.bounds.growth {
			return errGrowth
		}
	}
	return nil
}

// heldByKeys returns the memory of the keys that a write can enlarge.
func (s *Session) heldByKeys(cmd *Command, request [][]byte) (held int) {
	if cmd.Flags&Write == 0 {
		return 0
	}
	cmd.eachKey(request, s.db, s.call.Databases, func(db int, key []byte, access storage.Access) {
		if access == storage.Write {
			held += s.call.Tx.KeyIn(db, key).Held()
		}
	})
	return held
}

// minClientMemory is what all clients but the largest may hold together, unless
// the store's budget is more. Replies of values that are in memory then always fit.
const minClientMemory = 1 << 30

const errClientMemory Error = "ERR clients hold too much memory together, and this one holds the most"

// clientMemory is a session's part of what clients hold. A local session has none.
type clientMemory struct {
	account *quota.Account
	buffers quota.Gauge
	lease   *quota.Lease
}

func (s *Session) openAccount(drop func()) {
	account := s.call.Engine.clientMemory.Open(drop)
	s.memory = clientMemory{account, account.NewGauge(), account.NewLease()}
	s.Client.outbox.gauge = account.NewGauge()
	s.call.Reply.Grew = func() bool { s.weigh(); return !account.Dropped() }
}

// SetNoEvict keeps the client from being dropped when all together hold too much memory.
func (s *Session) SetNoEvict(on bool) {
	s.noEvict = on
	s.memory.account.Protect(on)
}

// Account returns where the connection reports its own buffers, after Connect.
func (s *Session) Account() *quota.Account { return s.memory.account }

// Sent says that the pending replies have been sent, or given up.
func (s *Session) Sent() {
	if s.memory.lease != nil {
		s.memory.lease.Release()
	}
	s.weigh()
}

func (s *Session) weigh() {
	s.memory.buffers.Set(s.call.Reply.Unshared() + s.queue.size + s.watches.size + s.subscriptions.size + s.tracker.size())
}

// leaseFor returns the lease under which a reply of n bytes shares a value's
// pieces with other clients, or nil if it is too short for that to pay.
func (s *Session) leaseFor(n uint64) *piece.Lease {
	const worthSharing = 1 << 20
	if n <= worthSharing || s.memory.lease == nil {
		return nil
	}
	// A write's reply has no limit. Refusing it would leave the write out of its transaction.
	s.memory.lease.Refusable = s.call.Reply.Limited()
	return &s.memory.lease.Lease
}
