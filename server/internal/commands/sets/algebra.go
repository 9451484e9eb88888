package sets

import (
	"math"
	"slices"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/commands/internal/encoding"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/settype"
)

const (
	errNoSets      engine.Error = "ERR numkeys should be greater than 0"
	errMissingSets engine.Error = "ERR Number of keys can't be greater than number of args"

	fewSets = 8
)

func algebraCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SINTER",
		Syntax:  "key [key ...]",
		Summary: "Returns the members that are in every set.",
		Arity:   -2,
		Keys:    engine.ReadsKeysFrom(1),
		Flags:   engine.ReadOnly,
		Run:     listCombined(set.Intersection),
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SINTER monday tuesday
			1) "2"`,
	}, {
		Name:    "SUNION",
		Syntax:  "key [key ...]",
		Summary: "Returns the members that are in any of the sets.",
		Arity:   -2,
		Keys:    engine.ReadsKeysFrom(1),
		Flags:   engine.ReadOnly,
		Run:     listCombined(set.Union),
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SUNION monday tuesday
			1) "1"
			2) "2"
			3) "3"`,
	}, {
		Name:    "SDIFF",
		Syntax:  "key [key ...]",
		Summary: "Returns the members of the first set that are in no other.",
		Arity:   -2,
		Keys:    engine.ReadsKeysFrom(1),
		Flags:   engine.ReadOnly,
		Run:     listCombined(set.Difference),
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SDIFF monday tuesday
			1) "1"`,
	}, {
		Name:    "SINTERCARD",
		Syntax:  "numkeys key [key ...] [LIMIT limit]",
		Summary: "Counts the members that are in every set, and stops at limit unless that is 0.",
		Arity:   -3,
		Keys:    []engine.KeyRange{{First: 2, Counted: true, Access: storage.Read}},
		Flags:   engine.ReadOnly,
		Run:     sintercard,
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SINTERCARD 2 monday tuesday
			(integer) 1`,
	}}
}

func storeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SINTERSTORE",
		Syntax:  "destination key [key ...]",
		Summary: "Replaces destination with the members that are in every set, and returns their number.",
		Arity:   -3,
		Keys:    slices.Concat(engine.WritesKey(1), engine.ReadsKeysFrom(2)),
		Flags:   engine.Write | engine.Expands,
		Run:     storeCombined(set.Intersection),
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SINTERSTORE result monday tuesday
			(integer) 1`,
	}, {
		Name:    "SUNIONSTORE",
		Syntax:  "destination key [key ...]",
		Summary: "Replaces destination with the members that are in any of the sets, and returns their number.",
		Arity:   -3,
		Keys:    slices.Concat(engine.WritesKey(1), engine.ReadsKeysFrom(2)),
		Flags:   engine.Write | engine.Expands,
		Run:     storeCombined(set.Union),
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SUNIONSTORE result monday tuesday
			(integer) 3`,
	}, {
		Name:    "SDIFFSTORE",
		Syntax:  "destination key [key ...]",
		Summary: "Replaces destination with the members of the first set that are in no other, and returns their number.",
		Arity:   -3,
		Keys:    slices.Concat(engine.WritesKey(1), engine.ReadsKeysFrom(2)),
		Flags:   engine.Write | engine.Expands,
		Run:     storeCombined(set.Difference),
		Example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SDIFFSTORE result monday tuesday
			(integer) 1`,
	}}
}

func listCombined(op set.Op) engine.Handler {
	return func(c *engine.Call, keys [][]byte) error {
		sets, err := appendSets(c, make([]*set.Set, 0, fewSets), keys)
		if err != nil {
			return err
		}
		replyCombined(c, op, sets)
		return nil
	}
}

// replyCombined goes over a large result twice, first for its length, rather than keep it.
func replyCombined(c *engine.Call, op set.Op, sets []*set.Set) {
	count, first := 0, make([][]byte, 0, fewMembers)
	set.EachCombined(op, sets, func(member []byte) {
		if count++; count <= encoding.MaxIntegerSet {
			first = append(first, member)
		}
	})
	c.Reply.Set(count)
	if count > len(first) {
		set.EachCombined(op, sets, c.Reply.Bulk)
		return
	}
	sortIntegers(c, first)
	c.ReplyEach(first)
}

func storeCombined(op set.Op) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		size, err := settype.Combine(op, c.Tx.Key(args[0]), c.Tx.Keys(args[1:]))
		c.Reply.Int(int64(size))
		return err
	}
}

func sintercard(c *engine.Call, args [][]byte) error {
	count, ok := resp.ParseInt(args[0])
	switch {
	case !ok || count < 1:
		return errNoSets
	case count >= int64(len(args)):
		return errMissingSets
	}
	limit, err := parseSetLimit(args[1+count:])
	if err != nil {
		return err
	}
	sets, err := appendSets(c, make([]*set.Set, 0, fewSets), args[1:1+count])
	if err != nil {
		return err
	}
	c.Reply.Int(int64(set.CountCommon(sets, limit)))
	return nil
}

func parseSetLimit(args [][]byte) (limit int, err error) {
	for ; len(args) > 0; args = args[2:] {
		if len(args) < 2 || !engine.Is(args[0], "LIMIT") {
			return 0, engine.ErrSyntax
		}
		n, ok := resp.ParseInt(args[1])
		if !ok || n < 0 {
			return 0, engine.ErrNegativeLimit
		}
		limit = int(min(n, math.MaxInt))
	}
	return limit, nil
}

func appendSets(c *engine.Call, sets []*set.Set, keys [][]byte) ([]*set.Set, error) {
	for _, key := range keys {
		s, err := settype.Get(c.Tx.Key(key))
		if err != nil {
			return nil, err
		}
		sets = append(sets, s)
	}
	return sets, nil
}
