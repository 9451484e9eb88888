package lists

import (
	"cmp"
	"slices"

	"github.com/bitroll/bitroll/server/internal/commands/internal/pop"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/listtype"
	"github.com/bitroll/bitroll/storage/value"
)

func popCommands() []engine.Command {
	return []engine.Command{{
		Name:    "LPOP",
		Syntax:  "key [count]",
		Summary: "Removes and returns the first element of a list, or up to count of them. The key goes with the last one.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     popFrom("LPOP", left),
		Example: exampleQueue + `
			> LPOP queue
			"a"`,
	}, {
		Name:    "RPOP",
		Syntax:  "key [count]",
		Summary: "Is LPOP from the end.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     popFrom("RPOP", right),
		Example: exampleQueue + `
			> RPOP queue 2
			1) "c"
			2) "b"`,
	}, {
		Name:    "LMPOP",
		Syntax:  "numkeys key [key ...] (LEFT|RIGHT) [COUNT count]",
		Summary: "Pops from the first of the lists that exists, and returns its name and the elements.",
		Arity:   -4,
		Keys:    engine.CountedKeys(1, storage.Write),
		Flags:   engine.Write,
		Run:     popMulti(false),
		Example: exampleQueue + `
			> LMPOP 2 urgent queue LEFT
			1) "queue"
			2) 1) "a"`,
	}, {
		Name:    "LMOVE",
		Syntax:  "source destination (LEFT|RIGHT) (LEFT|RIGHT)",
		Summary: "Pops an element from one list, pushes it to another, and returns it.",
		Arity:   5,
		Keys:    slices.Concat(engine.WritesKey(1), engine.WritesKey(2)),
		Flags:   engine.Write,
		Run:     lmove,
		Example: exampleQueue + `
			> LMOVE queue working LEFT RIGHT
			"a"`,
	}, {
		Name:    "RPOPLPUSH",
		Syntax:  "source destination",
		Summary: "Is LMOVE with RIGHT LEFT.",
		Arity:   3,
		Keys:    slices.Concat(engine.WritesKey(1), engine.WritesKey(2)),
		Flags:   engine.Write,
		Run:     rpoplpush,
		Example: exampleQueue + `
			> RPOPLPUSH queue working
			"c"`,
	}, {
		Name:    "BLPOP",
		Syntax:  "key [key ...] timeout",
		Summary: "Pops the first element of the first of the lists that exists, and returns its name and that element. If there is none, it waits for one: up to timeout seconds, or for ever with 0. Clients are served in the order in which they came.",
		Arity:   -3,
		Keys:    []engine.KeyRange{{First: 1, Last: -2, Access: storage.Write}},
		Flags:   engine.Write | engine.Blocks,
		Run:     awaitPop(left),
		Example: exampleQueue + `
			> BLPOP urgent queue 5
			1) "queue"
			2) "a"`,
	}, {
		Name:    "BRPOP",
		Syntax:  "key [key ...] timeout",
		Summary: "Is BLPOP from the end.",
		Arity:   -3,
		Keys:    []engine.KeyRange{{First: 1, Last: -2, Access: storage.Write}},
		Flags:   engine.Write | engine.Blocks,
		Run:     awaitPop(right),
		Example: exampleQueue + `
			> BRPOP queue 5
			1) "queue"
			2) "c"`,
	}, {
		Name:    "BLMPOP",
		Syntax:  "timeout numkeys key [key ...] (LEFT|RIGHT) [COUNT count]",
		Summary: "Is LMPOP, and waits as BLPOP does.",
		Arity:   -5,
		Keys:    engine.CountedKeys(2, storage.Write),
		Flags:   engine.Write | engine.Blocks,
		Run:     popMulti(true),
		Example: exampleQueue + `
			> BLMPOP 5 1 queue RIGHT
			1) "queue"
			2) 1) "c"`,
	}, {
		Name:    "BLMOVE",
		Syntax:  "source destination (LEFT|RIGHT) (LEFT|RIGHT) timeout",
		Summary: "Is LMOVE, and waits as BLPOP does.",
		Arity:   6,
		Keys:    slices.Concat(engine.WritesKey(1), engine.WritesKey(2)),
		Flags:   engine.Write | engine.Blocks,
		Run:     lmove,
		Example: exampleQueue + `
			> BLMOVE queue working LEFT RIGHT 5
			"a"`,
	}, {
		Name:    "BRPOPLPUSH",
		Syntax:  "source destination timeout",
		Summary: "Is RPOPLPUSH, and waits as BLPOP does.",
		Arity:   4,
		Keys:    slices.Concat(engine.WritesKey(1), engine.WritesKey(2)),
		Flags:   engine.Write | engine.Blocks,
		Run:     rpoplpush,
		Example: exampleQueue + `
			> BRPOPLPUSH queue working 5
			"c"`,
	}}
}

