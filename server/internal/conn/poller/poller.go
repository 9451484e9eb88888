// Package poller serves many sockets in turn on one thread, while each sends
// little at a time. It owns the attached sockets and knows nothing of what they carry.
//
// For such a client the kernel does nearly all the work. A goroutine of its own
// adds a failed read and a trip through Go's scheduler to each request, and its
// own wait to each sync. A poller reads only sockets that have input, and lets a
// whole round of requests share one sync.
//
// A connection keeps its goroutine, which attaches the socket with [Pool.Attach]
// and sleeps until the socket is detached. That happens for anything out of the
// ordinary: much input, a full socket, an error.
//
// A turn is one call of a socket's [Handler]. A handler that is about to wait
// calls [Socket.HandOff]: its turn keeps the goroutine that it is on, and the
// poller continues on a new one. A watchdog does the same for a turn that takes
// a millisecond or two without warning, and also detaches that socket.
//
// Pollers exist on Linux alone. Elsewhere [FromConn] always declines.
package poller

import "github.com/bitroll/bitroll/internal/prefetch"

// A Handler serves an attached socket. Its methods are called by one
// goroutine at a time, and must not wait for the network.
type Handler interface {
	// Run reads the input that has come and acts on it.
	Run() Outcome
	// Reply finishes a Run that returned Later.
	Reply() Outcome
	// Touches adds the handler's own memory that a turn uses. In a crowd it has left
	// the processor's cache by the next turn.
	Touches(*prefetch.Set)
}

// Outcome is what a handler wants after its turn.
type Outcome uint8

const (
	// Stay asks for another Run when there is input.
	Stay Outcome = iota
	// Later asks for Reply, once the other handlers with input have run.
	Later
	// Detach returns the connection to its own goroutine.
	Detach
)

// NoInputError is what the Read of a [Socket] returns instead of waiting. It is
// temporary, so TLS survives it.
type NoInputError struct{}

func (NoInputError) Error() string { return "no input yet" }

// Timeout implements net.Error.
func (NoInputError) Timeout() bool { return true }

// Temporary implements net.Error.
func (NoInputError) Temporary() bool { return true }
