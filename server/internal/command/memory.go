package command

import (
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/server/internal/quota"
)

// minClientMemory is what all clients but the largest may hold together, unless
// the store's budget is more. Replies of values that are in memory then always fit.
const minClientMemory = 1 << 30

const errClientMemory replyError = "ERR clients hold too much memory together, and this one holds the most"

// clientMemory is a session's part of what clients hold. A local session has none.
type clientMemory struct {
	account *quota.Account
	buffers quota.Gauge
	lease   *quota.Lease
}

func (s *Session) openAccount(drop func()) {
	account := s.call.engine.clientMemory.Open(drop)
	s.memory = clientMemory{account, account.NewGauge(), account.NewLease()}
	s.call.reply.Grew = func() bool { s.weigh(); return !account.Dropped() }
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
	s.memory.buffers.Set(s.call.reply.Unshared() + s.queue.size + s.watches.size + s.tracker.size())
}

// leaseFor returns the lease under which a reply of n bytes shares a value's
// pieces with other clients, or nil if it is too short for that to pay.
func (s *Session) leaseFor(n uint64) *piece.Lease {
	const worthSharing = 1 << 20
	if n <= worthSharing || s.memory.lease == nil {
		return nil
	}
	// A write's reply has no limit. Refusing it would leave the write out of its transaction.
	s.memory.lease.Refusable = s.call.reply.Limited()
	return &s.memory.lease.Lease
}
