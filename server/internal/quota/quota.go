// Package quota bounds the memory that all clients hold together in requests
// and replies. It only counts, and asks for a client to be dropped.
//
// The client that holds the most is left out of the sum, so that it has room for
// all that the limits on one client allow. When the others pass the limit, it is
// the one that goes.
package quota

import (
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/internal/piece"
)

// Step is the unit of counting. Ordinary buffers stay below it, so ordinary
// commands never take the pool's mutex.
const Step = 128 << 10

// Pool is the memory of one server's clients. It is safe for concurrent use.
type Pool struct {
	pins    piece.Pins
	crowded atomic.Bool

	mu      sync.Mutex
	limit   int64
	own     int64                 // the sum of the accounts'
	holding map[*Account]struct{} // those that hold anything
	dropped int64
}

// NewPool returns a pool with a limit in bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit, holding: map[*Account]struct{}{}} }

// Stats returns the bytes in use, and how many clients were dropped.
func (p *Pool) Stats() (used, dropped int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.own + p.pins.Bytes(), p.dropped
}

// Account is one client's part of a pool. A nil Account has no limit.
type Account struct {
	pool    *Pool
	drop    func()
	dropped atomic.Bool

	// Guarded by the pool's mutex. What is pinned may be other clients' too.
	own, pinned       int64
	closed, protected bool
}

// Open returns the account of a new client. drop must end the client soon, and not wait.
func (p *Pool) Open(drop func()) *Account { return &Account{pool: p, drop: drop} }

// Dropped reports whether the client was the worst offender, and must give up its memory.
func (a *Account) Dropped() bool { return a != nil && a.dropped.Load() }

// Crowded reports whether half of the limit is in use. Memory that is only kept
// to save time should then be freed.
func (a *Account) Crowded() bool { return a != nil && a.pool.crowded.Load() }

// Protect keeps the client from being dropped, or ends that.
func (a *Account) Protect(on bool) {
	if a != nil {
		a.change(func() { a.protected = on })
	}
}

// Close takes all of the account out of the pool. Its lease must have been released.
func (a *Account) Close() {
	if a != nil {
		a.change(func() { a.own, a.pinned, a.closed = 0, 0, true })
	}
}

// Gauge is the size of one of a client's buffers. It belongs to one goroutine at a time.
type Gauge struct {
	account *Account
	counter *int64
	steps   int
}

// NewGauge returns a gauge for memory that no other client shares.
func (a *Account) NewGauge() Gauge {
	if a == nil {
		return Gauge{}
	}
	return Gauge{account: a, counter: &a.own}
}

// Set reports the present size, which may get this or another client dropped.
func (g *Gauge) Set(bytes int) {
	if bytes/Step != g.steps {
		g.setSteps(bytes / Step)
	}
}

func (g *Gauge) setSteps(steps int) {
	added := int64(steps-g.steps) * Step
	if g.steps = steps; g.account != nil {
		g.account.change(func() { *g.counter += added })
	}
}

// Lease pins the pieces of stored values for a client's pending replies. They
// count once in the pool, and in full for each client that holds them.
type Lease struct {
	piece.Lease
	// Refusable lets it refuse to grow once the client is dropped.
	Refusable bool

	gauge Gauge
}

// NewLease returns the account's lease.
func (a *Account) NewLease() *Lease {
	l := &Lease{gauge: Gauge{account: a, counter: &a.pinned}}
	l.Pins = &a.pool.pins
	l.Grew = func(bytes int) bool { l.gauge.Set(bytes); return !l.Refusable || !a.Dropped() }
	return l
}

// Release gives up all of the lease's pins.
func (l *Lease) Release() {
	l.Lease.Release()
	l.gauge.Set(0)
}

func (a *Account) weight() int64 { return a.own + a.pinned }

func (a *Account) change(apply func()) {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if a.closed {
		return
	}
	p.own -= a.own
	apply()
	if p.own += a.own; a.weight() > 0 {
		p.holding[a] = struct{}{}
	} else {
		delete(p.holding, a)
	}
	used := p.own + p.pins.Bytes()
	p.crowded.Store(used > p.limit/2)
	for over := used > p.limit; over; {
		over = p.dropWorst(used)
	}
}

// dropWorst drops the heaviest client if the others are over the limit. Those
// that were dropped before count as gone.
func (p *Pool) dropWorst(used int64) (dropped bool) {
	var worst *Account
	for a := range p.holding {
		if a.Dropped() {
			used -= a.weight()
		} else if !a.protected && (worst == nil || a.weight() > worst.weight()) {
			worst = a
		}
	}
	if worst == nil || used-worst.weight() <= p.limit {
		return false
	}
	worst.dropped.Store(true)
	worst.drop()
	p.dropped++
	return true
}
