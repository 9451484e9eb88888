// Package loop serves many connections in turn on one thread, while each sends
// little at a time.
//
// For such a client the kernel does nearly all the work. A goroutine of its own
// adds a failed read and a trip through Go's scheduler to each request, and its
// own wait to each sync. A loop reads only sockets that have input, and lets a
// whole round of requests share one sync.
//
// A connection stays its goroutine's. That lends it to a loop as a [Guest], sleeps,
// and gets it back for anything out of the ordinary: much input, a full socket,
// an error. A guest that holds a loop up for a millisecond or two keeps the
// goroutine that it is on, and the loop continues on another. One that knows
// that it must wait long says so with [Socket.StepAside].
//
// Loops exist on Linux alone. Elsewhere [Lend] always declines.
package loop

import "github.com/bitroll/bitroll/internal/prefetch"

// A Guest is a connection while a loop serves it. Its methods are called by one
// goroutine at a time, and must not wait for the network.
type Guest interface {
	// Run reads the input that has come and acts on it.
	Run() Outcome
	// Reply finishes a Run that returned Later.
	Reply() Outcome
	// Touches adds the guest's own memory that a turn uses. In a crowd it has left
	// the processor's cache by the next turn.
	Touches(*prefetch.Set)
}

// Outcome is what a guest wants after its turn.
type Outcome uint8

const (
	// Stay asks for another Run when there is input.
	Stay Outcome = iota
	// Later asks for Reply, once the other guests with input have run.
	Later
	// Leave returns the connection to its own goroutine.
	Leave
)

// NoInputError is what a lent socket's Read returns instead of waiting. It is
// temporary, so TLS survives it.
type NoInputError struct{}

func (NoInputError) Error() string { return "no input yet" }

// Timeout implements net.Error.
func (NoInputError) Timeout() bool { return true }

// Temporary implements net.Error.
func (NoInputError) Temporary() bool { return true }
