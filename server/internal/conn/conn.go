package conn

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/server/internal/conn/poller"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/quota"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	// maxPendingReplies ends a batch early, so that replies take bounded memory.
	maxPendingReplies = 64 << 10
	// Buffers larger than idleMemory are freed every trimInterval. A busy
	// client grows them again, and an idle one stays cheap.
	idleMemory   = 8 << 10
	trimInterval = 5 * time.Second
	// closeGrace is how long a client has to take its last replies.
	closeGrace = time.Second
	// HandshakeTimeout is how long a client has to set up TLS.
	HandshakeTimeout = 10 * time.Second
)

var errQuit = errors.New("client quit")

// session is the part of a engine.Session that a connection drives.
type session interface {
	Prefetch(requests [][][]byte)
	ExecuteSome(requests [][][]byte) (done int)
	AppendPushes()
	Parked() bool
	Publish()
	Durable() bool
	Sync() error
	Sent()
	NeedsAuth() bool
	Closing() bool
	Idle()
	Trim()
	Touches(*prefetch.Set)
}

// connection serves one client in batches: one read, every whole command that
// it brought, one sync, one write. It holds no lock between commands.
type connection struct {
	duplex   *duplex  // the socket, safe against a client that writes before it reads
	stream   net.Conn // duplex, or TLS above it
	session  session
	requests resp.Reader
	replies  *resp.Writer
	trimSet  bool // the read deadline is the time to trim

	account *quota.Account // nil for none
	input   quota.Gauge    // of requests

	parsed  [][][]byte // commands that have yet to run
	refusal error      // of the request after them
	parked  bool       // the command before them waits

	pollers *poller.Pool // nil if there are none
	policy  attachPolicy
	opened  time.Time
}

func newConnection(socket net.Conn, s session, replies *resp.Writer) *connection {
	d := newDuplex(socket, maxBacklog)
	return &connection{
		duplex: d, stream: d, session: s, replies: replies,
		policy: attachPolicy{light: lightBatch, needed: MinStreak}, opened: time.Now(),
	}
}

// charge has the connection's buffers count in an account.
func (c *connection) charge(account *quota.Account) {
	c.account, c.input, c.duplex.backlog.gauge = account, account.NewGauge(), account.NewGauge()
}

// secure sets up TLS. It lies above the duplex, which can then read ahead
// during a blocked write without touching the state of TLS.
func (c *connection) secure(ctx context.Context, config *tls.Config) error {
	ctx, cancel := context.WithTimeout(ctx, HandshakeTimeout)
	defer cancel()
	c.duplex.limit = maxBacklogBeforeAuth
	stream := tls.Server(c.duplex, config)
	c.stream = stream
	return stream.HandshakeContext(ctx)
}

// serve runs until the client or ctx ends the connection, and says why it ended.
func (c *connection) serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, c.interrupt)()
	var err error
	for err == nil {
		if err = c.read(ctx); err == nil {
			err = c.runBatch(ctx)
		}
	}
	return err
}

// interrupt ends the network waits of the connection's goroutine, which then checks its context.
func (c *connection) interrupt() {
	c.duplex.waker.wake()
	if c.account.Dropped() { // Its memory is needed now.
		c.duplex.waker.limitWrites(longAgo())
	} else {
		c.duplex.waker.limitWrites(time.Now().Add(closeGrace))
	}
}