func popFrom(name string, end bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		k := c.Tx.Key(args[0])
		switch len(args) {
		case 1:
			return popOne(c, k, end)
		case 2:
			count, err := pop.ParseCount(args[1])
			if err != nil {
				return err
			}
			return popMany(c, k, end, count)
		}
		return engine.WrongArity(name)
	}
}

func popOne(c *engine.Call, k *value.Key, end bool) error {
	list, err := listtype.Get(k)
	if list == nil {
		c.Reply.Null()
		return err
	}
	from, to := pop.Ranks(list.Len(), 1, end)
	c.Reply.Bulk(list.At(from))
	return listtype.Remove(k, from, to)
}

func popMany(c *engine.Call, k *value.Key, end bool, count int) error {
	list, err := listtype.Get(k)
	if list == nil {
		c.Reply.NullArray()
		return err
	}
	from, to := pop.Ranks(list.Len(), count, end)
	if replyRange(c, list, from, to, end); from == to {
		return nil
	}
	return listtype.Remove(k, from, to)
}

func awaitPop(end bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		k, err := pop.Await(c, args[:len(args)-1], args[len(args)-1], listtype.Kind)
		if !pop.ReplyKey(c, k, 1) {
			return err
		}
		return popOne(c, k, end)
	}
}

func popMulti(blocks bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		m, err := pop.FindMulti(c, args, blocks, listtype.Kind, "LEFT", "RIGHT")
		if err != nil || !pop.ReplyKey(c, m.Key, 1) {
			return err
		}
		return popMany(c, m.Key, m.Last, m.Count)
	}
}

func lmove(c *engine.Call, args [][]byte) error {
	from, err := pop.ParseEnd(args[2], "LEFT", "RIGHT")
	to, otherErr := pop.ParseEnd(args[3], "LEFT", "RIGHT")
	if err = cmp.Or(err, otherErr); err != nil {
		return err
	}
	return move(c, args[:2], from, to, args[4:])
}

func rpoplpush(c *engine.Call, args [][]byte) error { return move(c, args[:2], right, left, args[2:]) }

// move waits if it has a timeout.
func move(c *engine.Call, keys [][]byte, fromRight, toRight bool, timeout [][]byte) error {
	source, dest := c.Tx.Key(keys[0]), c.Tx.Key(keys[1])
	if len(timeout) > 0 && !c.InTransaction() {
		if k, err := pop.Await(c, keys[:1], timeout[0], listtype.Kind); k == nil {
			c.Reply.NullArray()
			return err
		}
	} else if len(timeout) > 0 {
		if _, err := pop.ParseTimeout(timeout[0]); err != nil {
			return err
		}
	}
	list, err := listtype.Get(source)
	if list == nil {
		c.Reply.Null()
		return err
	}
	// Pushing first lets a list of one element move to itself, and keep its deadline.
	index, _ := pop.Ranks(list.Len(), 1, fromRight)
	element := slices.Clone(list.At(index))
	if _, err := pushOne(dest, toRight, element); err != nil {
		return err
	}
	if c.Reply.Bulk(element); source == dest && !toRight {
		index++
	}
	return listtype.Remove(source, index, index+1)
}
