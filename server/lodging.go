package server

import (
	"context"
	"errors"
	"time"

	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/server/internal/loop"
)

const (
	// lightBatch is the work below which a batch costs less than its system calls.
	lightBatch = 10 * time.Microsecond
	// A connection is lent after this many light batches in a row. The number
	// doubles each time that a loan ends before it has paid.
	minProbation, maxProbation = 16, 1 << 16
)

// habits decides when a connection is better served by a loop.
type habits struct {
	light     time.Duration // the limit for average
	average   time.Duration // of recent batches
	streak    int
	probation int
	waited    bool // the present batch has, which says nothing of its weight
}

// note records a batch. A single slow one, which may be the machine's fault, counts little.
func (h *habits) note(took time.Duration) {
	if h.waited {
		took, h.waited = h.average, false
	}
	h.average += (min(took, 4*h.light) - h.average) / 8
	if h.streak++; !h.fitsLoop() {
		h.streak = 0
	}
}

func (h *habits) fitsLoop() bool { return h.average < h.light }

// proven asks less of a client in a crowd, whose turn comes only a few times a
// second. It is lent from the start, and must prove itself only after a short loan.
func (h *habits) proven(inCrowd bool) bool {
	return h.streak >= h.probation || inCrowd && h.fitsLoop() && h.streak >= h.probation/minProbation-1
}

func (h *habits) endLoan(batches int) {
	if h.streak = 0; batches < 4*h.probation {
		h.probation = min(2*h.probation, maxProbation)
	} else {
		h.probation = minProbation
	}
}

// beforeLongWait runs when a command has to wait behind a slow one, or for a checkpoint.
// A short wait is better spent in the loop: going on would feed the key's queue
// as fast as its waiters can be woken, and it would never drain.
func (c *connection) beforeLongWait() {
	if c.habits.waited = true; c.duplex.lent != nil {
		c.duplex.lent.StepAside()
	}
}

// lodge has a loop serve the connection for as long as that suits both. It
// reports whether the loop left a batch unfinished.
func (c *connection) lodge(ctx context.Context) (unfinished bool, err error) {
	socket, recall := c.duplex.lend()
	if socket == nil {
		c.habits.endLoan(0)
		return false, nil
	}
	g := &guest{connection: c, ctx: ctx, socket: socket}
	// The first turn takes what TLS has read ahead, of which a loop would not learn.
	if outcome := g.Run(); outcome == loop.Stay {
		c.loops.Host(socket, g, recall)
	}
	c.habits.endLoan(g.batches)
	unsent := c.duplex.reclaim()
	if ctx.Err() != nil {
		c.interrupt()
	}
	if len(unsent) > 0 {
		_, err = c.duplex.send(unsent)
	}
	return g.unfinished, err
}

// guest is a connection in a loop. It leaves at any error, which the
// connection's goroutine then meets again.
type guest struct {
	*connection
	ctx        context.Context
	socket     *loop.Socket
	batches    int
	unfinished bool
}

func (g *guest) Touches(lines *prefetch.Set) {
	lines.Add(g, g.ctx, g.socket, g.connection, g.duplex)
	g.requests.Touches(lines)
	g.replies.Touches(lines)
	g.session.Touches(lines)
}

func (g *guest) Run() loop.Outcome {
	for {
		if err := g.fill(); errors.Is(err, loop.NoInputError{}) {
			return g.replyIfDurable()
		} else if err != nil {
			return loop.Leave
		}
		g.unfinished = true
		if more, err := g.execute(g.ctx); more || err != nil || g.holdsMuch() {
			return loop.Leave
		}
	}
}

func (g *guest) replyIfDurable() loop.Outcome {
	switch {
	case !g.unfinished:
		return loop.Stay
	case !g.session.Durable():
		return loop.Later
	}
	return g.Reply()
}

func (g *guest) Reply() loop.Outcome {
	if g.flush(g.ctx) != nil {
		return loop.Leave
	}
	g.unfinished = false
	g.batches++
	g.session.Idle()
	if g.socket.Blocked() || !g.habits.fitsLoop() {
		return loop.Leave
	}
	return loop.Stay
}
