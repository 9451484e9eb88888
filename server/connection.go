package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	// lookahead is how many commands are parsed, and their keys prefetched, at a time.
	lookahead = 32
	// maxPendingReplies ends a batch early, so that replies take bounded memory.
	maxPendingReplies = 64 << 10
	// Buffers larger than idleMemory are freed every trimInterval. A busy
	// client grows them again, and an idle one stays cheap.
	idleMemory   = 8 << 10
	trimInterval = 5 * time.Second
	// farewell is how long a client has to take its last replies.
	farewell = time.Second
	// handshakeTimeout is how long a client has to set up TLS.
	handshakeTimeout = 10 * time.Second
)

var errQuit = errors.New("client quit")

// session is the part of a command.Session that a connection drives.
type session interface {
	Prefetch(requests [][][]byte)
	ExecuteSome(requests [][][]byte) (done int)
	AppendPushes()
	Sync() error
	NeedsAuth() bool
	Closing() bool
	Idle()
	Trim()
}

// connection serves one client in batches: one read, every whole command that
// it brought, one sync, one write. It holds no lock between commands.
type connection struct {
	socket   net.Conn // for other goroutines, and for hanging up
	duplex   *duplex  // socket, safe against a client that writes before it reads
	stream   net.Conn // duplex, or TLS above it
	session  session
	requests resp.Reader
	replies  *resp.Writer
	trimSet  bool // the read deadline is the time to trim
}

func newConnection(socket net.Conn, s session, replies *resp.Writer) *connection {
	d := newDuplex(socket, maxBacklog)
	return &connection{socket: socket, duplex: d, stream: d, session: s, replies: replies}
}

// secure sets up TLS. It lies above the duplex, which can then read ahead
// during a blocked write without touching the state of TLS.
func (c *connection) secure(ctx context.Context, config *tls.Config) error {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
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
	_ = c.socket.SetWriteDeadline(time.Now().Add(farewell))
}

// read waits for more input, or to be woken.
func (c *connection) read(ctx context.Context) error {
	c.session.Idle()
	for {
		if !c.trimSet && c.requests.Size()+c.replies.Size() > idleMemory {
			c.trimSet = true
			_ = c.stream.SetReadDeadline(time.Now().Add(trimInterval))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		switch err := c.requests.Fill(c.stream); {
		case err == nil || errors.Is(err, wokenError{}):
			return nil
		case !c.trimSet || !errors.Is(err, os.ErrDeadlineExceeded):
			return err
		}
		c.requests.Trim()
		c.replies.Trim()
		c.session.Trim()
		c.trimSet = false
		_ = c.stream.SetReadDeadline(time.Time{})
	}
}

// runBatch executes the buffered commands and sends their replies.
func (c *connection) runBatch(ctx context.Context) error {
	for {
		ahead := c.setLimits()
		commands, refusal := c.requests.Next(ahead)
		c.session.Prefetch(commands)
		if err := c.run(ctx, commands); err != nil {
			return err
		}
		if refusal != nil {
			return c.refuse(ctx, refusal)
		}
		if len(commands) < ahead {
			c.session.AppendPushes()
			return c.flush(ctx)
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
	return lookahead
}

func (c *connection) run(ctx context.Context, commands [][][]byte) error {
	for len(commands) > 0 {
		if err := ctx.Err(); err != nil {
			return cmp.Or(c.flush(ctx), err)
		}
		commands = commands[c.session.ExecuteSome(commands):]
		if c.session.Closing() {
			return c.hangUp(ctx, errQuit)
		}
		if c.replies.Len() >= maxPendingReplies {
			if err := c.flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush sends the pending replies, but only once what they reveal is durable.
func (c *connection) flush(ctx context.Context) error {
	if c.replies.Len() == 0 {
		return nil
	}
	if err := c.session.Sync(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		c.interrupt() // the time that the last command took is not the client's
	}
	_, err := c.replies.WriteTo(c.stream)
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
	defer c.cutOffAfterFarewell().Stop()
	if secure, ok := c.stream.(halfCloser); ok {
		_ = secure.CloseWrite()
	}
	if half, ok := c.socket.(halfCloser); ok && half.CloseWrite() == nil {
		_ = c.socket.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, c.socket)
	}
	return cause
}

// close ignores errors, since nothing is left to tell the client.
func (c *connection) close() {
	defer c.cutOffAfterFarewell().Stop()
	_ = c.stream.Close()
}

// cutOffAfterFarewell works where a deadline does not: TLS sets its own for its last message.
func (c *connection) cutOffAfterFarewell() *time.Timer {
	return time.AfterFunc(farewell, func() { _ = c.socket.Close() })
}
