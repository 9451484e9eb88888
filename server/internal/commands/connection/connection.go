// Package connection owns the commands about connections: the handshake, SELECT
// and CLIENT. Its handlers may touch their session and the list of clients, but
// no key.
package connection

import (
	"bytes"
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(basicCommands(), handshakeCommands(), clientCommands())
}

func basicCommands() []engine.Command {
	return []engine.Command{{
		Name:    "PING",
		Syntax:  "[message]",
		Summary: "Returns PONG, or the message.",
		Arity:   -1,
		Flags:   engine.Fast | engine.ForSubscribers,
		Run:     ping,
		Example: `
			> PING
			PONG
			> PING hello
			"hello"`,
	}, {
		Name:    "ECHO",
		Syntax:  "message",
		Summary: "Returns the message.",
		Arity:   2,
		Flags:   engine.Fast,
		Run:     echo,
		Example: `
			> ECHO "hello, world"
			"hello, world"`,
	}, {
		Name:    "QUIT",
		Summary: "Closes the connection after its reply.",
		Arity:   -1,
		Flags:   engine.Fast | engine.NoAuth | engine.Immediate | engine.ForSubscribers,
		Run:     quit,
		Example: `
			> QUIT
			OK`,
	}, {
		Name:    "SELECT",
		Syntax:  "index",
		Summary: "Selects the database in which this connection's keys are. It starts in database 0.",
		Arity:   2,
		Flags:   engine.Fast,
		Run:     selectDatabase,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> SELECT 1
			OK
			> EXISTS online
			(integer) 0
			> SELECT 0
			OK`,
	}, {
		Name:    "CLUSTER",
		Syntax:  "subcommand [argument ...]",
		Summary: "Returns the error by which clients recognise a server that is not part of a cluster.",
		Arity:   -2,
		Run:     noCluster,
		Example: `
			> CLUSTER SHARDS
			(error) ERR This instance has cluster support disabled`,
	}, {
		Name:    "READONLY",
		Summary: "Returns an error, like CLUSTER.",
		Arity:   1,
		Flags:   engine.Fast,
		Run:     noCluster,
		Example: `
			> READONLY
			(error) ERR This instance has cluster support disabled`,
	}, {
		Name:    "READWRITE",
		Summary: "Returns an error, like CLUSTER.",
		Arity:   1,
		Flags:   engine.Fast,
		Run:     noCluster,
		Example: `
			> READWRITE
			(error) ERR This instance has cluster support disabled`,
	}}
}

const errNoCluster engine.Error = "ERR This instance has cluster support disabled"

func noCluster(*engine.Call, [][]byte) error { return errNoCluster }

func selectDatabase(c *engine.Call, args [][]byte) error {
	db, err := engine.ParseDatabase(args[0], c.Databases)
	if err != nil {
		return err
	}
	c.Session.Select(db)
	c.Reply.OK()
	return nil
}

func ping(c *engine.Call, args [][]byte) error {
	switch {
	case len(args) > 1:
		return engine.WrongArity("PING")
	case c.Session.Subscribed(): // Such a client takes every reply for a message.
		c.Reply.Array(2)
		c.Reply.BulkString("pong")
		c.Reply.Bulk(bytes.Join(args, nil))
	case len(args) == 1:
		c.Reply.Bulk(args[0])
	default:
		c.Reply.Status("PONG")
	}
	return nil
}

func echo(c *engine.Call, args [][]byte) error {
	c.Reply.Bulk(args[0])
	return nil
}

func quit(c *engine.Call, _ [][]byte) error {
	c.CloseConnection()
	c.Reply.OK()
	return nil
}
