package zsets

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/zset"
	"github.com/bitroll/bitroll/server/internal/double"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/zsettype"
	"github.com/bitroll/bitroll/storage/value"
)

const exampleWeeks = `
			> ZADD week1 10 ada 20 bob
			(integer) 2
			> ZADD week2 5 ada
			(integer) 1`

func algebraCommands() []engine.Command {
	return []engine.Command{{
		Name:    "ZUNION",
		Syntax:  "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE (SUM|MIN|MAX|COUNT)] [WITHSCORES]",
		Summary: "Returns the members that are in any of the sorted sets. Each score is multiplied by its key's weight, and by default a member's are added up. COUNT adds up the weights alone. A plain set counts with scores of 1.",
		Arity:   -3,
		Keys:    engine.CountedKeys(1, storage.Read),
		Flags:   engine.ReadOnly,
		Run:     combination{name: "ZUNION", op: set.Union}.run,
		Example: exampleWeeks + `
			> ZUNION 2 week1 week2 WITHSCORES
			1) "ada"
			2) "15"
			3) "bob"
			4) "20"`,
	}, {
		Name:    "ZINTER",
		Syntax:  "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE (SUM|MIN|MAX|COUNT)] [WITHSCORES]",
		Summary: "Is ZUNION for the members that are in all of the sorted sets.",
		Arity:   -3,
		Keys:    engine.CountedKeys(1, storage.Read),
		Flags:   engine.ReadOnly,
		Run:     combination{name: "ZINTER", op: set.Intersection}.run,
		Example: exampleWeeks + `
			> ZINTER 2 week1 week2
			1) "ada"`,
	}, {
		Name:    "ZDIFF",
		Syntax:  "numkeys key [key ...] [WITHSCORES]",
		Summary: "Returns the members of the first sorted set that are in no other.",
		Arity:   -3,
		Keys:    engine.CountedKeys(1, storage.Read),
		Flags:   engine.ReadOnly,
		Run:     combination{name: "ZDIFF", op: set.Difference}.run,
		Example: exampleWeeks + `
			> ZDIFF 2 week1 week2
			1) "bob"`,
	}, {
		Name:    "ZINTERCARD",
		Syntax:  "numkeys key [key ...] [LIMIT limit]",
		Summary: "Returns how many members ZINTER finds, up to a limit other than 0.",
		Arity:   -3,
		Keys:    engine.CountedKeys(1, storage.Read),
		Flags:   engine.ReadOnly,
		Run:     combination{name: "ZINTERCARD", op: set.Intersection, counts: true}.run,
		Example: exampleWeeks + `
			> ZINTERCARD 2 week1 week2
			(integer) 1`,
	}, {
		Name:    "ZUNIONSTORE",
		Syntax:  "destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE (SUM|MIN|MAX|COUNT)]",
		Summary: "Replaces destination with what ZUNION finds, and returns the number of members.",
		Arity:   -4,
		Keys:    slices.Concat(engine.WritesKey(1), engine.CountedKeys(2, storage.Read)),
		Flags:   engine.Write | engine.Expands,
		Run:     combination{name: "ZUNIONSTORE", op: set.Union, stores: true}.run,
		Example: exampleWeeks + `
			> ZUNIONSTORE month 2 week1 week2
			(integer) 2`,
	}, {
		Name:    "ZINTERSTORE",
		Syntax:  "destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE (SUM|MIN|MAX|COUNT)]",
		Summary: "Replaces destination with what ZINTER finds, and returns the number of members.",
		Arity:   -4,
		Keys:    slices.Concat(engine.WritesKey(1), engine.CountedKeys(2, storage.Read)),
		Flags:   engine.Write | engine.Expands,
		Run:     combination{name: "ZINTERSTORE", op: set.Intersection, stores: true}.run,
		Example: exampleWeeks + `
			> ZINTERSTORE loyal 2 week1 week2
			(integer) 1`,
	}, {
		Name:    "ZDIFFSTORE",
		Syntax:  "destination numkeys key [key ...]",
		Summary: "Replaces destination with what ZDIFF finds, and returns the number of members.",
		Arity:   -4,
		Keys:    slices.Concat(engine.WritesKey(1), engine.CountedKeys(2, storage.Read)),
		Flags:   engine.Write | engine.Expands,
		Run:     combination{name: "ZDIFFSTORE", op: set.Difference, stores: true}.run,
		Example: exampleWeeks + `
			> ZDIFFSTORE lost 2 week1 week2
			(integer) 1`,
	}}
}

const errWeight engine.Error = "ERR weight value is not a float"

// A combination is one call of a command that combines sorted sets.
type combination struct {
	name           string
	op             set.Op
	stores, counts bool

	sources    []source
	aggregate  string
	withScores bool
	limit      int64

	members []scored
	found   int64
	size    int
}

type scored struct {
	member string
	score  float64
}

// A source is a sorted set or a plain one. The other is nil.
type source struct {
	sorted *zset.Set
	plain  *set.Set
	weight float64
}

func (s source) length() int { return s.sorted.Len() + s.plain.Len() }

func (s source) score(member []byte) (score float64, found bool) {
	if s.plain != nil {
		return 1, s.plain.Has(member)
	}
	return s.sorted.Score(member)
}

