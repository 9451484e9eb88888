// Package keys owns the commands that work on a key of any type, on its
// deadline, or on a whole database. Its handlers touch only the keys and
// databases that they declare, and the reply.
package keys

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(basicCommands(), transferCommands(), dumpCommands(), searchCommands(), inspectionCommands(), expiryCommands(), databaseCommands())
}

func basicCommands() []engine.Command {
	return []engine.Command{{
		Name:    "DEL",
		Syntax:  "key [key ...]",
		Summary: "Deletes keys and returns how many there were.",
		Arity:   -2,
		Keys:    engine.WritesKeysFrom(1),
		Flags:   engine.Write,
		Run:     del,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> DEL online missing
			(integer) 1`,
	}, {
		Name:    "EXISTS",
		Syntax:  "key [key ...]",
		Summary: "Counts the keys that exist. A key named twice counts twice.",
		Arity:   -2,
		Keys:    engine.ReadsKeysFrom(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Peeks,
		Run:     exists,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> EXISTS online missing online
			(integer) 2`,
	}, {
		Name:    "TYPE",
		Syntax:  "key",
		Summary: "Returns a key's type. A bitmap is a string.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Peeks,
		Run:     keyType,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> TYPE online
			string
			> TYPE missing
			none`,
	}, {
		Name:    "UNLINK",
		Syntax:  "key [key ...]",
		Summary: "Is DEL, which never waits for space to be freed either.",
		Arity:   -2,
		Keys:    engine.WritesKeysFrom(1),
		Flags:   engine.Write | engine.Fast,
		Run:     del,
		Example: `
			> SET state idle
			OK
			> UNLINK state missing
			(integer) 1`,
	}, {
		Name:    "TOUCH",
		Syntax:  "key [key ...]",
		Summary: "Counts the keys that exist, like EXISTS.",
		Arity:   -2,
		Keys:    engine.ReadsKeysFrom(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     exists,
		Example: `
			> SET state idle
			OK
			> TOUCH state missing
			(integer) 1`,
	}}
}

func del(c *engine.Call, keys [][]byte) error {
	var deleted int64
	for _, key := range keys {
		if c.Tx.Key(key).Delete() {
			deleted++
		}
	}
	c.Reply.Int(deleted)
	return nil
}

func exists(c *engine.Call, keys [][]byte) error {
	var found int64
	for _, key := range keys {
		if c.Tx.Key(key).Exists() {
			found++
		}
	}
	c.Reply.Int(found)
	return nil
}

func keyType(c *engine.Call, args [][]byte) error {
	c.Reply.Status(types.Name(c.Tx.Key(args[0]).Kind()))
	return nil
}
