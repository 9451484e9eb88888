package zsets

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/bitroll/bitroll/internal/zset"
	"github.com/bitroll/bitroll/server/internal/commands/internal/span"
	"github.com/bitroll/bitroll/server/internal/double"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/zsettype"
	"github.com/bitroll/bitroll/storage/value"
)

func rangeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "ZRANGE",
		Syntax:  "key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
		Summary: "Returns the members from one rank to another, or between bounds as ZRANGEBYSCORE or ZRANGEBYLEX do. REV starts from the highest, whose bound then comes first.",
		Arity:   -4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     listRange(query{open: true}),
		Example: examplePoints + `
			> ZRANGE points 0 0 REV WITHSCORES
			1) "eve"
			2) "30"`,
	}, {
		Name:    "ZRANGESTORE",
		Syntax:  "destination key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]",
		Summary: "Replaces destination with what ZRANGE finds, and returns the number of members.",
		Arity:   -5,
		Keys:    slices.Concat(engine.WritesKey(1), engine.ReadsKey(2)),
		Flags:   engine.Write | engine.Expands,
		Run:     zrangestore,
		Example: examplePoints + `
			> ZRANGESTORE top points 0 1 REV
			(integer) 2`,
	}, {
		Name:    "ZREVRANGE",
		Syntax:  "key start stop [WITHSCORES]",
		Summary: "Is ZRANGE with REV.",
		Arity:   -4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     listRange(query{backwards: true}),
		Example: examplePoints + `
			> ZREVRANGE points 0 1
			1) "eve"
			2) "bob"`,
	}, {
		Name:    "ZRANGEBYSCORE",
		Syntax:  "key min max [WITHSCORES] [LIMIT offset count]",
		Summary: "Returns the members whose scores lie between two bounds. A bound is a score, `-inf` or `+inf`, and after `(` it is left out.",
		Arity:   -4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     listRange(query{by: byScore}),
		Example: examplePoints + `
			> ZRANGEBYSCORE points (10 20
			1) "bob"`,
	}, {
		Name:    "ZREVRANGEBYSCORE",
		Syntax:  "key max min [WITHSCORES] [LIMIT offset count]",
		Summary: "Is ZRANGEBYSCORE from the highest score.",
		Arity:   -4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     listRange(query{by: byScore, backwards: true}),
		Example: examplePoints + `
			> ZREVRANGEBYSCORE points +inf 0 LIMIT 0 1
			1) "eve"`,
	}, {
		Name:    "ZRANGEBYLEX",
		Syntax:  "key min max [LIMIT offset count]",
		Summary: "Returns the members whose bytes lie between two bounds. All scores must be equal. A bound is `-`, `+`, or a member after `[` or, to leave it out, after `(`.",
		Arity:   -4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     listRange(query{by: byMember}),
		Example: `
			> ZADD names 0 ada 0 bob 0 eve
			(integer) 3
			> ZRANGEBYLEX names [b (c
			1) "bob"`,
	}, {
		Name:    "ZREVRANGEBYLEX",
		Syntax:  "key max min [LIMIT offset count]",
		Summary: "Is ZRANGEBYLEX from the last member.",
		Arity:   -4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     listRange(query{by: byMember, backwards: true}),
		Example: `
			> ZADD names 0 ada 0 bob 0 eve
			(integer) 3
			> ZREVRANGEBYLEX names + (bob
			1) "eve"`,
	}, {
		Name:    "ZCOUNT",
		Syntax:  "key min max",
		Summary: "Returns how many members ZRANGEBYSCORE finds.",
		Arity:   4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     countRange(byScore),
		Example: examplePoints + `
			> ZCOUNT points 20 +inf
			(integer) 2`,
	}, {
		Name:    "ZLEXCOUNT",
		Syntax:  "key min max",
		Summary: "Returns how many members ZRANGEBYLEX finds.",
		Arity:   4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     countRange(byMember),
		Example: `
			> ZADD names 0 ada 0 bob 0 eve
			(integer) 3
			> ZLEXCOUNT names - [bob
			(integer) 2`,
	}}
}

func removeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "ZREMRANGEBYRANK",
		Syntax:  "key start stop",
		Summary: "Removes the members from one rank to another, and returns their number.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     removeRange(byRank),
		Example: examplePoints + `
			> ZREMRANGEBYRANK points 0 -3
			(integer) 1`,
	}, {
		Name:    "ZREMRANGEBYSCORE",
		Syntax:  "key min max",
		Summary: "Removes the members that ZRANGEBYSCORE finds, and returns their number.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     removeRange(byScore),
		Example: examplePoints + `
			> ZREMRANGEBYSCORE points -inf 20
			(integer) 2`,
	}, {
		Name:    "ZREMRANGEBYLEX",
		Syntax:  "key min max",
		Summary: "Removes the members that ZRANGEBYLEX finds, and returns their number.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     removeRange(byMember),
		Example: `
			> ZADD names 0 ada 0 bob 0 eve
			(integer) 3
			> ZREMRANGEBYLEX names [b +
			(integer) 2`,
	}}
}

const (
	errScoreBound     engine.Error = "ERR min or max is not a float"
	errMemberBound    engine.Error = "ERR min or max not valid string range item"
	errLimitByRank    engine.Error = "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"
	errScoresByMember engine.Error = "ERR syntax error, WITHSCORES not supported in combination with BYLEX"
)

// A measure is what the bounds of a range are.
type measure uint8

