package conn

import (
	"context"
	"errors"
	"time"

	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/server/internal/conn/poller"
)

const (
	// lightBatch is the work below which a batch costs less than its system calls.
	lightBatch = 10 * time.Microsecond
	// A socket is attached after this many light batches in a row. The number
	// doubles each time that it is detached before attaching has paid.
	MinStreak, maxStreak = 16, 1 << 16
)

// An attachPolicy decides when a connection is better served by a poller.
type attachPolicy struct {
	light   time.Duration // the limit for average
	average time.Duration // of recent batches
	streak  int           // light batches in a row
	needed  int           // the streak that attaches the socket
	waited  bool          // the present batch had to wait, so its time says nothing of its weight
}

// note records a batch. A single slow one, which may be the machine's fault, counts little.
func (p *attachPolicy) note(took time.Duration) {
	if p.waited {
		took, p.waited = p.average, false
	}
	p.average += (min(took, 4*p.light) - p.average) / 8
	if p.streak++; !p.isLight() {
		p.streak = 0
	}
}

func (p *attachPolicy) isLight() bool { return p.average < p.light }

// wantsAttach asks less of a client in a crowd, whose turn comes only a few times a
// second. It is attached from the start, and needs a streak only after it was
// detached early.
func (p *attachPolicy) wantsAttach(inCrowd bool) bool {
	return p.streak >= p.needed || inCrowd && p.isLight() && p.streak >= p.needed/MinStreak-1
}

// detached records how many batches the poller served.
func (p *attachPolicy) detached(batches int) {
	if p.streak = 0; batches < 4*p.needed {
		p.needed = min(2*p.needed, maxStreak)
	} else {
		p.needed = MinStreak
	}
}

// beforeLongWait runs when a command has to wait behind a slow one, or for a checkpoint.
// A short wait is better spent in the poller: going on would feed the key's queue
// as fast as its waiters can be woken, and it would never drain.
func (c *connection) beforeLongWait() {
	if c.policy.waited = true; c.duplex.attached != nil {
		c.duplex.attached.HandOff()
	}
}

// attach has a poller serve the connection for as long as that suits both. It
// reports whether the poller left a batch unfinished.
func (c *connection) attach(ctx context.Context) (unfinished bool, err error) {
	socket, woken := c.duplex.attach()
	if socket == nil {
		c.policy.detached(0)
		return false, nil
	}
	h := &handler{connection: c, ctx: ctx, socket: socket}
	// The first turn takes what TLS has read ahead, of which a poller would not learn.
	if outcome := h.Run(); outcome == poller.Stay {
		c.pollers.Attach(socket, h, woken)
	}
	c.policy.detached(h.batches)
	unsent := c.duplex.detach()
	if ctx.Err() != nil {
		c.interrupt()
	}
	if len(unsent) > 0 {
		_, err = c.duplex.send(unsent)
	}
	return h.unfinished, err
}

// A handler serves a connection while its socket is attached. It detaches at
// any error, which the connection's goroutine then meets again.
type handler struct {
	*connection
	ctx        context.Context
	socket     *poller.Socket
	batches    int
	unfinished bool
}

func (h *handler) Touches(lines *prefetch.Set) {
	lines.Add(h, h.ctx, h.socket, h.connection, h.duplex)
	h.requests.Touches(lines)
	h.replies.Touches(lines)
	h.session.Touches(lines)
}

func (h *handler) Run() poller.Outcome {
	for {
		if err := h.fill(); errors.Is(err, poller.NoInputError{}) {
			return h.replyIfDurable()
		} else if err != nil {
			return poller.Detach
		}
		h.unfinished = true
		if more, err := h.execute(h.ctx); more || err != nil || h.holdsMuch() {
			return poller.Detach
		}
	}
}

func (h *handler) replyIfDurable() poller.Outcome {
	switch {
	case !h.unfinished:
		return poller.Stay
	case !h.session.Durable():
		return poller.Later
	}
	return h.Reply()
}

func (h *handler) Reply() poller.Outcome {
	if h.flush(h.ctx) != nil {
		return poller.Detach
	}
	h.unfinished = false
	h.batches++
	h.session.Idle()
	if h.socket.Blocked() || !h.policy.isLight() {
		return poller.Detach
	}
	return poller.Stay
}
