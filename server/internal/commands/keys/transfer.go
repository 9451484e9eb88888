package keys

import (
	"bytes"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

const (
	errSameKey engine.Error = "ERR source and destination objects are the same"
)

func transferCommands() []engine.Command {
	return []engine.Command{{
		Name:    "RENAME",
		Syntax:  "key new-key",
		Summary: "Gives a key another name, replacing what had that name. Its expiry goes with it.",
		Arity:   3,
		Keys:    []engine.KeyRange{{First: 1, Last: 2, Access: storage.Write}},
		Flags:   engine.Write,
		Run:     rename,
		Example: `
			> SETBIT today 7 1
			(integer) 0
			> RENAME today yesterday
			OK
			> GETBIT yesterday 7
			(integer) 1`,
	}, {
		Name:    "RENAMENX",
		Syntax:  "key new-key",
		Summary: "Renames a key only if the new name is free, and returns whether it did.",
		Arity:   3,
		Keys:    []engine.KeyRange{{First: 1, Last: 2, Access: storage.Write}},
		Flags:   engine.Write | engine.Fast,
		Run:     renameIfFree,
		Example: `
			> MSET today 1 yesterday 2
			OK
			> RENAMENX today yesterday
			(integer) 0`,
	}, {
		Name:    "COPY",
		Syntax:  "source destination [DB database] [REPLACE]",
		Summary: "Copies a key with its expiry, and returns whether it did. The two share their space until one changes.",
		Arity:   -3,
		Keys: []engine.KeyRange{
			{First: 1, Last: 1, Access: storage.Read},
			{First: 2, Last: 2, Access: storage.Write, Database: copyDatabase},
		},
		Flags: engine.Write | engine.Expands,
		Run:   copyKey,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> COPY online noon
			(integer) 1
			> COPY online noon
			(integer) 0
			> COPY online noon REPLACE
			(integer) 1`,
	}, {
		Name:    "MOVE",
		Syntax:  "key database",
		Summary: "Moves a key to another database if its name is free there, and returns whether it did.",
		Arity:   3,
		Keys: []engine.KeyRange{
			{First: 1, Last: 1, Access: storage.Write},
			{First: 1, Last: 1, Access: storage.Write, Database: func(request [][]byte) []byte { return request[2] }},
		},
		Flags: engine.Write | engine.Fast,
		Run:   move,
		Example: `
			> SET state idle
			OK
			> MOVE state 1
			(integer) 1
			> EXISTS state
			(integer) 0`,
	}}
}

func rename(c *engine.Call, args [][]byte) error {
	if !c.Tx.Key(args[0]).Exists() {
		return engine.ErrNoSuchKey
	}
	c.Tx.Key(args[0]).Rename(c.Tx.KeyIn(c.Tx.DB(), args[1]))
	c.Reply.OK()
	return nil
}

func renameIfFree(c *engine.Call, args [][]byte) error {
	if !c.Tx.Key(args[0]).Exists() {
		return engine.ErrNoSuchKey
	}
	free := !c.Tx.Key(args[1]).Exists()
	if free {
		c.Tx.Key(args[0]).Rename(c.Tx.KeyIn(c.Tx.DB(), args[1]))
	}
	c.Reply.Bit(free)
	return nil
}

// copyDatabase finds the argument of COPY's last DB option.
func copyDatabase(request [][]byte) (number []byte) {
	for i := 3; i+1 < len(request); i++ {
		if engine.Is(request[i], "DB") {
			number = request[i+1]
		}
	}
	return number
}

func copyKey(c *engine.Call, args [][]byte) (err error) {
	source, dest := args[0], args[1]
	db, replace := c.Tx.DB(), false
	for options := args[2:]; len(options) > 0; options = options[1:] {
		switch {
		case engine.Is(options[0], "REPLACE"):
			replace = true
		case engine.Is(options[0], "DB") && len(options) > 1:
			options = options[1:]
			if db, err = engine.ParseDatabase(options[0], c.Databases); err != nil {
				return err
			}
		default:
			return engine.ErrSyntax
		}
	}
	if db == c.Tx.DB() && bytes.Equal(source, dest) {
		return errSameKey
	}
	allowed := c.Tx.Key(source).Exists() && (replace || isFreeIn(c, db, dest))
	if allowed {
		c.Tx.Key(source).Copy(c.Tx.KeyIn(db, dest))
	}
	c.Reply.Bit(allowed)
	return nil
}

func move(c *engine.Call, args [][]byte) error {
	key := args[0]
	db, err := engine.ParseDatabase(args[1], c.Databases)
	if err != nil {
		return err
	}
	if db == c.Tx.DB() {
		return errSameKey
	}
	allowed := c.Tx.Key(key).Exists() && isFreeIn(c, db, key)
	if allowed {
		c.Tx.Key(key).Rename(c.Tx.KeyIn(db, key))
	}
	c.Reply.Bit(allowed)
	return nil
}

func isFreeIn(c *engine.Call, db int, key []byte) bool {
	defer c.Tx.Select(c.Tx.DB())
	c.Tx.Select(db)
	return !c.Tx.Key(key).Exists()
}
