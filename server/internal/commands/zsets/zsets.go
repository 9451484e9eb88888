// Package zsets owns the commands on sorted sets. Its handlers touch only their declared
// keys and the reply.
package zsets

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/commands/internal/draw"
	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/double"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/zsettype"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(writeCommands(), memberCommands(), rangeCommands(), removeCommands(), popCommands(), algebraCommands())
}

const examplePoints = `
			> ZADD points 10 ada 20 bob 30 eve
			(integer) 3`

func writeCommands() []engine.Command {
	return []engine.Command{{
		Name:      "ZADD",
		Syntax:    "key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]",
		Summary:   "Gives members their scores and returns how many were new, or with CH how many changed. NX only adds and XX only updates; GT only raises and LT only lowers. INCR makes it ZINCRBY.",
		Arity:     -4,
		Keys:      engine.WritesKey(1),
		Flags:     engine.Write | engine.Fast | engine.Instant,
		Run:       zadd,
		Prefetch:  prefetchMembers,
		ItemAfter: 1,
		Example: examplePoints + `
			> ZADD points GT CH 15 ada 15 bob
			(integer) 1`,
	}, {
		Name:      "ZINCRBY",
		Syntax:    "key increment member",
		Summary:   "Adds to a member's score and returns the sum. A missing member counts as 0.",
		Arity:     4,
		Keys:      engine.WritesKey(1),
		Flags:     engine.Write | engine.Fast | engine.Instant,
		Run:       zincrby,
		Prefetch:  prefetchMembers,
		ItemAfter: 1,
		Example: examplePoints + `
			> ZINCRBY points 2.5 ada
			"12.5"`,
	}, {
		Name:     "ZREM",
		Syntax:   "key member [member ...]",
		Summary:  "Removes members and returns how many were there. The key goes with the last one.",
		Arity:    -3,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast,
		Run:      zrem,
		Prefetch: prefetchMembers,
		Example: examplePoints + `
			> ZREM points ada joe
			(integer) 1`,
	}}
}

func memberCommands() []engine.Command {
	return []engine.Command{{
		Name:    "ZCARD",
		Syntax:  "key",
		Summary: "Returns the number of members.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     zcard,
		Example: examplePoints + `
			> ZCARD points
			(integer) 3`,
	}, {
		Name:     "ZSCORE",
		Syntax:   "key member",
		Summary:  "Returns a member's score, or nil.",
		Arity:    3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      zscore,
		Prefetch: prefetchMembers,
		Example: examplePoints + `
			> ZSCORE points bob
			"20"`,
	}, {
		Name:    "ZMSCORE",
		Syntax:  "key member [member ...]",
		Summary: "Returns the scores of members, with nil for each that is missing.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     zmscore,
		Example: examplePoints + `
			> ZMSCORE points bob joe
			1) "20"
			2) (nil)`,
	}, {
		Name:     "ZRANK",
		Syntax:   "key member [WITHSCORE]",
		Summary:  "Returns how many members come before one, or nil. Members are ordered by score, and then by their bytes.",
		Arity:    -3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      rankFrom("ZRANK", lowest),
		Prefetch: prefetchMembers,
		Example: examplePoints + `
			> ZRANK points eve
			(integer) 2`,
	}, {
		Name:     "ZREVRANK",
		Syntax:   "key member [WITHSCORE]",
		Summary:  "Is ZRANK from the highest score.",
		Arity:    -3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      rankFrom("ZREVRANK", highest),
		Prefetch: prefetchMembers,
		Example: examplePoints + `
			> ZREVRANK points eve
			(integer) 0`,
	}, {
		Name:    "ZRANDMEMBER",
		Syntax:  "key [count [WITHSCORES]]",
		Summary: "Returns a random member, or up to count different ones. A negative count returns exactly that many, with repeats.",
		Arity:   -2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     zrandmember,
		Example: `
			> ZADD raffle 1 ada
			(integer) 1
			> ZRANDMEMBER raffle
			"ada"`,
	}, {
		Name:    "ZSCAN",
		Syntax:  "key cursor [MATCH pattern] [COUNT count]",
		Summary: "Returns the next cursor and some members with their scores. A scan from cursor 0 until 0 returns every member that was there throughout.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     zscan,
		Example: examplePoints + `
			> ZSCAN points 0 MATCH a*
			1) "0"
			2) 1) "ada"
			   2) "10"`,
	}}
}

// The ends of a sorted set.
const lowest, highest = false, true

const (
	errAddAndUpdate engine.Error = "ERR XX and NX options at the same time are not compatible"
	errDirections   engine.Error = "ERR GT, LT, and/or NX options at the same time are not compatible"
	errIncrements   engine.Error = "ERR INCR option supports a single increment-element pair"
)

type addOptions struct {
	onlyAdd, onlyUpdate, onlyRaise, onlyLower bool
	countChanged, increment                   bool
}

// parse returns the pairs that follow the options.
func (o *addOptions) parse(args [][]byte) (pairs [][]byte, err error) {
	for len(args) > 0 && o.set(args[0]) {
		args = args[1:]
	}
	switch {
	case len(args) == 0 || len(args)%2 == 1:
		return nil, engine.ErrSyntax
	case o.onlyAdd && o.onlyUpdate:
		return nil, errAddAndUpdate
	case o.onlyAdd && (o.onlyRaise || o.onlyLower) || o.onlyRaise && o.onlyLower:
		return nil, errDirections
	case o.increment && len(args) > 2:
		return nil, errIncrements
	}
	for at := 0; at < len(args); at += 2 {
		if _, ok := double.Parse(args[at]); !ok {
			return nil, engine.ErrNotFloat
		}
	}
	return args, nil
}