// each visits the members in steps, for as long as goOn allows.
func (s source) each(goOn func() bool, visit func(member []byte, score float64)) {
	const step = 128
	for from := 0; from < s.sorted.Len() && goOn(); from += step {
		s.sorted.Each(from, min(from+step, s.sorted.Len()), false, visit)
	}
	for cursor, more := uint64(0), s.plain != nil; more && goOn(); more = cursor != 0 {
		cursor = s.plain.Scan(cursor, step, func(member []byte) { visit(member, 1) })
	}
}

func (x combination) run(c *engine.Call, args [][]byte) error {
	var dest []byte
	if x.stores {
		dest, args = args[0], args[1:]
	}
	if err := x.parse(c, args); err != nil {
		return err
	}
	if x.combine(); x.size > value.MaxBuilt {
		return value.ErrTooLarge
	}
	slices.SortFunc(x.members, func(a, b scored) int {
		return cmp.Or(cmp.Compare(a.score, b.score), strings.Compare(a.member, b.member))
	})
	each := func(visit func(member []byte, score float64)) {
		var member []byte
		for _, m := range x.members {
			member = append(member[:0], m.member...)
			visit(member, m.score)
		}
	}
	switch {
	case x.stores:
		return store(c, dest, each)
	case x.counts:
		c.Reply.Int(min(x.found, x.limit))
	default:
		c.Reply.Elements(len(x.members), x.withScores)
		each(func(member []byte, score float64) {
			c.Reply.Element(x.withScores)
			replyMember(c, member, score, x.withScores)
		})
	}
	return nil
}

func (x *combination) parse(c *engine.Call, args [][]byte) error {
	n, err := engine.ParseInt(args[0])
	switch {
	case err != nil:
		return err
	case n < 1:
		return fmt.Errorf("at least 1 input key is needed for '%s' command", strings.ToLower(x.name))
	case n >= int64(len(args)):
		return engine.ErrSyntax
	}
	for _, name := range args[1 : 1+n] {
		sorted, err := zsettype.Get(c.Tx.Key(name))
		plain, _ := settype.Get(c.Tx.Key(name))
		if err != nil && plain == nil {
			return err
		}
		x.sources = append(x.sources, source{sorted, plain, 1})
	}
	x.limit = math.MaxInt64
	for args = args[1+n:]; len(args) > 0 && err == nil; {
		args, err = x.parseOption(args[0], args[1:])
	}
	return err
}

func (x *combination) parseOption(option []byte, args [][]byte) (rest [][]byte, err error) {
	switch weighs := x.op != set.Difference && !x.counts; {
	case engine.Is(option, "WEIGHTS") && weighs && len(args) >= len(x.sources):
		for i := range x.sources {
			var ok bool
			if x.sources[i].weight, ok = double.Parse(args[i]); !ok {
				return nil, errWeight
			}
		}
		return args[len(x.sources):], nil
	case engine.Is(option, "AGGREGATE") && weighs && len(args) > 0:
		for _, x.aggregate = range []string{"SUM", "MIN", "MAX", "COUNT"} {
			if engine.Is(args[0], x.aggregate) {
				return args[1:], nil
			}
		}
	case engine.Is(option, "WITHSCORES") && !x.stores && !x.counts:
		x.withScores = true
		return args, nil
	case engine.Is(option, "LIMIT") && x.counts && len(args) > 0:
		limit, ok := resp.ParseInt(args[0])
		if x.limit = cmp.Or(limit, math.MaxInt64); !ok || limit < 0 {
			return nil, engine.ErrNegativeLimit
		}
		return args[1:], nil
	}
	return nil, engine.ErrSyntax
}

func (x *combination) combine() {
	if x.op != set.Difference { // The order of a sum shows in its last digits, and this is Redis's.
		slices.SortStableFunc(x.sources, func(a, b source) int { return cmp.Compare(a.length(), b.length()) })
	}
	goOn := func() bool { return x.size <= value.MaxBuilt && x.found < x.limit }
	if x.op == set.Union {
		places := make(map[string]int)
		for _, s := range x.sources {
			s.each(goOn, func(member []byte, score float64) {
				score = orZero(x.weigh(s, score))
				if at, found := places[string(member)]; found {
					x.members[at].score = x.join(x.members[at].score, score)
				} else {
					x.add(member, score)
					places[x.members[len(x.members)-1].member] = len(x.members) - 1
				}
			})
		}
		return
	}
	x.sources[0].each(goOn, func(member []byte, score float64) {
		score = orZero(x.weigh(x.sources[0], score))
		for _, s := range x.sources[1:] {
			other, found := s.score(member)
			if found == (x.op == set.Difference) {
				return
			} else if found {
				score = x.join(score, x.weigh(s, other))
			}
		}
		x.add(member, score)
	})
}

func (x *combination) add(member []byte, score float64) {
	const overhead = 96
	if x.found++; !x.counts {
		x.members, x.size = append(x.members, scored{string(member), score}), x.size+len(member)+overhead
	}
}

func (x *combination) weigh(s source, score float64) float64 {
	if x.aggregate == "COUNT" {
		return s.weight
	}
	return float64(s.weight * score) // The conversion keeps it from being fused with a sum.
}

func (x *combination) join(total, score float64) float64 {
	switch {
	case x.aggregate != "MIN" && x.aggregate != "MAX":
		return orZero(total + score)
	case x.aggregate == "MIN" && score < total, x.aggregate == "MAX" && score > total:
		return score
	}
	return total
}

func orZero(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}
