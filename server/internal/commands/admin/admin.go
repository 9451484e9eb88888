// Package admin owns the commands about the whole server: INFO, CONFIG, SLOWLOG,
// saving, backups and shutdown. Its handlers may touch the engine and the store
// as a whole, but no key.
package admin

import (
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/engine"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(infoCommands(), configCommands(), slowlogCommands(), latencyCommands(), processCommands(), snapshotCommands(), importCommands(), toolCommands())
}

const errNoShutdown engine.Error = "ERR No shutdown in progress."

func processCommands() []engine.Command {
	return []engine.Command{{
		Name:    "TIME",
		Summary: "Returns the server's clock: Unix seconds, and microseconds.",
		Arity:   1,
		Flags:   engine.Fast,
		Run:     serverTime,
		Example: `
			> TIME
			1) "1728216000"
			2) "0"`,
	}, {
		Name:    "SAVE",
		Summary: "Moves the journal's changes into the database file, and waits for that. Other clients carry on. Writes are durable without it.",
		Arity:   1,
		Flags:   engine.Admin | engine.NoMulti,
		Run:     save,
		Example: `
			> SAVE
			OK`,
	}, {
		Name:    "BGSAVE",
		Syntax:  "[SCHEDULE]",
		Summary: "Does what SAVE does, in the background. If a save is running, another follows it.",
		Arity:   -1,
		Flags:   engine.Admin,
		Run:     backgroundSave,
		Example: `
			> BGSAVE
			Background saving started`,
	}, {
		Name:    "LASTSAVE",
		Summary: "Returns the Unix time at which the database file was last up to date.",
		Arity:   1,
		Flags:   engine.Fast,
		Run:     lastSave,
		Example: `
			> LASTSAVE
			(integer) 1728216000`,
	}, {
		Name:    "SHUTDOWN",
		Syntax:  "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]",
		Summary: "Stops the server, and closes the connection without a reply. Every write is kept, even with NOSAVE.",
		Arity:   -1,
		Flags:   engine.Admin | engine.NoMulti,
		Run:     shutdown,
		Example: `
			> SHUTDOWN
			(no reply)`,
	}}
}

func serverTime(c *engine.Call, _ [][]byte) error {
	now := c.Engine.Now()
	engine.WriteStrings(c.Reply, []string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
	return nil
}

func save(c *engine.Call, _ [][]byte) error {
	if err := c.Engine.Store.Checkpoint(); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func backgroundSave(c *engine.Call, args [][]byte) error {
	if len(args) > 1 || (len(args) == 1 && !engine.Is(args[0], "SCHEDULE")) {
		return engine.ErrSyntax
	}
	c.Engine.Store.StartCheckpoint()
	c.Reply.Status("Background saving started")
	return nil
}

func lastSave(c *engine.Call, _ [][]byte) error {
	c.Reply.Int(c.Engine.Store.Stats().LastCheckpoint.Unix())
	return nil
}

func shutdown(c *engine.Call, args [][]byte) error {
	var saving, notSaving, hurried, abort bool
	for _, arg := range args {
		switch {
		case engine.Is(arg, "SAVE"):
			saving = true
		case engine.Is(arg, "NOSAVE"):
			notSaving = true
		case engine.Is(arg, "NOW"), engine.Is(arg, "FORCE"):
			hurried = true
		case engine.Is(arg, "ABORT"):
			abort = true
		default:
			return engine.ErrSyntax
		}
	}
	switch {
	case saving && notSaving, abort && (saving || notSaving || hurried):
		return engine.ErrSyntax
	case abort:
		return errNoShutdown
	}
	c.Engine.Shutdown()
	c.CloseConnection()
	return nil
}
