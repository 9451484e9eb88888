package command

import (
	"fmt"

	"github.com/bitroll/bitroll/server/internal/resp"
)

func handshakeCommands() []command {
	return []command{{
		name:    "HELLO",
		syntax:  "[protover [AUTH username password] [SETNAME clientname]]",
		summary: "Selects RESP2 or RESP3, optionally logs in and names the connection, and describes the server.",
		arity:   -1,
		flags:   fast | noAuth | secret,
		run:     hello,
		example: `
			> HELLO 4
			(error) NOPROTO unsupported protocol version`,
	}, {
		name:    "AUTH",
		syntax:  "[username] password",
		summary: "Logs in. The only user is default.",
		arity:   -2,
		flags:   fast | noAuth | secret,
		run:     auth,
		example: `
			> AUTH admin letmein
			(error) WRONGPASS invalid username-password pair or user is disabled.`,
	}, {
		name:    "RESET",
		summary: "Returns the connection to its first state: no transaction, watch, tracking, name or login, database 0 and RESP2.",
		arity:   1,
		flags:   fast | noAuth | immediate,
		run:     resetSession,
		example: `
			> MULTI
			OK
			> RESET
			RESET
			> EXEC
			(error) ERR EXEC without MULTI`,
	}}
}

const defaultUser = "default"

const (
	errWrongPass      replyError = "WRONGPASS invalid username-password pair or user is disabled."
	errNoPassword     replyError = "ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?"
	errProtocolNumber replyError = "ERR Protocol version is not an integer or out of range"
	errNoProto        replyError = "NOPROTO unsupported protocol version"
	errHelloNoAuth    replyError = "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time"
)

func auth(c *call, args [][]byte) error {
	user := []byte(defaultUser)
	switch {
	case len(args) > 2:
		return errSyntax
	case len(args) == 2:
		user = args[0]
	case c.engine.settings.Password() == "":
		return errNoPassword
	}
	if err := c.session.logIn(user, args[len(args)-1]); err != nil {
		return err
	}
	c.reply.OK()
	return nil
}

func (s *Session) logIn(user, password []byte) error {
	if string(user) != defaultUser || !s.call.engine.settings.Admits(password) {
		return errWrongPass
	}
	s.authenticated = true
	return nil
}

type helloOptions struct {
	protocol    int
	credentials [][]byte // user and password, if given
	name        string
}

func hello(c *call, args [][]byte) error {
	s := c.session
	opts := helloOptions{protocol: c.reply.Protocol(), name: s.name}
	if err := opts.parse(args); err != nil {
		return err
	}
	if opts.protocol == 2 && s.tracker != nil {
		return errTrackingRESP2
	}
	if opts.credentials != nil {
		if err := s.logIn(opts.credentials[0], opts.credentials[1]); err != nil {
			return err
		}
	}
	if s.NeedsAuth() {
		return errHelloNoAuth
	}
	s.name = opts.name
	c.reply.SetProtocol(opts.protocol)
	c.describeServer()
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
		case is(args[0], "AUTH") && len(args) > 2:
			o.credentials, args = args[1:3], args[3:]
		case is(args[0], "SETNAME") && len(args) > 1:
			if err := checkLabel("Client names", args[1]); err != nil {
				return err
			}
			o.name, args = string(args[1]), args[2:]
		default:
			return replyError(fmt.Sprintf("ERR Syntax error in HELLO option '%s'", excerpt(args[0], maxExcerpt)))
		}
	}
	return nil
}

// describeServer names the Redis that clients may take this server for.
func (c *call) describeServer() {
	c.reply.Map(7)
	c.textField("server", "redis")
	c.textField("version", compatibleVersion)
	c.intField("proto", c.reply.Protocol())
	c.reply.BulkString("id")
	c.reply.Int(c.session.client.id)
	c.textField("mode", "standalone")
	c.textField("role", "master")
	c.reply.BulkString("modules")
	c.reply.Array(0)
}

func resetSession(c *call, _ [][]byte) error {
	s := c.session
	s.endTransaction()
	s.stopTracking()
	s.db, s.name, s.authenticated = 0, "", c.engine.settings.Password() == ""
	c.reply.SetProtocol(2)
	c.reply.Status("RESET")
	return nil
}