// read waits for more input, or to be woken.
func (c *connection) read(ctx context.Context) error {
	c.session.Idle()
	if c.pollers != nil && c.policy.wantsAttach(c.pollers.Crowded()) && !c.trimSet && !c.holdsMuch() {
		if unfinished, err := c.attach(ctx); unfinished || err != nil {
			return err
		}
	}
	if max(c.requests.Size(), c.replies.Size()) >= quota.Step && c.account.Crowded() {
		c.trim()
	}
	for {
		if !c.trimSet && c.holdsMuch() {
			c.trimSet = true
			_ = c.stream.SetReadDeadline(time.Now().Add(trimInterval))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		switch err := c.fill(); {
		case err == nil || errors.Is(err, wokenError{}):
			return nil
		case !c.trimSet || !errors.Is(err, os.ErrDeadlineExceeded):
			return err
		}
		c.trim()
		c.trimSet = false
		_ = c.stream.SetReadDeadline(time.Time{})
	}
}

func (c *connection) fill() error {
	err := c.requests.Fill(c.stream)
	c.input.Set(c.requests.Size())
	return err
}

func (c *connection) trim() {
	c.requests.Trim()
	c.input.Set(c.requests.Size())
	c.replies.Trim()
	c.session.Trim()
}

func (c *connection) holdsMuch() bool {
	return c.requests.Size()+max(c.replies.Size(), min(c.replies.Len(), idleMemory)) > idleMemory
}

// runBatch executes the buffered commands and sends their replies.
func (c *connection) runBatch(ctx context.Context) error {
	for {
		more, err := c.execute(ctx)
		switch {
		case errors.Is(err, errQuit):
			return c.hangUp(ctx, err)
		case err != nil && errors.Is(err, c.refusal):
			return c.refuse(ctx, err)
		}
		if err = cmp.Or(c.flush(ctx), err); err == nil && c.parked {
			err = c.duplex.awaitWake()
		}
		if err != nil || !more {
			return err
		}
	}
}

// execute runs buffered commands until none is left, or more must wait for the
// replies to be sent or a parked command to end. After an error it runs nothing and returns that again.
func (c *connection) execute(ctx context.Context) (more bool, err error) {
	started := time.Since(c.opened)
	for exhausted := false; ; {
		switch c.parked = c.session.Parked(); {
		case c.session.Closing():
			return false, errQuit
		case ctx.Err() != nil:
			return false, ctx.Err()
		case c.parked:
			c.session.AppendPushes()
			c.session.Publish()
			return true, nil
		case c.replies.Len() >= maxPendingReplies:
			return true, nil
		case len(c.parsed) > 0:
			c.parsed = c.parsed[c.session.ExecuteSome(c.parsed):]
		case c.refusal != nil:
			return false, c.refusal
		case exhausted:
			c.session.AppendPushes()
			c.policy.note(time.Since(c.opened) - started)
			return false, nil
		default:
			ahead := c.setLimits()
			c.parsed, c.refusal = c.requests.Next(ahead)
			c.session.Prefetch(c.parsed)
			exhausted = len(c.parsed) < ahead
		}
	}
}

// setLimits returns how many commands may be parsed under the limits that it sets.
// Before AUTH that is one, since each command may lift them for the next.
func (c *connection) setLimits() (commands int) {
	if c.session.NeedsAuth() {
		c.requests.Limits, c.duplex.limit = resp.UnauthenticatedLimits(), maxBacklogBeforeAuth
		return 1
	}
	c.requests.Limits, c.duplex.limit = resp.DefaultLimits(), maxBacklog
	return engine.Lookahead
}

// flush sends the pending replies, but only once what they reveal is durable.
func (c *connection) flush(ctx context.Context) error {
	if c.replies.Len() == 0 && c.session.Durable() { // A client may write without replies.
		return nil
	}
	if err := c.session.Sync(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		c.interrupt() // the time that the last command took is not the client's
	}
	_, err := c.replies.WriteTo(c.stream)
	c.session.Sent()
	return err
}

// refuse ends the connection over a bad request. HTTP gets no answer.
func (c *connection) refuse(ctx context.Context, cause error) error {
	if errors.Is(cause, resp.ErrHTTP) {
		return cause
	}
	c.replies.Error("ERR " + cause.Error())
	return c.hangUp(ctx, cause)
}

// hangUp sends the last replies and drains the input for a moment, because
// closing a socket with unread input resets it, which can destroy those replies.
func (c *connection) hangUp(ctx context.Context, cause error) error {
	if err := c.flush(ctx); err != nil {
		return err
	}
	type halfCloser interface{ CloseWrite() error }
	defer c.cutOffAfterGrace().Stop()
	if secure, ok := c.stream.(halfCloser); ok {
		_ = secure.CloseWrite()
	}
	socket := c.duplex.Conn
	if half, ok := socket.(halfCloser); ok && half.CloseWrite() == nil {
		_ = socket.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, socket)
	}
	return cause
}

// close ignores errors, since nothing is left to tell the client.
func (c *connection) close() {
	defer c.cutOffAfterGrace().Stop()
	_ = c.stream.Close()
}

// cutOffAfterGrace works where a deadline does not: TLS sets its own for its last message.
func (c *connection) cutOffAfterGrace() *time.Timer {
	return time.AfterFunc(closeGrace, func() { _ = c.duplex.Close() })
}
