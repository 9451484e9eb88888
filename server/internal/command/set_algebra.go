package command

import (
	"math"
	"slices"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

const (
	errNoSets      replyError = "ERR numkeys should be greater than 0"
	errMissingSets replyError = "ERR Number of keys can't be greater than number of args"

	fewSets = 8
)

func setAlgebraCommands() []command {
	return []command{{
		name:    "SINTER",
		syntax:  "key [key ...]",
		summary: "Returns the members that are in every set.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   readOnly,
		run:     listCombined(set.Intersection),
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SINTER monday tuesday
			1) "2"`,
	}, {
		name:    "SUNION",
		syntax:  "key [key ...]",
		summary: "Returns the members that are in any of the sets.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   readOnly,
		run:     listCombined(set.Union),
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SUNION monday tuesday
			1) "1"
			2) "2"
			3) "3"`,
	}, {
		name:    "SDIFF",
		syntax:  "key [key ...]",
		summary: "Returns the members of the first set that are in no other.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   readOnly,
		run:     listCombined(set.Difference),
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SDIFF monday tuesday
			1) "1"`,
	}, {
		name:    "SINTERCARD",
		syntax:  "numkeys key [key ...] [LIMIT limit]",
		summary: "Counts the members that are in every set, and stops at limit unless that is 0.",
		arity:   -3,
		keys:    []keyRange{{first: 2, counted: true, access: storage.Read}},
		flags:   readOnly,
		run:     sintercard,
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SINTERCARD 2 monday tuesday
			(integer) 1`,
	}}
}

func setStoreCommands() []command {
	return []command{{
		name:    "SINTERSTORE",
		syntax:  "destination key [key ...]",
		summary: "Replaces destination with the members that are in every set, and returns their number.",
		arity:   -3,
		keys:    slices.Concat(writesKey(1), readsKeysFrom(2)),
		flags:   write | expands,
		run:     storeCombined(set.Intersection),
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SINTERSTORE result monday tuesday
			(integer) 1`,
	}, {
		name:    "SUNIONSTORE",
		syntax:  "destination key [key ...]",
		summary: "Replaces destination with the members that are in any of the sets, and returns their number.",
		arity:   -3,
		keys:    slices.Concat(writesKey(1), readsKeysFrom(2)),
		flags:   write | expands,
		run:     storeCombined(set.Union),
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SUNIONSTORE result monday tuesday
			(integer) 3`,
	}, {
		name:    "SDIFFSTORE",
		syntax:  "destination key [key ...]",
		summary: "Replaces destination with the members of the first set that are in no other, and returns their number.",
		arity:   -3,
		keys:    slices.Concat(writesKey(1), readsKeysFrom(2)),
		flags:   write | expands,
		run:     storeCombined(set.Difference),
		example: `
			> SADD monday 1 2
			(integer) 2
			> SADD tuesday 2 3
			(integer) 2
			> SDIFFSTORE result monday tuesday
			(integer) 1`,
	}}
}

func listCombined(op set.Op) handler {
	return func(c *call, keys [][]byte) error {
		sets, err := c.appendSets(make([]*set.Set, 0, fewSets), keys)
		if err != nil {
			return err
		}
		c.replyCombined(op, sets)
		return nil
	}
}

// replyCombined goes over a large result twice, first for its length, rather than keep it.
func (c *call) replyCombined(op set.Op, sets []*set.Set) {
	count, first := 0, make([][]byte, 0, fewMembers)
	set.EachCombined(op, sets, func(member []byte) {
		if count++; count <= maxIntegerSet {
			first = append(first, member)
		}
	})
	c.reply.Set(count)
	if count > len(first) {
		set.EachCombined(op, sets, c.reply.Bulk)
		return
	}
	c.sortIntegers(first)
	c.replyEach(first)
}

func storeCombined(op set.Op) handler {
	return func(c *call, args [][]byte) error {
		size, err := c.tx.CombineSets(op, args[0], args[1:])
		c.reply.Int(int64(size))
		return err
	}
}

func sintercard(c *call, args [][]byte) error {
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
	sets, err := c.appendSets(make([]*set.Set, 0, fewSets), args[1:1+count])
	if err != nil {
		return err
	}
	c.reply.Int(int64(set.CountCommon(sets, limit)))
	return nil
}

func parseSetLimit(args [][]byte) (limit int, err error) {
	for ; len(args) > 0; args = args[2:] {
		if len(args) < 2 || !is(args[0], "LIMIT") {
			return 0, errSyntax
		}
		n, ok := resp.ParseInt(args[1])
		if !ok || n < 0 {
			return 0, errNegativeLimit
		}
		limit = int(min(n, math.MaxInt))
	}
	return limit, nil
}

func (c *call) appendSets(sets []*set.Set, keys [][]byte) ([]*set.Set, error) {
	for _, key := range keys {
		s, err := c.tx.Set(key)
		if err != nil {
			return nil, err
		}
		sets = append(sets, s)
	}
	return sets, nil
}
