package server

import (
	"cmp"
	"context"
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
)

var errQuit = errors.New("client quit")

// session is the part of a command.Session that a connection drives.
type session interface {
	Prefetch(requests [][][]byte)
	Execute(args [][]byte)
	Sync() error
	Closing() bool
}

// connection serves one client in batches: one read, every whole command that
// it brought, one sync, one write. It holds no lock between commands.
type connection struct {
	socket   net.Conn // for other goroutines, and for hanging up
	stream   net.Conn // socket, safe against a client that writes before it reads
	session  session
	requests resp.Reader
	replies  *resp.Writer
	trimSet  bool // the read deadline is the time to trim
}

func newConnection(socket net.Conn, s session, replies *resp.Writer) *connection {
	return &connection{
		socket:   socket,
		stream:   newDuplex(socket, maxBacklog),
		session:  s,
		requests: resp.Reader{Limits: resp.DefaultLimits()},
		replies:  replies,
	}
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
	_ = c.socket.Close() // nothing is left to tell the client
	return err
}

// interrupt wakes the connection's goroutine from a network wait. That goroutine
// moves the read deadline too, so it checks its context after doing so.
func (c *connection) interrupt() {
	_ = c.socket.SetReadDeadline(longAgo())
	_ = c.socket.SetWriteDeadline(time.Now().Add(farewell))
}

// read waits for more input.
func (c *connection) read(ctx context.Context) error {
	for {
		if !c.trimSet && c.requests.Size()+c.replies.Size() > idleMemory {
			c.trimSet = true
			_ = c.stream.SetReadDeadline(time.Now().Add(trimInterval))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		err := c.requests.Fill(c.stream)
		if !c.trimSet || !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		c.requests.Trim()
		c.replies.Trim()
		c.trimSet = false
		_ = c.stream.SetReadDeadline(time.Time{})
	}
}

// runBatch executes the buffered commands and sends their replies.
func (c *connection) runBatch(ctx context.Context) error {
	for {
		commands, refusal := c.requests.Next(lookahead)
		c.session.Prefetch(commands)
		for _, args := range commands {
			if err := c.run(ctx, args); err != nil {
				return err
			}
		}
		if refusal != nil {
			return c.refuse(ctx, refusal)
		}
		if len(commands) < lookahead {
			return c.flush(ctx)
		}
	}
}

func (c *connection) run(ctx context.Context, args [][]byte) error {
	if err := ctx.Err(); err != nil {
		return cmp.Or(c.flush(ctx), err)
	}
	c.session.Execute(args)
	if c.session.Closing() {
		return c.hangUp(ctx, errQuit)
	}
	if c.replies.Len() >= maxPendingReplies {
		return c.flush(ctx)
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
	if half, ok := c.socket.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		_ = c.socket.SetReadDeadline(time.Now().Add(farewell))
		_, _ = io.Copy(io.Discard, c.socket)
	}
	return cause
}

// longAgo is a deadline that ends a wait at once.
func longAgo() time.Time { return time.Unix(1, 0) }
