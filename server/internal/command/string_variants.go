package command

import "github.com/bitroll/bitroll/storage"

func stringVariantCommands() []command {
	return []command{{
		name:    "SETNX",
		syntax:  "key value",
		summary: "Sets a key only if it is missing, and returns whether it did.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     setIfMissing,
		example: `
			> SETNX state idle
			(integer) 1
			> SETNX state busy
			(integer) 0`,
	}, {
		name:    "SETEX",
		syntax:  "key seconds value",
		summary: "Sets a key and its time to live in seconds.",
		arity:   4,
		keys:    writesKey(1),
		flags:   write,
		run:     setWithLifetime("setex", setEX),
		example: `
			> SETEX state 60 idle
			OK
			> TTL state
			(integer) 60`,
	}, {
		name:    "PSETEX",
		syntax:  "key milliseconds value",
		summary: "Sets a key and its time to live in milliseconds.",
		arity:   4,
		keys:    writesKey(1),
		flags:   write,
		run:     setWithLifetime("psetex", setPX),
		example: `
			> PSETEX state 60000 idle
			OK
			> TTL state
			(integer) 60`,
	}, {
		name:    "GETSET",
		syntax:  "key value",
		summary: "Replaces a string and returns the old one. The new one never expires.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     getSet,
		example: `
			> GETSET state idle
			(nil)
			> GETSET state busy
			"idle"`,
	}, {
		name:    "GETDEL",
		syntax:  "key",
		summary: "Deletes a string and returns it.",
		arity:   2,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     getDel,
		example: `
			> SET state idle
			OK
			> GETDEL state
			"idle"
			> GETDEL state
			(nil)`,
	}, {
		name:    "GETEX",
		syntax:  "key [" + expirySyntax + "|PERSIST]",
		summary: "Returns a string and changes when it expires.",
		arity:   -2,
		keys:    writesKey(1),
		flags:   write | expands | fast,
		run:     getEx,
		example: `
			> SET state idle
			OK
			> GETEX state EX 60
			"idle"
			> TTL state
			(integer) 60`,
	}}
}

func setIfMissing(c *call, args [][]byte) error {
	missing := c.tx.Kind(args[0]) == storage.KindNone
	if missing {
		c.tx.Put(args[0], args[1], 0)
	}
	c.reply.Bit(missing)
	return nil
}

func setWithLifetime(name string, unit setOption) handler {
	return func(c *call, args [][]byte) error {
		life, err := setOptions{given: unit, expiry: args[1]}.lifetime(c.tx, name)
		if err != nil {
			return err
		}
		c.put(args[0], args[2], life)
		c.reply.OK()
		return nil
	}
}

func getSet(c *call, args [][]byte) error {
	if err := get(c, args); err != nil {
		return err
	}
	c.tx.Put(args[0], args[1], 0)
	return nil
}

func getDel(c *call, args [][]byte) error {
	if err := get(c, args); err != nil {
		return err
	}
	c.tx.Delete(args[0])
	return nil
}

func getEx(c *call, args [][]byte) error {
	key := args[0]
	opts, err := parseSetOptions(args[1:], setOptionsOfGetEx)
	if err != nil {
		return err
	}
	// Redis looks at the key before it reads the time.
	if err := get(c, args); err != nil || c.tx.Kind(key) == storage.KindNone {
		return err
	}
	life, err := opts.lifetime(c.tx, "getex")
	switch {
	case err != nil:
		return err
	case opts.given&setExpiring != 0:
		c.expireAt(key, life.deadline)
	case opts.given&setPersist != 0:
		c.tx.SetDeadline(key, 0)
	}
	return nil
}