func (o *addOptions) set(word []byte) (known bool) {
	switch {
	case engine.Is(word, "NX"):
		o.onlyAdd = true
	case engine.Is(word, "XX"):
		o.onlyUpdate = true
	case engine.Is(word, "GT"):
		o.onlyRaise = true
	case engine.Is(word, "LT"):
		o.onlyLower = true
	case engine.Is(word, "CH"):
		o.countChanged = true
	case engine.Is(word, "INCR"):
		o.increment = true
	default:
		return false
	}
	return true
}

func (o *addOptions) allow(found bool, old, score float64) bool {
	if !found {
		return !o.onlyUpdate
	}
	refused := o.onlyAdd || o.onlyRaise && score <= old || o.onlyLower && score >= old // NaN passes, to get its error.
	return !refused
}

func zadd(c *engine.Call, args [][]byte) error { return add(c, args, addOptions{}) }

func zincrby(c *engine.Call, args [][]byte) error { return add(c, args, addOptions{increment: true}) }

func add(c *engine.Call, args [][]byte, opts addOptions) error {
	pairs, err := opts.parse(args[1:])
	if err != nil {
		return err
	}
	k, counted := c.Tx.Key(args[0]), int64(0)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		z, err := zsettype.Get(k)
		score, _ := double.Parse(pairs[0])
		old, found := z.Score(pairs[1])
		if opts.increment && found {
			score += old
		}
		allowed, changed := opts.allow(found, old, score), false
		if allowed {
			changed, err = zsettype.Put(k, pairs[1], score)
		}
		if err != nil {
			return err
		}
		if opts.increment {
			replyScoreOrNull(c, score, allowed)
			return nil
		} else if changed && (!found || opts.countChanged) {
			counted++
		}
	}
	c.Reply.Int(counted)
	return nil
}

func zrem(c *engine.Call, args [][]byte) error {
	var removed int64
	for _, member := range args[1:] {
		if found, err := zsettype.Remove(c.Tx.Key(args[0]), member); err != nil {
			return err
		} else if found {
			removed++
		}
	}
	c.Reply.Int(removed)
	return nil
}

func zcard(c *engine.Call, args [][]byte) error {
	z, err := zsettype.Get(c.Tx.Key(args[0]))
	c.Reply.Int(int64(z.Len()))
	return err
}

func zscore(c *engine.Call, args [][]byte) error {
	z, err := zsettype.Get(c.Tx.Key(args[0]))
	for _, member := range args[1:] {
		score, found := z.Score(member)
		replyScoreOrNull(c, score, found)
	}
	return err
}

func zmscore(c *engine.Call, args [][]byte) error {
	c.Reply.Array(len(args) - 1)
	return zscore(c, args)
}

func rankFrom(name string, reversed bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		withScore := len(args) > 2
		if len(args) > 3 {
			return engine.WrongArity(name)
		} else if withScore && !engine.Is(args[2], "WITHSCORE") {
			return engine.ErrSyntax
		}
		z, err := zsettype.Get(c.Tx.Key(args[0]))
		score, found := z.Score(args[1])
		switch {
		case !found && withScore:
			c.Reply.NullArray()
			return err
		case !found:
			c.Reply.Null()
			return err
		case withScore:
			c.Reply.Array(2)
		}
		rank := z.Rank(args[1], score)
		if reversed {
			rank = z.Len() - 1 - rank
		}
		if c.Reply.Int(int64(rank)); withScore {
			replyScore(c, score)
		}
		return nil
	}
}

func zrandmember(c *engine.Call, args [][]byte) error {
	request, err := draw.Parse(args[1:], "WITHSCORES")
	if err != nil {
		return err
	}
	z, err := zsettype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	return request.Reply(c, z.Len(), func(rank int, withScore bool) {
		member, score := z.At(rank)
		replyMember(c, member, score, withScore)
	})
}

func zscan(c *engine.Call, args [][]byte) error {
	cursor, opts, err := scan.Begin(c, args, zsettype.Kind, "")
	if err != nil {
		return err
	}
	var found [][]byte
	z, _ := zsettype.Get(c.Tx.Key(args[0]))
	next := z.Scan(cursor, opts.Count, func(member []byte, score float64) {
		if opts.Matches(member) {
			found = append(found, member, double.Append(nil, score))
		}
	})
	scan.Reply(c, next, found)
	return nil
}

// replyScore overwrites c.Buffer.
func replyScore(c *engine.Call, score float64) {
	c.Buffer = double.Append(c.Buffer[:0], score)
	c.Reply.Double(c.Buffer)
}

func replyScoreOrNull(c *engine.Call, score float64, found bool) {
	if found {
		replyScore(c, score)
	} else {
		c.Reply.Null()
	}
}

func replyMember(c *engine.Call, member []byte, score float64, withScore bool) {
	if c.Reply.Bulk(member); withScore && !c.Reply.Full() {
		replyScore(c, score)
	}
}

func prefetchMembers(c *engine.Call, key []byte, members [][]byte) {
	z, _ := zsettype.Get(c.Tx.Key(key)) // The commands themselves report a wrong type.
	z.Prefetch(members)
}
