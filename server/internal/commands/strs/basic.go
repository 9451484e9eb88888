package strs

import (
	"github.com/bitroll/bitroll/server/internal/commands/internal/ttl"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

func basicCommands() []engine.Command {
	return []engine.Command{{
		Name:    "GET",
		Syntax:  "key",
		Summary: "Returns a string of up to 512 MB. Bit 0 is the most significant bit of its first byte.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     get,
		Example: `
			> GET days
			(nil)
			> SETBIT days 1 1
			(integer) 0
			> GET days
			"@"`,
	}, {
		Name:    "SET",
		Syntax:  "key value [NX|XX|" + comparisonSyntax + "] [GET] [" + expirySyntax + "|KEEPTTL]",
		Summary: "Replaces a key of any type with a string, if the condition holds. With GET, returns the old string.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     setString,
		Example: `
			> SET state idle NX EX 60
			OK
			> SET state busy NX
			(nil)
			> SET state busy IFEQ idle GET KEEPTTL
			"idle"
			> TTL state
			(integer) 60`,
	}, {
		Name:    "STRLEN",
		Syntax:  "key",
		Summary: "Returns the length of a string in bytes.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     strLen,
		Example: `
			> SETBIT online 888888888 1
			(integer) 0
			> STRLEN online
			(integer) 111111112`,
	}}
}

func get(c *engine.Call, args [][]byte) error {
	value, exists, err := stringtype.Get(c.Tx.Key(args[0]))
	switch {
	case err != nil:
		return err
	case !exists:
		c.Reply.Null()
		return nil
	}
	return c.ReplyRange(value, 0, value.Len())
}

func setString(c *engine.Call, args [][]byte) error {
	key, value := args[0], args[1]
	opts, err := parseSetOptions(args[2:], setOptionsOfSet)
	if err != nil {
		return err
	}
	life, err := opts.lifetime(c.Tx, "set")
	if err != nil {
		return err
	}
	if opts.given&setGet != 0 {
		if err := get(c, args); err != nil {
			return err
		}
	}
	allowed, err := conditionHolds(c, key, opts)
	if err != nil {
		return err
	}
	if allowed {
		put(c, key, value, life)
	}
	switch {
	case opts.given&setGet != 0: // the old value is the reply
	case allowed:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	return nil
}

func strLen(c *engine.Call, args [][]byte) error {
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	c.Reply.Int(int64(value.Len()))
	return nil
}

func variantCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SETNX",
		Syntax:  "key value",
		Summary: "Sets a key only if it is missing, and returns whether it did.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     setIfMissing,
		Example: `
			> SETNX state idle
			(integer) 1
			> SETNX state busy
			(integer) 0`,
	}, {
		Name:    "SETEX",
		Syntax:  "key seconds value",
		Summary: "Sets a key and its time to live in seconds.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     setWithLifetime("setex", setEX),
		Example: `
			> SETEX state 60 idle
			OK
			> TTL state
			(integer) 60`,
	}, {
		Name:    "PSETEX",
		Syntax:  "key milliseconds value",
		Summary: "Sets a key and its time to live in milliseconds.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     setWithLifetime("psetex", setPX),
		Example: `
			> PSETEX state 60000 idle
			OK
			> TTL state
			(integer) 60`,
	}, {
		Name:    "GETSET",
		Syntax:  "key value",
		Summary: "Replaces a string and returns the old one. The new one never expires.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     getSet,
		Example: `
			> GETSET state idle
			(nil)
			> GETSET state busy
			"idle"`,
	}, {
		Name:    "GETDEL",
		Syntax:  "key",
		Summary: "Deletes a string and returns it.",
		Arity:   2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     getDel,
		Example: `
			> SET state idle
			OK
			> GETDEL state
			"idle"
			> GETDEL state
			(nil)`,
	}, {
		Name:    "GETEX",
		Syntax:  "key [" + expirySyntax + "|PERSIST]",
		Summary: "Returns a string and changes when it expires.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Expands | engine.Fast,
		Run:     getEx,
		Example: `
			> SET state idle
			OK
			> GETEX state EX 60
			"idle"
			> TTL state
			(integer) 60`,
	}}
}

func setIfMissing(c *engine.Call, args [][]byte) error {
	missing := !c.Tx.Key(args[0]).Exists()
	if missing {
		stringtype.Put(c.Tx.Key(args[0]), args[1], 0)
	}
	c.Reply.Bit(missing)
	return nil
}

func setWithLifetime(name string, unit setOption) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		life, err := setOptions{given: unit, expiry: args[1]}.lifetime(c.Tx, name)
		if err != nil {
			return err
		}
		put(c, args[0], args[2], life)
		c.Reply.OK()
		return nil
	}
}

func getSet(c *engine.Call, args [][]byte) error {
	if err := get(c, args); err != nil {
		return err
	}
	stringtype.Put(c.Tx.Key(args[0]), args[1], 0)
	return nil
}

func getDel(c *engine.Call, args [][]byte) error {
	if err := get(c, args); err != nil {
		return err
	}
	c.Tx.Key(args[0]).Delete()
	return nil
}

func getEx(c *engine.Call, args [][]byte) error {
	key := args[0]
	opts, err := parseSetOptions(args[1:], setOptionsOfGetEx)
	if err != nil {
		return err
	}
	// Redis looks at the key before it reads the time.
	if err := get(c, args); err != nil || !c.Tx.Key(key).Exists() {
		return err
	}
	life, err := opts.lifetime(c.Tx, "getex")
	switch {
	case err != nil:
		return err
	case opts.given&setExpiring != 0:
		ttl.ExpireAt(c, key, life.deadline)
	case opts.given&setPersist != 0:
		c.Tx.Key(key).SetDeadline(0)
	}
	return nil
}
