package admin

import "github.com/bitroll/bitroll/server/internal/engine"

const errSnapshotCount engine.Error = "ERR count must be a positive integer"

func snapshotCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SNAPSHOT",
		Summary: "Hands out a backup. `bitroll backup` calls it for you.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name: "SNAPSHOT TAKE",
			Summary: "Copies all databases, with every write acknowledged so far, to a temporary file in the data folder, and returns the backup's length. " +
				"Other clients carry on. A server has one snapshot at a time, until it is read to its end, its connection closes, or it lies unread for 5 minutes.",
			Arity: 2,
			Flags: engine.Admin | engine.NoMulti,
			Run:   takeSnapshot,
			Example: `
				> SNAPSHOT TAKE
				(integer) <number>`,
		}, {
			Name:    "SNAPSHOT READ",
			Syntax:  "count",
			Summary: "Returns the next bytes of this connection's snapshot: at most count, and at most 512 KB.",
			Arity:   3,
			Flags:   engine.Admin | engine.NoMulti,
			Run:     readSnapshot,
			Example: `
				> SNAPSHOT TAKE
				(integer) <number>
				> SNAPSHOT READ 16
				"bitroll backup 1"`,
		}},
	}}
}

func takeSnapshot(c *engine.Call, _ [][]byte) error {
	c.Session.Download.End()
	snapshot, err := c.Engine.Store.Snapshot()
	if err != nil {
		return err
	}
	c.Session.Download.Begin(snapshot)
	c.Reply.Int(snapshot.Size())
	return nil
}

func readSnapshot(c *engine.Call, args [][]byte) error {
	count, err := engine.ParseInt(args[0])
	if err != nil || count <= 0 {
		return errSnapshotCount
	}
	part, err := c.Session.Download.Next(count)
	if err != nil {
		return err
	}
	c.Reply.Bulk(part)
	return nil
}
