package command

import (
	"bytes"

	"github.com/bitroll/bitroll/storage"
)

const (
	errNoSuchKey replyError = "ERR no such key"
	errSameKey   replyError = "ERR source and destination objects are the same"
)

func keyTransferCommands() []command {
	return []command{{
		name:    "RENAME",
		syntax:  "key new-key",
		summary: "Gives a key another name, replacing what had that name. Its expiry goes with it.",
		arity:   3,
		keys:    []keyRange{{first: 1, last: 2, access: storage.Write}},
		flags:   write,
		run:     rename,
		example: `
			> SETBIT today 7 1
			(integer) 0
			> RENAME today yesterday
			OK
			> GETBIT yesterday 7
			(integer) 1`,
	}, {
		name:    "RENAMENX",
		syntax:  "key new-key",
		summary: "Renames a key only if the new name is free, and returns whether it did.",
		arity:   3,
		keys:    []keyRange{{first: 1, last: 2, access: storage.Write}},
		flags:   write | fast,
		run:     renameIfFree,
		example: `
			> MSET today 1 yesterday 2
			OK
			> RENAMENX today yesterday
			(integer) 0`,
	}, {
		name:    "COPY",
		syntax:  "source destination [DB database] [REPLACE]",
		summary: "Copies a key with its expiry, and returns whether it did. The two share their space until one changes.",
		arity:   -3,
		keys: []keyRange{
			{first: 1, last: 1, access: storage.Read},
			{first: 2, last: 2, access: storage.Write, database: copyDatabase},
		},
		flags: write | expands,
		run:   copyKey,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> COPY online noon
			(integer) 1
			> COPY online noon
			(integer) 0
			> COPY online noon REPLACE
			(integer) 1`,
	}, {
		name:    "MOVE",
		syntax:  "key database",
		summary: "Moves a key to another database if its name is free there, and returns whether it did.",
		arity:   3,
		keys: []keyRange{
			{first: 1, last: 1, access: storage.Write},
			{first: 1, last: 1, access: storage.Write, database: func(request [][]byte) []byte { return request[2] }},
		},
		flags: write | fast,
		run:   move,
		example: `
			> SET state idle
			OK
			> MOVE state 1
			(integer) 1
			> EXISTS state
			(integer) 0`,
	}}
}

func rename(c *call, args [][]byte) error {
	if c.tx.Kind(args[0]) == storage.KindNone {
		return errNoSuchKey
	}
	c.tx.Rename(args[0], c.tx.DB(), args[1])
	c.reply.OK()
	return nil
}

func renameIfFree(c *call, args [][]byte) error {
	if c.tx.Kind(args[0]) == storage.KindNone {
		return errNoSuchKey
	}
	free := c.tx.Kind(args[1]) == storage.KindNone
	if free {
		c.tx.Rename(args[0], c.tx.DB(), args[1])
	}
	c.reply.Bit(free)
	return nil
}

// copyDatabase finds the argument of COPY's last DB option.
func copyDatabase(request [][]byte) (number []byte) {
	for i := 3; i+1 < len(request); i++ {
		if is(request[i], "DB") {
			number = request[i+1]
		}
	}
	return number
}

func copyKey(c *call, args [][]byte) (err error) {
	source, dest := args[0], args[1]
	db, replace := c.tx.DB(), false
	for options := args[2:]; len(options) > 0; options = options[1:] {
		switch {
		case is(options[0], "REPLACE"):
			replace = true
		case is(options[0], "DB") && len(options) > 1:
			options = options[1:]
			if db, err = parseDatabase(options[0], c.databases); err != nil {
				return err
			}
		default:
			return errSyntax
		}
	}
	if db == c.tx.DB() && bytes.Equal(source, dest) {
		return errSameKey
	}
	allowed := c.tx.Kind(source) != storage.KindNone && (replace || c.isFreeIn(db, dest))
	if allowed {
		c.tx.Copy(source, db, dest)
	}
	c.reply.Bit(allowed)
	return nil
}

func move(c *call, args [][]byte) error {
	key := args[0]
	db, err := parseDatabase(args[1], c.databases)
	if err != nil {
		return err
	}
	if db == c.tx.DB() {
		return errSameKey
	}
	allowed := c.tx.Kind(key) != storage.KindNone && c.isFreeIn(db, key)
	if allowed {
		c.tx.Rename(key, db, key)
	}
	c.reply.Bit(allowed)
	return nil
}

func (c *call) isFreeIn(db int, key []byte) bool {
	defer c.tx.Select(c.tx.DB())
	c.tx.Select(db)
	return c.tx.Kind(key) == storage.KindNone
}
