package connection

import (
	"fmt"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

func handshakeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "HELLO",
		Syntax:  "[protover [AUTH username password] [SETNAME clientname]]",
		Summary: "Selects RESP2 or RESP3, optionally logs in and names the connection, and describes the server.",
		Arity:   -1,
		Flags:   engine.Fast | engine.NoAuth | engine.Secret,
		Run:     hello,
		Example: `
			> HELLO 4
			(error) NOPROTO unsupported protocol version`,
	}, {
		Name:    "AUTH",
		Syntax:  "[username] password",
		Summary: "Logs in. The only user is default.",
		Arity:   -2,
		Flags:   engine.Fast | engine.NoAuth | engine.Secret,
		Run:     auth,
		Example: `
			> AUTH admin letmein
			(error) WRONGPASS invalid username-password pair or user is disabled.`,
	}, {
		Name:    "RESET",
		Summary: "Returns the connection to its first state: no transaction, watch, tracking, subscription, name or login, database 0 and RESP2.",
		Arity:   1,
		Flags:   engine.Fast | engine.NoAuth | engine.Immediate | engine.ForSubscribers,
		Run:     resetSession,
		Example: `
			> MULTI
			OK
			> RESET
			RESET
			> EXEC
			(error) ERR EXEC without MULTI`,
	}}
}

const (
	errNoPassword     engine.Error = "ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?"
	errProtocolNumber engine.Error = "ERR Protocol version is not an integer or out of range"
	errNoProto        engine.Error = "NOPROTO unsupported protocol version"
	errHelloNoAuth    engine.Error = "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time"
)

func auth(c *engine.Call, args [][]byte) error {
	user := []byte(engine.DefaultUser)
	switch {
	case len(args) > 2:
		return engine.ErrSyntax
	case len(args) == 2:
		user = args[0]
	case c.Engine.Settings.Password() == "":
		return errNoPassword
	}
	if err := c.Session.LogIn(user, args[len(args)-1]); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

type helloOptions struct {
	protocol    int
	credentials [][]byte // user and password, if given
	name        string
}

func hello(c *engine.Call, args [][]byte) error {
	s := c.Session
	opts := helloOptions{protocol: c.Reply.Protocol(), name: s.Name}
	if err := opts.parse(args); err != nil {
		return err
	}
	if opts.protocol == 2 && s.TracksItself() {
		return engine.ErrTrackingRESP2
	}
	if opts.credentials != nil {
		if err := s.LogIn(opts.credentials[0], opts.credentials[1]); err != nil {
			return err
		}
	}
	if s.NeedsAuth() {
		return errHelloNoAuth
	}
	s.Name = opts.name
	c.Reply.SetProtocol(opts.protocol)
	describeServer(c)
	return nil
}

func (o *helloOptions) parse(args [][]byte) error {
	if len(args) == 0 {
		return nil
	}
	version, ok := resp.ParseInt(args[0])
	if !ok {
		return errProtocolNumber
	}
	if version != 2 && version != 3 {
		return errNoProto
	}
	o.protocol = int(version)
	for args = args[1:]; len(args) > 0; {
		switch {
		case engine.Is(args[0], "AUTH") && len(args) > 2:
			o.credentials, args = args[1:3], args[3:]
		case engine.Is(args[0], "SETNAME") && len(args) > 1:
			if err := checkLabel("Client names", args[1]); err != nil {
				return err
			}
			o.name, args = string(args[1]), args[2:]
		default:
			return engine.Error(fmt.Sprintf("ERR Syntax error in HELLO option '%s'", engine.Excerpt(args[0], engine.MaxExcerpt)))
		}
	}
	return nil
}

// describeServer names the Redis that clients may take this server for.
func describeServer(c *engine.Call) {
	c.Reply.Map(7)
	c.TextField("server", "redis")
	c.TextField("version", engine.CompatibleVersion)
	c.IntField("proto", c.Reply.Protocol())
	c.Reply.BulkString("id")
	c.Reply.Int(c.Session.Client.ID)
	c.TextField("mode", "standalone")
	c.TextField("role", "master")
	c.Reply.BulkString("modules")
	c.Reply.Array(0)
}

func resetSession(c *engine.Call, _ [][]byte) error {
	c.Session.Reset()
	c.Reply.Status("RESET")
	return nil
}