const (
	byRank measure = iota
	byScore
	byMember
)

// A query is the options of a range.
type query struct {
	by                 measure
	backwards          bool
	open               bool // BYSCORE, BYLEX and REV may be given
	stores, withScores bool
	limited            bool
	offset, count      int64
}

func (q *query) parse(args [][]byte) (err error) {
	for ; len(args) > 0 && err == nil; args = args[1:] {
		switch option := args[0]; {
		case engine.Is(option, "WITHSCORES") && !q.stores:
			q.withScores = true
		case engine.Is(option, "LIMIT") && len(args) > 2:
			if q.offset, err = engine.ParseInt(args[1]); err == nil {
				q.count, err = engine.ParseInt(args[2])
			}
			q.limited, args = true, args[2:]
		case engine.Is(option, "REV") && q.open && !q.backwards:
			q.backwards = true
		case engine.Is(option, "BYSCORE") && q.open && q.by == byRank:
			q.by = byScore
		case engine.Is(option, "BYLEX") && q.open && q.by == byRank:
			q.by = byMember
		default:
			err = engine.ErrSyntax
		}
	}
	switch {
	case err != nil:
		return err
	case q.by == byRank && q.limited && q.count != -1:
		return errLimitByRank
	case q.by == byMember && q.withScores:
		return errScoresByMember
	}
	return nil
}

// find takes a key, two bounds and the options. It returns the set and the ranks that they pick.
func (q *query) find(c *engine.Call, args [][]byte) (z *zset.Set, from, to int, err error) {
	if err := q.parse(args[3:]); err != nil {
		return nil, 0, 0, err
	}
	z, wrongType := zsettype.Get(c.Tx.Key(args[0]))
	if q.by == byRank {
		ranks, err := span.Parse(args[1], args[2])
		if from, to = ranks.Ranks(z.Len()); q.backwards {
			from, to = z.Len()-to, z.Len()-from
		}
		return z, from, to, cmp.Or(err, wrongType)
	}
	low, high, resolve := args[1], args[2], resolveScore
	if q.backwards {
		low, high = high, low
	}
	if q.by == byMember {
		resolve = resolveMember
	}
	from, lowErr := resolve(z, low, lowest)
	to, highErr := resolve(z, high, highest)
	from, to = q.limit(from, max(from, to))
	return z, from, to, cmp.Or(lowErr, highErr, wrongType)
}

func (q *query) limit(from, to int) (int, int) {
	switch length := int64(to - from); {
	case !q.limited:
		return from, to
	case q.offset < 0 || q.offset >= length:
		return from, from
	case q.count < 0 || q.count > length-q.offset:
		q.count = length - q.offset
	}
	if q.backwards {
		return to - int(q.offset+q.count), to - int(q.offset)
	}
	return from + int(q.offset), from + int(q.offset+q.count)
}

// resolveScore returns the rank at which a range starts, or after which it ends.
func resolveScore(z *zset.Set, bound []byte, end bool) (rank int, err error) {
	bound, excluded := bytes.CutPrefix(bound, []byte("("))
	score, ok := double.ParseBound(bound)
	if !ok {
		return 0, errScoreBound
	}
	return z.CountBelow(score, excluded != end), nil
}

// resolveMember is resolveScore for the members' bytes.
func resolveMember(z *zset.Set, bound []byte, end bool) (rank int, err error) {
	switch {
	case string(bound) == "-":
		return 0, nil
	case string(bound) == "+":
		return z.Len(), nil
	case len(bound) == 0 || bound[0] != '(' && bound[0] != '[':
		return 0, errMemberBound
	}
	return z.CountBefore(bound[1:], (bound[0] == '(') != end), nil
}

func listRange(fixed query) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		q := fixed
		z, from, to, err := q.find(c, args)
		if err == nil {
			replyRange(c, z, from, to, q.backwards, q.withScores)
		}
		return err
	}
}

func replyRange(c *engine.Call, z *zset.Set, from, to int, backwards, withScores bool) {
	c.Reply.Elements(to-from, withScores)
	z.Each(from, to, backwards, func(member []byte, score float64) {
		c.Reply.Element(withScores)
		replyMember(c, member, score, withScores)
	})
}

func zrangestore(c *engine.Call, args [][]byte) error {
	q := query{open: true, stores: true}
	z, from, to, err := q.find(c, args[1:])
	if err != nil {
		return err
	}
	return store(c, args[0], func(add func(member []byte, score float64)) { z.Each(from, to, false, add) })
}

// store replaces a key with the members that each adds, and replies with their number.
func store(c *engine.Call, key []byte, each func(add func(member []byte, score float64))) error {
	var count int64
	err := c.Tx.Key(key).Replace(func(k *value.Key) (err error) {
		each(func(member []byte, score float64) {
			if count++; err == nil {
				_, err = zsettype.Put(k, member, score)
				err = cmp.Or(err, k.CheckSize())
			}
		})
		return err
	})
	c.Reply.Int(count)
	return err
}

func countRange(by measure) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		_, from, to, err := (&query{by: by}).find(c, args)
		c.Reply.Int(int64(to - from))
		return err
	}
}

func removeRange(by measure) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		_, from, to, err := (&query{by: by}).find(c, args)
		if err != nil {
			return err
		}
		c.Reply.Int(int64(to - from))
		return zsettype.RemoveRange(c.Tx.Key(args[0]), from, to)
	}
}
