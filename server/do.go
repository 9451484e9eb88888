package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

var (
	errNoCommand  = errors.New("no command given")
	errNoEffect   = errors.New("the command only affects those after it; pass them together to DoAll, or use Dial")
	errConnection = errors.New("HELLO, RESET, QUIT, MONITOR, CLIENT TRACKING, CLIENT REPLY and subscriptions need a connection; use Dial")
	errNoExec     = errors.New("MULTI without EXEC in the same call; the transaction did not run")
)

// Do runs one command on database 0, without a socket or a password. Like a
// reply to a client, it returns once what it wrote or saw is durable.
//
// Arguments are strings, byte slices, integers, floats and booleans (as 1 and 0).
// A [time.Time] may be the date of a CHECKIN command, where it means the board's
// day at that moment, or the deadline of EXPIREAT, PEXPIREAT, EXAT or PXAT.
// Anywhere else it is refused.
func (s *Server) Do(command ...any) Reply { return s.DoContext(context.Background(), command...) }

// DoContext is Do, unless ctx has ended. A command that has started is interrupted
// only while it blocks, as BLPOP does, so the context's error always means that the
// command did nothing.
func (s *Server) DoContext(ctx context.Context, command ...any) Reply {
	var reply [1]Reply
	s.call(ctx, reply[:], [][]any{command})
	return reply[0]
}

// DoAll runs commands in order, like a pipeline on a new connection, and returns
// a reply for each. They share one wait for the disk. SELECT and MULTI hold until
// the end of the call. If an argument cannot be passed, no command runs.
func (s *Server) DoAll(commands ...[]any) []Reply {
	return s.DoAllContext(context.Background(), commands...)
}

// DoAllContext is DoAll, but stops between commands when ctx ends. Those that
// ran have their replies, and the others have the context's error. A transaction
// runs whole or not at all.
func (s *Server) DoAllContext(ctx context.Context, commands ...[]any) []Reply {
	replies := make([]Reply, len(commands))
	s.call(ctx, replies, commands)
	return replies
}

func (s *Server) call(ctx context.Context, replies []Reply, commands [][]any) {
	c, _ := s.callers.Get().(*caller)
	if c == nil {
		c = &caller{commands: s.engine.Commands, running: s.running, woken: make(chan struct{}, 1)}
		c.session = s.engine.NewLocalSession(&c.replies, c.wake)
	}
	err := ErrClosed
	s.calling.RLock() // not deferred: after a panic the store must not look free
	if s.running.Err() == nil {
		err = c.run(ctx, replies, commands)
	}
	if err == nil && c.session.Pristine() && c.size() <= maxKeptCaller {
		s.callers.Put(c)
	} else {
		c.session.Close()
	}
	s.calling.RUnlock()
	if err != nil {
		for i := range replies {
			replies[i] = Reply{err: err}
		}
	}
}

// maxKeptCaller is the most memory that is kept for the next call.
const maxKeptCaller = 1 << 20

// caller is a session and its buffers, which one call at a time uses.
type caller struct {
	commands *engine.Table
	session  *engine.Session
	running  context.Context // the server's
	woken    chan struct{}
	replies  resp.Writer
	text     []byte // of the arguments that are not byte slices
	args     [][]byte
	requests [][][]byte
	sent     bytes.Buffer // a field, so that it takes no allocation of its own
}

func (c *caller) size() int { return cap(c.text) + 24*cap(c.args) + c.replies.Size() }

// run checks all arguments before it runs any command.
func (c *caller) run(ctx context.Context, replies []Reply, commands [][]any) error {
	defer func() { clear(c.args) }()
	if err := c.encode(commands); err != nil {
		return err
	}
	reached := c.execute(ctx)
	c.session.CountLocalCommands()
	if err := c.session.Sync(); err != nil {
		return err
	}
	if len(commands) == 1 && !c.session.Pristine() && !c.session.Closing() {
		return errNoEffect
	}
	unfinished := errNoExec
	for i := reached; i < len(replies); i++ {
		unfinished = cmp.Or(ctx.Err(), ErrClosed)
		replies[i] = Reply{err: unfinished}
	}
	c.decode(replies[:reached], unfinished)
	return nil
}

// execute returns how many requests it got through before ctx ended. After
// SHUTDOWN it skips the rest, which then have no reply.
func (c *caller) execute(ctx context.Context) (reached int) {
	for batch := range slices.Chunk(c.requests, engine.Lookahead) {
		c.session.Prefetch(batch)
		for len(batch) > 0 && !c.session.Closing() {
			if ctx.Err() != nil {
				return reached
			}
			done := c.session.ExecuteSome(batch)
			if !c.await(ctx) {
				return reached
			}
			batch, reached = batch[done:], reached+done
		}
	}
	return len(c.requests)
}

func (c *caller) wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// await reports false if a command that blocks was given up, for ctx or for a shutdown.
func (c *caller) await(ctx context.Context) (finished bool) {
	for c.session.Parked() {
		select {
		case <-c.woken:
			continue
		case <-ctx.Done():
		case <-c.running.Done():
		}
		if c.session.Abandon() {
			return false
		}
	}
	return true
}

// decode gives the replies memory of their own, which no later call reuses.
// The commands of a transaction that is still open get the error unfinished.
func (c *caller) decode(replies []Reply, unfinished error) {
	c.sent = *bytes.NewBuffer(make([]byte, 0, c.replies.Len()))
	_, _ = c.replies.WriteTo(&c.sent) // a Buffer takes everything
	rest := c.sent.Bytes()
	for i := range replies {
		replies[i], rest = nextReply(rest)
	}
	c.sent = bytes.Buffer{}
	for i := len(replies) - 1; i >= 0 && c.session.InTransaction(); i-- {
		opened := replies[i].err == nil && named(c.requests[i][0], "MULTI")
		if replies[i] = (Reply{err: unfinished}); opened {
			break
		}
	}
}

func (c *caller) encode(commands [][]any) error {
	c.text, c.args, c.requests = c.text[:0], c.args[:0], c.requests[:0]
	for _, command := range commands {
		if len(command) == 0 {
			return errNoCommand
		}
		for i, value := range command {
			arg, err := c.argument(value, c.args[len(c.args)-i:])
			if err != nil {
				return err
			}
			if len(arg) > resp.DefaultLimits().Bulk {
				return errors.New("an argument exceeds the limit of 512 MB")
			}
			c.args = append(c.args, arg)
		}
	}
	rest := c.args
	for _, command := range commands {
		request := rest[:len(command):len(command)]
		if needsConnection(request, c.commands.Find(request[0])) {
			return errConnection
		}
		c.requests, rest = append(c.requests, request), rest[len(command):]
	}
	return nil
}

func needsConnection(request [][]byte, cmd *engine.Command) bool {
	switch {
	case cmd == nil:
		return false
	case cmd.Name == "CLIENT":
		return len(request) > 1 && (named(request[1], "TRACKING") || named(request[1], "REPLY"))
	}
	return cmd.Flags&engine.Pushes != 0 || cmd.Name == "HELLO" || cmd.Name == "RESET" || cmd.Name == "QUIT" || cmd.Name == "MONITOR"
}

func named(word []byte, name string) bool {
	return len(word) == len(name) && bytes.EqualFold(word, []byte(name))
}
