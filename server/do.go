package server

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

var (
	errNoCommand  = errors.New("no command given")
	errNoEffect   = errors.New("the command only affects those after it; pass them together to DoAll, or use Dial")
	errConnection = errors.New("HELLO, RESET, QUIT and CLIENT TRACKING need a connection; use Dial")
	errNoExec     = errors.New("MULTI without EXEC in the same call; the transaction did not run")
)

// Do runs one command on database 0, without a socket or a password. Like a
// reply to a client, it returns once what it wrote or saw is durable.
//
// Arguments are strings, byte slices, integers, floats and booleans (as 1 and 0).
func (s *Server) Do(command ...any) Reply {
	var reply [1]Reply
	s.call(reply[:], [][]any{command})
	return reply[0]
}

// DoAll runs commands in order, like a pipeline on a new connection, and returns
// a reply for each. They share one wait for the disk. SELECT and MULTI hold until
// the end of the call. If an argument cannot be passed, no command runs.
func (s *Server) DoAll(commands ...[]any) []Reply {
	replies := make([]Reply, len(commands))
	s.call(replies, commands)
	return replies
}

func (s *Server) call(replies []Reply, commands [][]any) {
	c, _ := s.callers.Get().(*caller)
	if c == nil {
		c = new(caller)
		c.session = s.engine.NewLocalSession(&c.replies)
	}
	err := ErrClosed
	s.calling.RLock() // not deferred: after a panic the store must not look free
	if s.running.Err() == nil {
		err = c.run(replies, commands)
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
	session  *engine.Session
	replies  resp.Writer
	text     []byte // of the arguments that are not byte slices
	args     [][]byte
	requests [][][]byte
	sent     bytes.Buffer // a field, so that it takes no allocation of its own
}

func (c *caller) size() int { return cap(c.text) + 24*cap(c.args) + c.replies.Size() }

// run checks all arguments before it runs any command.
func (c *caller) run(replies []Reply, commands [][]any) error {
	defer func() { clear(c.args) }()
	if err := c.encode(commands); err != nil {
		return err
	}
	for batch := range slices.Chunk(c.requests, engine.Lookahead) {
		c.session.Prefetch(batch)
		for len(batch) > 0 && !c.session.Closing() {
			batch = batch[c.session.ExecuteSome(batch):]
		}
	}
	c.session.CountLocalCommands()
	if err := c.session.Sync(); err != nil {
		return err
	}
	if len(commands) == 1 && !c.session.Pristine() && !c.session.Closing() {
		return errNoEffect
	}
	c.decode(replies)
	return nil
}

// decode gives the replies memory of their own, which no later call reuses.
func (c *caller) decode(replies []Reply) {
	c.sent = *bytes.NewBuffer(make([]byte, 0, c.replies.Len()))
	_, _ = c.replies.WriteTo(&c.sent) // a Buffer takes everything
	rest := c.sent.Bytes()
	for i := range replies {
		replies[i], rest = nextReply(rest)
	}
	c.sent = bytes.Buffer{}
	for i := len(replies) - 1; i >= 0 && c.session.InTransaction(); i-- {
		opened := replies[i].err == nil && named(c.requests[i][0], "MULTI")
		if replies[i] = (Reply{err: errNoExec}); opened {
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
		for _, value := range command {
			arg, err := c.argument(value)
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
		if needsConnection(request) {
			return errConnection
		}
		c.requests, rest = append(c.requests, request), rest[len(command):]
	}
	return nil
}

func needsConnection(request [][]byte) bool {
	name := request[0]
	return named(name, "HELLO") || named(name, "RESET") || named(name, "QUIT") ||
		named(name, "CLIENT") && len(request) > 1 && named(request[1], "TRACKING")
}

func named(word []byte, name string) bool {
	return len(word) == len(name) && bytes.EqualFold(word, []byte(name))
}

var stringer = reflect.TypeFor[fmt.Stringer]()

// argument goes by kind, so that a type such as UserID needs no conversion. A
// number that prints as something else, as a time.Duration does, is refused.
func (c *caller) argument(value any) ([]byte, error) {
	start := len(c.text)
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		c.text = append(c.text, v.String()...)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return v.Bytes(), nil
	case v.CanInt() && !v.Type().Implements(stringer):
		c.text = strconv.AppendInt(c.text, v.Int(), 10)
	case v.CanUint() && !v.Type().Implements(stringer):
		c.text = strconv.AppendUint(c.text, v.Uint(), 10)
	case v.CanFloat() && !v.Type().Implements(stringer):
		c.text = strconv.AppendFloat(c.text, v.Float(), 'f', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool && v.Bool():
		c.text = append(c.text, '1')
	case v.Kind() == reflect.Bool:
		c.text = append(c.text, '0')
	default:
		return nil, fmt.Errorf("cannot pass a %v to a command; convert it to a string or a number", reflect.TypeOf(value))
	}
	return c.text[start:len(c.text):len(c.text)], nil
}
