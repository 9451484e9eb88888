package admin

import (
	"cmp"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/value"
)

func toolCommands() []engine.Command {
	return []engine.Command{{
		Name:    "MONITOR",
		Summary: "Sends this connection a line for every command that the server runs from now on, but for those that concern the whole server.",
		Arity:   1,
		Flags:   engine.Admin | engine.NoMulti,
		Run:     monitor,
		Example: `
			> MONITOR
			OK`,
	}, {
		Name:    "ROLE",
		Summary: "Says that the server is a primary without replicas.",
		Arity:   1,
		Flags:   engine.Fast | engine.NoScript,
		Run:     role,
		Example: `
			> ROLE
			1) "master"
			2) (integer) 0
			3) (empty array)`,
	}, {
		Name:    "WAIT",
		Syntax:  "numreplicas timeout",
		Summary: "Returns the number of replicas that have the writes so far, which is 0. If that is too few, it first waits for timeout milliseconds, or for ever with 0.",
		Arity:   3,
		Flags:   engine.Blocks,
		Run:     wait,
		Example: `
			> WAIT 0 100
			(integer) 0`,
	}, {
		Name:    "MODULE",
		Summary: "Describes modules, which Bitroll does not load.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "MODULE LIST",
			Summary: "Returns no modules.",
			Arity:   2,
			Flags:   engine.Admin,
			Run:     listModules,
			Example: `
				> MODULE LIST
				(empty array)`,
		}},
	}}
}

const errTimeout engine.Error = "ERR timeout is not an integer or out of range"

func monitor(c *engine.Call, _ [][]byte) error {
	c.Session.Monitor(true)
	c.Reply.OK()
	return nil
}

func role(c *engine.Call, _ [][]byte) error {
	c.Reply.Array(3)
	c.Reply.BulkString("master")
	c.Reply.Int(0)
	c.Reply.Array(0)
	return nil
}

func wait(c *engine.Call, args [][]byte) error {
	replicas, err := engine.ParseInt(args[0])
	millis, ok := resp.ParseInt(args[1])
	if err != nil || !ok {
		return cmp.Or(err, error(errTimeout))
	}
	timeout, err := engine.Timeout(millis)
	if c.Reply.Int(0); err == nil && replicas > 0 {
		_, err = c.Await(nil, value.None, timeout)
	}
	return err
}

func listModules(c *engine.Call, _ [][]byte) error {
	c.Reply.Array(0)
	return nil
}
