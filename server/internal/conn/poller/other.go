//go:build !linux

package poller

import "net"

// Pool has no pollers on this system.
type Pool struct{}

// NewPool returns a Pool.
func NewPool() *Pool { return nil }

// Count does nothing.
func (*Pool) Count(int) {}

// Crowded is never reached.
func (*Pool) Crowded() bool { return false }

// Attach is never reached, for want of a Socket.
func (*Pool) Attach(*Socket, Handler, <-chan struct{}) {}

// Wait returns at once.
func (*Pool) Wait() {}

// Socket is never made on this system.
type Socket struct{ net.Conn }

// FromConn declines.
func FromConn(net.Conn) *Socket { return nil }

// HandOff is never reached.
func (*Socket) HandOff() {}

// Blocked is never reached.
func (*Socket) Blocked() bool { return false }

// ToConn is never reached.
func (s *Socket) ToConn() (conn net.Conn, unsent []byte) { return s.Conn, nil }
