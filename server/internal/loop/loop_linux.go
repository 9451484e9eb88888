package loop

import (
	"sync"
	"time"
)

// patience is how long a turn may take. One that takes twice this is sure to be noticed.
const patience = time.Millisecond

// seat is a guest's place in a loop.
type seat struct {
	socket  *Socket
	guest   Guest
	gone    bool          // out of the loop, though perhaps still in its turn
	vacated chan struct{} // closed once the guest is its own goroutine's again
}

// loop gives turns to its guests. One goroutine, the runner, does so at a time.
type loop struct {
	running *sync.WaitGroup

	mu     sync.Mutex
	poller *poller // nil while the loop does not run
	seats  map[int]*seat
	// A round is a Run for each guest with input, then a Reply for those that asked.
	round   []*seat
	inputs  int // how many of round are the former
	served  int
	current *seat  // the runner's
	turns   uint64 // begun so far
}

// admit seats a guest, and starts the loop if need be.
func (l *loop) admit(s *seat) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.poller == nil {
		p, err := newPoller()
		if err != nil {
			return false
		}
		l.poller, l.seats = p, map[int]*seat{}
		l.running.Go(l.run)
		l.running.Go(func() { l.watch(p) })
	}
	if l.poller.add(s.socket.fd) != nil {
		return false
	}
	l.seats[s.socket.fd] = s
	return true
}

func (l *loop) recall(s *seat) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.evict(s)
}

// evict takes a guest out of the loop. If that is during its turn, whoever runs
// the turn vacates the seat.
func (l *loop) evict(s *seat) {
	if s.gone {
		return
	}
	s.gone = true
	l.poller.remove(s.socket.fd)
	delete(l.seats, s.socket.fd)
	if s != l.current {
		close(s.vacated)
	}
}

// run gives turns until the loop is idle or has gone on without this goroutine.
// It unlocks without defer, so as not to hide a guest's panic behind another.
func (l *loop) run() {
	l.mu.Lock()
	for l.served < len(l.round) || l.startRound() {
		s, replying := l.round[l.served], l.served >= l.inputs
		if l.served++; !s.gone && !l.giveTurn(s, replying) {
			break
		}
	}
	l.mu.Unlock()
}

// giveTurn unlocks meanwhile, and reports whether the caller is still the runner.
func (l *loop) giveTurn(s *seat, replying bool) (runner bool) {
	l.current = s
	l.turns++
	l.mu.Unlock()
	var outcome Outcome
	if replying {
		outcome = s.guest.Reply()
	} else {
		s.socket.readable = true
		outcome = s.guest.Run()
	}
	l.mu.Lock()
	if runner = l.current == s; runner {
		l.current = nil
	}
	switch {
	case s.gone:
		close(s.vacated)
	case outcome == Leave:
		l.evict(s)
	case outcome == Later:
		l.round = append(l.round, s)
	}
	return runner
}

// startRound waits for input, unlocked. If none comes, it ends the loop.
func (l *loop) startRound() bool {
	clear(l.round)
	l.round, l.served = l.round[:0], 0
	for len(l.round) == 0 {
		p := l.poller
		l.mu.Unlock()
		events := p.wait()
		l.mu.Lock()
		if len(events) == 0 {
			l.end()
			return false
		}
		for _, event := range events {
			if s := l.seats[int(event.Fd)]; s != nil {
				l.round = append(l.round, s)
			}
		}
	}
	l.inputs = len(l.round)
	return true
}

func (l *loop) end() {
	for _, s := range l.seats {
		l.evict(s)
	}
	l.poller.close()
	l.poller, l.seats = nil, nil
}

// watch replaces a runner that is stuck in one turn, as long as p is in use.
func (l *loop) watch(p *poller) {
	var before uint64
	for alive := true; alive; {
		time.Sleep(patience)
		l.mu.Lock()
		if alive = l.poller == p; alive && l.current != nil && l.turns == before {
			l.evict(l.current)
			l.current = nil
			l.running.Go(l.run)
		}
		before = l.turns
		l.mu.Unlock()
	}
}
