package loop

import (
	"sync"
	"time"

	"github.com/bitroll/bitroll/internal/prefetch"
)

const (
	// patience is how long a turn may take. One that takes twice this is sure to be noticed.
	patience = time.Millisecond
	// crowdWaits lets the loop of a crowd idle for longer, since ending it and
	// starting over costs some microseconds for each guest.
	crowdWaits = 100
)

// seat is a guest's place in a loop.
type seat struct {
	loop    *loop
	socket  *Socket
	guest   Guest
	inTurn  bool
	muted   bool          // out of the poller, because input came during a turn that stepped aside
	gone    bool          // out of the loop, though perhaps still in its turn
	vacated chan struct{} // closed once the guest is its own goroutine's again
	lines   prefetch.Set  // the guest's
}

// loop gives turns to its guests. One goroutine, the runner, does so at a time.
type loop struct {
	pool *Pool

	mu     sync.Mutex
	poller *poller // nil while the loop does not run
	seats  map[int]*seat
	// A round is a Run for each guest with input, then a Reply for those that asked.
	round   []*seat
	inputs  int // how many of round are the former
	served  int
	idled   int       // waits since the last input or new guest
	current *seat     // the runner's
	turns   uint64    // begun so far
	stirred sync.Cond // a round has begun, or the loop has ended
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
		l.pool.running.Go(l.run)
		l.pool.running.Go(func() { l.watch(p) })
	}
	if l.poller.add(s.socket.fd) != nil {
		return false
	}
	l.seats[s.socket.fd] = s
	l.idled = 0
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
	if !s.inTurn {
		close(s.vacated)
	}
}

// run gives turns until the loop is idle or has gone on without this goroutine.
// It unlocks without defer, so as not to hide a guest's panic behind another.
func (l *loop) run() {
	l.mu.Lock()
	for l.served < len(l.round) || l.startRound() {
		s, replying := l.round[l.served], l.served >= l.inputs
		l.served++
		l.prefetch(l.round[l.served:])
		if !s.gone && !l.giveTurn(s, replying) {
			break
		}
	}
	l.mu.Unlock()
}

// prefetch loads the next guest's memory during the present turn's system calls.
func (l *loop) prefetch(coming []*seat) {
	if len(coming) > 1 && l.pool.Crowded() {
		coming[0].lines.Load()
		prefetch.Line(coming[1])
		coming[1].lines.Approach()
	}
}

// giveTurn unlocks meanwhile, and reports whether the caller is still the runner.
func (l *loop) giveTurn(s *seat, replying bool) (runner bool) {
	l.current, s.inTurn = s, true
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
	} else if outcome == Later && !s.gone { // Its round is over.
		l.mu.Unlock()
		outcome = s.guest.Reply()
		l.mu.Lock()
	}
	if s.muted && !s.gone && l.poller.add(s.socket.fd) != nil {
		outcome = Leave
	}
	s.inTurn, s.muted = false, false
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

// stepAside has the loop go on without a guest that is in its turn. The mutex is held.
func (l *loop) stepAside(s *seat) {
	if l.current == s {
		l.current = nil
		l.pool.running.Go(l.run)
	}
}

// startRound waits for input, unlocked. If none comes, it ends the loop.
func (l *loop) startRound() bool {
	clear(l.round)
	l.round, l.served = l.round[:0], 0
	for l.idled = 0; len(l.round) == 0; {
		p, sockets := l.poller, len(l.seats)
		l.mu.Unlock()
		events := p.wait(sockets)
		l.mu.Lock()
		if l.idled++; len(events) == 0 && !l.lingers() {
			l.end()
			return false
		}
		for _, event := range events {
			switch s := l.seats[int(event.Fd)]; {
			case s == nil:
			case s.inTurn:
				p.remove(s.socket.fd)
				s.muted = true
			default:
				l.round = append(l.round, s)
			}
		}
	}
	l.inputs = len(l.round)
	l.stirred.Broadcast()
	return true
}

func (l *loop) lingers() bool { return l.pool.Crowded() && l.idled < crowdWaits }

func (l *loop) end() {
	for _, s := range l.seats {
		l.evict(s)
	}
	l.poller.close()
	l.poller, l.seats = nil, nil
	l.stirred.Broadcast()
}

// watch replaces a runner that is stuck in one turn, as long as p is in use.
func (l *loop) watch(p *poller) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.poller == p {
		before := l.turns
		l.mu.Unlock()
		time.Sleep(patience)
		l.mu.Lock()
		switch {
		case l.poller != p || l.turns != before:
		case l.current != nil:
			l.evict(l.current)
			l.stepAside(l.current)
		case len(l.round) == 0:
			l.stirred.Wait()
		}
	}
}
