package loop

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// crowd is the number of connections from which their state outgrows the processor's cache.
const crowd = 1000

// Pool is a server's loops. A loop runs only while its guests keep it busy.
type Pool struct {
	loops       []loop
	next        atomic.Uint32
	connections atomic.Int64
	running     sync.WaitGroup
}

// NewPool returns a loop for each core but one, which is left to long commands
// and checkpoints.
func NewPool() *Pool {
	p := &Pool{loops: make([]loop, max(1, runtime.GOMAXPROCS(0)-1))}
	for i := range p.loops {
		p.loops[i].pool, p.loops[i].stirred.L = p, &p.loops[i].mu
	}
	return p
}

// Count adds to the number of the server's connections, lent or not.
func (p *Pool) Count(connections int) { p.connections.Add(int64(connections)) }

// Crowded reports whether the server has a great many connections.
func (p *Pool) Crowded() bool { return p.connections.Load() >= crowd }

// Host serves guest until it leaves, holds its loop up or is recalled, or until
// the loop has nothing to do. The guest may then still be owed a Reply.
func (p *Pool) Host(socket *Socket, guest Guest, recall <-chan struct{}) {
	l := &p.loops[p.next.Add(1)%uint32(len(p.loops))]
	s := &seat{loop: l, socket: socket, guest: guest, vacated: make(chan struct{})}
	socket.seat = s
	guest.Touches(&s.lines)
	if !l.admit(s) {
		return
	}
	select {
	case <-s.vacated:
	case <-recall:
		l.recall(s)
		<-s.vacated
	}
}

// Wait returns when the loops have ended, which is soon after the last Host.
func (p *Pool) Wait() { p.running.Wait() }
