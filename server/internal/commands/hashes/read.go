package hashes

import (
	"github.com/bitroll/bitroll/server/internal/commands/internal/draw"
	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/hashtype"
)

func readCommands() []engine.Command {
	return []engine.Command{{
		Name:     "HGET",
		Syntax:   "key field",
		Summary:  "Returns the value of a field, or nil.",
		Arity:    3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      hget,
		Prefetch: prefetchFields,
		Example: exampleUser + `
			> HGET user:7 name
			"ada"`,
	}, {
		Name:    "HMGET",
		Syntax:  "key field [field ...]",
		Summary: "Returns the values of fields, with nil for each that is missing.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     hmget,
		Example: exampleUser + `
			> HMGET user:7 name level
			1) "ada"
			2) (nil)`,
	}, {
		Name:     "HEXISTS",
		Syntax:   "key field",
		Summary:  "Returns 1 if a field is there, and otherwise 0.",
		Arity:    3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast,
		Run:      hexists,
		Prefetch: prefetchFields,
		Example: exampleUser + `
			> HEXISTS user:7 name
			(integer) 1`,
	}, {
		Name:    "HSTRLEN",
		Syntax:  "key field",
		Summary: "Returns the length of a field's value, or 0.",
		Arity:   3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     hstrlen,
		Example: exampleUser + `
			> HSTRLEN user:7 name
			(integer) 3`,
	}, {
		Name:    "HLEN",
		Syntax:  "key",
		Summary: "Returns the number of fields.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     hlen,
		Example: exampleUser + `
			> HLEN user:7
			(integer) 2`,
	}, {
		Name:    "HGETALL",
		Syntax:  "key",
		Summary: "Returns a map of all fields. A hash that never had more than 512 fields, or 64 KB, keeps them in the order in which they came.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     hgetall,
		Example: exampleUser + `
			> HGETALL user:7
			1) "name"
			2) "ada"
			3) "points"
			4) "10"`,
	}, {
		Name:    "HKEYS",
		Syntax:  "key",
		Summary: "Returns the names of all fields, in the order of HGETALL.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     hkeys,
		Example: exampleUser + `
			> HKEYS user:7
			1) "name"
			2) "points"`,
	}, {
		Name:    "HVALS",
		Syntax:  "key",
		Summary: "Returns the values of all fields, in the order of HGETALL.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     hvals,
		Example: exampleUser + `
			> HVALS user:7
			1) "ada"
			2) "10"`,
	}, {
		Name:    "HRANDFIELD",
		Syntax:  "key [count [WITHVALUES]]",
		Summary: "Returns a random field, or up to count different ones. A negative count returns exactly that many, with repeats.",
		Arity:   -2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     hrandfield,
		Example: `
			> HSET raffle ada 1
			(integer) 1
			> HRANDFIELD raffle
			"ada"`,
	}, {
		Name:    "HSCAN",
		Syntax:  "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
		Summary: "Returns the next cursor and some fields with their values. A scan from cursor 0 until 0 returns every field that was there throughout.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     hscan,
		Example: exampleUser + `
			> HSCAN user:7 0 MATCH n*
			1) "0"
			2) 1) "name"
			   2) "ada"`,
	}}
}

func hget(c *engine.Call, args [][]byte) error {
	text, found, err := field(c, args)
	c.Reply.BulkOrNull(text, found)
	return err
}

func hmget(c *engine.Call, args [][]byte) error {
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	c.Reply.Array(len(args) - 1)
	for _, name := range args[1:] {
		c.Reply.BulkOrNull(h.Get(name))
	}
	return err
}

func hexists(c *engine.Call, args [][]byte) error {
	_, found, err := field(c, args)
	c.Reply.Bit(found)
	return err
}

func hstrlen(c *engine.Call, args [][]byte) error {
	text, _, err := field(c, args)
	c.Reply.Int(int64(len(text)))
	return err
}

func hlen(c *engine.Call, args [][]byte) error {
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	c.Reply.Int(int64(h.Len()))
	return err
}

func hgetall(c *engine.Call, args [][]byte) error {
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	c.Reply.Map(h.Len())
	h.Each(func(name, text []byte) { c.Reply.Bulk(name); c.Reply.Bulk(text) })
	return err
}

func hkeys(c *engine.Call, args [][]byte) error {
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	c.Reply.Array(h.Len())
	h.Each(func(name, _ []byte) { c.Reply.Bulk(name) })
	return err
}

func hvals(c *engine.Call, args [][]byte) error {
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	c.Reply.Array(h.Len())
	h.Each(func(_, text []byte) { c.Reply.Bulk(text) })
	return err
}

func hrandfield(c *engine.Call, args [][]byte) error {
	request, err := draw.Parse(args[1:], "WITHVALUES")
	if err != nil {
		return err
	}
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	return request.Reply(c, h.Len(), func(rank int, withValue bool) {
		name, text := h.At(rank)
		if c.Reply.Bulk(name); withValue {
			c.Reply.Bulk(text)
		}
	})
}

func hscan(c *engine.Call, args [][]byte) error {
	cursor, opts, err := scan.Begin(c, args, hashtype.Kind, "NOVALUES")
	if err != nil {
		return err
	}
	var found [][]byte
	h, _ := hashtype.Get(c.Tx.Key(args[0]))
	next := h.Scan(cursor, opts.Count, func(name, text []byte) {
		if !opts.Matches(name) {
			return
		} else if found = append(found, name); !opts.NoValues {
			found = append(found, text)
		}
	})
	scan.Reply(c, next, found)
	return nil
}
