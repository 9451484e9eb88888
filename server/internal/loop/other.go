//go:build !linux

package loop

import "net"

// Pool has no loops on this system.
type Pool struct{}

// NewPool returns a Pool.
func NewPool() *Pool { return nil }

// Count does nothing.
func (*Pool) Count(int) {}

// Crowded is never reached.
func (*Pool) Crowded() bool { return false }

// Host is never reached, for want of a Socket.
func (*Pool) Host(*Socket, Guest, <-chan struct{}) {}

// Wait returns at once.
func (*Pool) Wait() {}

// Socket is never made on this system.
type Socket struct{ net.Conn }

// Lend declines.
func Lend(net.Conn) *Socket { return nil }

// StepAside is never reached.
func (*Socket) StepAside() {}

// Blocked is never reached.
func (*Socket) Blocked() bool { return false }

// Reclaim is never reached.
func (s *Socket) Reclaim() (conn net.Conn, unsent []byte) { return s.Conn, nil }
