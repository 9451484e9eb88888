package poller

import (
	"sync"
	"time"

	"github.com/bitroll/bitroll/internal/prefetch"
)

const (
	// maxTurn is how long a turn may take. One that takes twice this is sure to be noticed.
	maxTurn = time.Millisecond
	// crowdWaits lets the poller of a crowd idle for longer, since ending it and
	// starting over costs some microseconds for each handler.
	crowdWaits = 100
)

// An attachment is a socket in a poller, with its handler. The poller's mutex guards it.
type attachment struct {
	poller   *poller
	socket   *Socket
	handler  Handler
	inTurn   bool
	muted    bool          // out of the epoll set, because input came during a turn that was handed off
	removed  bool          // gets no further turns, but may still be in one
	detached chan struct{} // closed once it is removed and in no turn
	lines    prefetch.Set  // the handler's memory
}

// A poller gives turns to the attached sockets. One goroutine at a time does
// so, and is called the runner.
type poller struct {
	pool *Pool

	mu       sync.Mutex
	epoll    *epoll // nil while the poller does not run
	attached map[int]*attachment
	// A round is a Run for each handler with input, then a Reply for those that asked.
	round   []*attachment
	inputs  int         // the first so many of round get a Run, and the rest a Reply
	served  int         // how many of round have had their turn
	idled   int         // waits since the last input or new socket
	current *attachment // in its turn on the runner
	turns   uint64      // begun so far
	active  sync.Cond   // a round has begun, or the poller has ended
}

// attach adds a socket, and starts the poller if need be.
func (p *poller) attach(a *attachment) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.epoll == nil {
		ep, err := newEpoll()
		if err != nil {
			return false
		}
		p.epoll, p.attached = ep, map[int]*attachment{}
		p.pool.running.Go(p.run)
		p.pool.running.Go(func() { p.watchdog(ep) })
	}
	if p.epoll.add(a.socket.fd) != nil {
		return false
	}
	p.attached[a.socket.fd] = a
	p.idled = 0
	return true
}

// detach is remove for a caller that does not hold the mutex.
func (p *poller) detach(a *attachment) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remove(a)
}

// remove takes a socket out of the poller. If the socket is in its turn, the
// goroutine that runs the turn completes the detaching afterwards.
func (p *poller) remove(a *attachment) {
	if a.removed {
		return
	}
	a.removed = true
	p.epoll.remove(a.socket.fd)
	delete(p.attached, a.socket.fd)
	if !a.inTurn {
		close(a.detached)
	}
}

// run gives turns until the poller is idle or has gone on without this goroutine.
// It unlocks without defer, so as not to hide a handler's panic behind another.
func (p *poller) run() {
	p.mu.Lock()
	for p.served < len(p.round) || p.startRound() {
		a, replying := p.round[p.served], p.served >= p.inputs
		p.served++
		p.prefetch(p.round[p.served:])
		if !a.removed && !p.giveTurn(a, replying) {
			break
		}
	}
	p.mu.Unlock()
}

// prefetch loads the next handler's memory during the present turn's system calls.
func (p *poller) prefetch(coming []*attachment) {
	if len(coming) > 1 && p.pool.Crowded() {
		coming[0].lines.Load()
		prefetch.Line(coming[1])
		coming[1].lines.Approach()
	}
}

// giveTurn calls a handler with the mutex released. It reports whether the
// caller is still the runner, which it is not after a hand-off.
func (p *poller) giveTurn(a *attachment, replying bool) (runner bool) {
	p.current, a.inTurn = a, true
	p.turns++
	p.mu.Unlock()
	var outcome Outcome
	if replying {
		outcome = a.handler.Reply()
	} else {
		a.socket.readable = true
		outcome = a.handler.Run()
	}
	p.mu.Lock()
	if runner = p.current == a; runner {
		p.current = nil
	} else if outcome == Later && !a.removed { // The round has gone on without it.
		p.mu.Unlock()
		outcome = a.handler.Reply()
		p.mu.Lock()
	}
	if a.muted && !a.removed && p.epoll.add(a.socket.fd) != nil {
		outcome = Detach
	}
	a.inTurn, a.muted = false, false
	switch {
	case a.removed:
		close(a.detached)
	case outcome == Detach:
		p.remove(a)
	case outcome == Later:
		p.round = append(p.round, a)
	}
	return runner
}

// handOff starts a new runner, if the present one is in a's turn. The mutex is held.
func (p *poller) handOff(a *attachment) {
	if p.current == a {
		p.current = nil
		p.pool.running.Go(p.run)
	}
}

// startRound waits for input with the mutex released. If none comes, it ends the poller.
func (p *poller) startRound() bool {
	clear(p.round)
	p.round, p.served = p.round[:0], 0
	for p.idled = 0; len(p.round) == 0; {
		ep, sockets := p.epoll, len(p.attached)
		p.mu.Unlock()
		events := ep.wait(sockets)
		p.mu.Lock()
		if p.idled++; len(events) == 0 && !p.lingers() {
			p.end()
			return false
		}
		for _, event := range events {
			switch a := p.attached[int(event.Fd)]; {
			case a == nil:
			case a.inTurn:
				ep.remove(a.socket.fd)
				a.muted = true
			default:
				p.round = append(p.round, a)
			}
		}
	}
	p.inputs = len(p.round)
	p.active.Broadcast()
	return true
}

func (p *poller) lingers() bool { return p.pool.Crowded() && p.idled < crowdWaits }

func (p *poller) end() {
	for _, a := range p.attached {
		p.remove(a)
	}
	p.epoll.close()
	p.epoll, p.attached = nil, nil
	p.active.Broadcast()
}

// watchdog replaces a runner that is stuck in one turn, and detaches the socket
// that holds it up. It sleeps between rounds, and ends when ep is closed.
func (p *poller) watchdog(ep *epoll) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.epoll == ep {
		before := p.turns
		p.mu.Unlock()
		time.Sleep(maxTurn)
		p.mu.Lock()
		switch {
		case p.epoll != ep || p.turns != before:
		case p.current != nil:
			p.remove(p.current)
			p.handOff(p.current)
		case len(p.round) == 0:
			p.active.Wait()
		}
	}
}
