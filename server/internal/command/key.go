package command

import "github.com/bitroll/bitroll/storage"

func keyCommands() []command {
	return []command{{
		name:    "DEL",
		syntax:  "key [key ...]",
		summary: "Deletes keys and returns how many there were.",
		arity:   -2,
		keys:    writesKeysFrom(1),
		flags:   write,
		run:     del,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> DEL online missing
			(integer) 1`,
	}, {
		name:    "EXISTS",
		syntax:  "key [key ...]",
		summary: "Counts the keys that exist. A key named twice counts twice.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   readOnly | fast,
		run:     exists,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> EXISTS online missing online
			(integer) 2`,
	}, {
		name:    "TYPE",
		syntax:  "key",
		summary: "Returns a key's type. A bitmap is a string.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     keyType,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> TYPE online
			string
			> TYPE missing
			none`,
	}, {
		name:    "UNLINK",
		syntax:  "key [key ...]",
		summary: "Is DEL, which never waits for space to be freed either.",
		arity:   -2,
		keys:    writesKeysFrom(1),
		flags:   write | fast,
		run:     del,
		example: `
			> SET state idle
			OK
			> UNLINK state missing
			(integer) 1`,
	}, {
		name:    "TOUCH",
		syntax:  "key [key ...]",
		summary: "Counts the keys that exist, like EXISTS.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   readOnly | fast,
		run:     exists,
		example: `
			> SET state idle
			OK
			> TOUCH state missing
			(integer) 1`,
	}}
}

func del(c *call, keys [][]byte) error {
	var deleted int64
	for _, key := range keys {
		if c.tx.Delete(key) {
			deleted++
		}
	}
	c.reply.Int(deleted)
	return nil
}

func exists(c *call, keys [][]byte) error {
	var found int64
	for _, key := range keys {
		if c.tx.Kind(key) != storage.KindNone {
			found++
		}
	}
	c.reply.Int(found)
	return nil
}

func keyType(c *call, args [][]byte) error {
	c.reply.Status(c.tx.Kind(args[0]).String())
	return nil
}
