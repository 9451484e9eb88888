package zsets

import (
	"github.com/bitroll/bitroll/server/internal/commands/internal/pop"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/zsettype"
	"github.com/bitroll/bitroll/storage/value"
)

func popCommands() []engine.Command {
	return []engine.Command{{
		Name:    "ZPOPMIN",
		Syntax:  "key [count]",
		Summary: "Removes the member with the lowest score, or up to count of them, and returns them with their scores.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     popFrom(lowest),
		Example: examplePoints + `
			> ZPOPMIN points
			1) "ada"
			2) "10"`,
	}, {
		Name:    "ZPOPMAX",
		Syntax:  "key [count]",
		Summary: "Is ZPOPMIN from the highest score.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     popFrom(highest),
		Example: examplePoints + `
			> ZPOPMAX points
			1) "eve"
			2) "30"`,
	}, {
		Name:    "ZMPOP",
		Syntax:  "numkeys key [key ...] (MIN|MAX) [COUNT count]",
		Summary: "Pops from the first of the sorted sets that exists, and returns its name and the members with their scores.",
		Arity:   -4,
		Keys:    engine.CountedKeys(1, storage.Write),
		Flags:   engine.Write,
		Run:     popMulti(false),
		Example: examplePoints + `
			> ZMPOP 1 points MIN
			1) "points"
			2) 1) 1) "ada"
			      2) "10"`,
	}, {
		Name:    "BZPOPMIN",
		Syntax:  "key [key ...] timeout",
		Summary: "Pops the lowest member of the first of the sorted sets that exists, and returns its name, the member and the score. It waits as BLPOP does.",
		Arity:   -3,
		Keys:    []engine.KeyRange{{First: 1, Last: -2, Access: storage.Write}},
		Flags:   engine.Write | engine.Fast | engine.Blocks,
		Run:     awaitPop(lowest),
		Example: examplePoints + `
			> BZPOPMIN points 5
			1) "points"
			2) "ada"
			3) "10"`,
	}, {
		Name:    "BZPOPMAX",
		Syntax:  "key [key ...] timeout",
		Summary: "Is BZPOPMIN from the highest score.",
		Arity:   -3,
		Keys:    []engine.KeyRange{{First: 1, Last: -2, Access: storage.Write}},
		Flags:   engine.Write | engine.Fast | engine.Blocks,
		Run:     awaitPop(highest),
		Example: examplePoints + `
			> BZPOPMAX points 5
			1) "points"
			2) "eve"
			3) "30"`,
	}, {
		Name:    "BZMPOP",
		Syntax:  "timeout numkeys key [key ...] (MIN|MAX) [COUNT count]",
		Summary: "Is ZMPOP, and waits as BLPOP does.",
		Arity:   -5,
		Keys:    engine.CountedKeys(2, storage.Write),
		Flags:   engine.Write | engine.Blocks,
		Run:     popMulti(true),
		Example: examplePoints + `
			> BZMPOP 5 1 points MAX
			1) "points"
			2) 1) 1) "eve"
			      2) "30"`,
	}}
}

// take pops up to count members. It replies with start(n) first, and then with each
// member and its score, which are an array of their own if nested.
func take(c *engine.Call, k *value.Key, end bool, count int, nested bool, start func(n int)) error {
	z, err := zsettype.Get(k)
	if err != nil {
		return err
	}
	from, to := pop.Ranks(z.Len(), count, end)
	start(to - from)
	z.Each(from, to, end, func(member []byte, score float64) {
		if nested {
			c.Reply.Array(2)
		}
		replyMember(c, member, score, true)
	})
	return zsettype.RemoveRange(k, from, to)
}

func popFrom(end bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		switch k := c.Tx.Key(args[0]); len(args) {
		case 1:
			return take(c, k, end, 1, false, func(n int) { c.Reply.Array(2 * n) })
		case 2:
			count, err := pop.ParseCount(args[1])
			if err != nil {
				return err
			}
			return take(c, k, end, count, c.Reply.Protocol() == 3, func(n int) { c.Reply.Elements(n, true) })
		}
		return engine.ErrSyntax
	}
}

func awaitPop(end bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		k, err := pop.Await(c, args[:len(args)-1], args[len(args)-1], zsettype.Kind)
		if !pop.ReplyKey(c, k, 2) {
			return err
		}
		return take(c, k, end, 1, false, func(int) {})
	}
}

func popMulti(blocks bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		m, err := pop.FindMulti(c, args, blocks, zsettype.Kind, "MIN", "MAX")
		if err != nil || !pop.ReplyKey(c, m.Key, 1) {
			return err
		}
		return take(c, m.Key, m.Last, m.Count, true, c.Reply.Array)
	}
}
