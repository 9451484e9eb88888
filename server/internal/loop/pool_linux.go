package loop

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Pool is a server's loops. A loop runs only while its guests keep it busy.
type Pool struct {
	loops   []loop
	next    atomic.Uint32
	running sync.WaitGroup
}

// NewPool returns a loop for each core but one, which is left to long commands
// and checkpoints.
func NewPool() *Pool {
	p := &Pool{loops: make([]loop, max(1, runtime.GOMAXPROCS(0)-1))}
	for i := range p.loops {
		p.loops[i].running = &p.running
	}
	return p
}

// Host serves guest until it leaves, holds its loop up or is recalled, or until
// the loop has nothing to do. The guest may then still be owed a Reply.
func (p *Pool) Host(socket *Socket, guest Guest, recall <-chan struct{}) {
	l := &p.loops[p.next.Add(1)%uint32(len(p.loops))]
	s := &seat{socket: socket, guest: guest, vacated: make(chan struct{})}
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
