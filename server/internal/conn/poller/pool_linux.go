package poller

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// crowd is the number of connections from which their state outgrows the processor's cache.
const crowd = 1000

// Pool is a server's pollers. A poller runs only while its sockets keep it busy.
type Pool struct {
	pollers     []poller
	next        atomic.Uint32
	connections atomic.Int64
	running     sync.WaitGroup
}

// NewPool returns a poller for each core but one, which is left to long commands
// and checkpoints.
func NewPool() *Pool {
	p := &Pool{pollers: make([]poller, max(1, runtime.GOMAXPROCS(0)-1))}
	for i := range p.pollers {
		p.pollers[i].pool, p.pollers[i].active.L = p, &p.pollers[i].mu
	}
	return p
}

// Count adds to the number of the server's connections, attached or not.
func (p *Pool) Count(connections int) { p.connections.Add(int64(connections)) }

// Crowded reports whether the server has a great many connections.
func (p *Pool) Crowded() bool { return p.connections.Load() >= crowd }

// Attach has a poller serve socket, and returns when the socket is detached: the
// handler asked for that or held the poller up, detach was closed, or the poller
// had nothing to do. The handler is then in no turn, but a Reply that it asked
// for may not have been called.
func (p *Pool) Attach(socket *Socket, handler Handler, detach <-chan struct{}) {
	chosen := &p.pollers[p.next.Add(1)%uint32(len(p.pollers))]
	a := &attachment{poller: chosen, socket: socket, handler: handler, detached: make(chan struct{})}
	socket.attachment = a
	handler.Touches(&a.lines)
	if !chosen.attach(a) {
		return
	}
	select {
	case <-a.detached:
	case <-detach:
		chosen.detach(a)
		<-a.detached
	}
}

// Wait returns when the pollers have ended, which is soon after the last Attach.
func (p *Pool) Wait() { p.running.Wait() }
