package lists

import (
	"bytes"
	"cmp"
	"math"

	"github.com/bitroll/bitroll/internal/sequence"
	"github.com/bitroll/bitroll/server/internal/commands/internal/pop"
	"github.com/bitroll/bitroll/server/internal/commands/internal/span"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/types/listtype"
)

func readCommands() []engine.Command {
	return []engine.Command{{
		Name:    "LLEN",
		Syntax:  "key",
		Summary: "Returns the length of a list.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     llen,
		Example: exampleQueue + `
			> LLEN queue
			(integer) 3`,
	}, {
		Name:    "LINDEX",
		Syntax:  "key index",
		Summary: "Returns the element at an index, or nil. A negative one counts from the end.",
		Arity:   3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     lindex,
		Example: exampleQueue + `
			> LINDEX queue -1
			"c"`,
	}, {
		Name:    "LRANGE",
		Syntax:  "key start stop",
		Summary: "Returns the elements from one index to another.",
		Arity:   4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     lrange,
		Example: exampleQueue + `
			> LRANGE queue 1 -1
			1) "b"
			2) "c"`,
	}, {
		Name:    "LPOS",
		Syntax:  "key element [RANK rank] [COUNT count] [MAXLEN length]",
		Summary: "Returns the index of an element, or with COUNT a list of up to that many. RANK says which match comes first, from the end if it is negative. MAXLEN bounds the search.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     lpos,
		Example: exampleQueue + `
			> LPOS queue c
			(integer) 2`,
	}}
}

func llen(c *engine.Call, args [][]byte) error {
	list, err := listtype.Get(c.Tx.Key(args[0]))
	c.Reply.Int(int64(list.Len()))
	return err
}

func lindex(c *engine.Call, args [][]byte) error {
	list, err := listtype.Get(c.Tx.Key(args[0]))
	if list == nil { // Redis then does not look at the index.
		c.Reply.Null()
		return err
	}
	index, within, err := parseIndex(args[1], list.Len())
	if within {
		c.Reply.Bulk(list.At(index))
	} else {
		c.Reply.Null()
	}
	return err
}

func lrange(c *engine.Call, args [][]byte) error {
	indexes, err := span.Parse(args[1], args[2])
	if err != nil {
		return err
	}
	list, err := listtype.Get(c.Tx.Key(args[0]))
	from, to := indexes.Ranks(list.Len())
	replyRange(c, list, from, to, false)
	return err
}

func replyRange(c *engine.Call, list *sequence.Sequence, from, to int, backwards bool) {
	c.Reply.Array(to - from)
	for _, element := range list.Range(from, to, backwards) {
		c.Reply.Bulk(element)
	}
}

const (
	errZeroRank       engine.Error = "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list"
	errNegativeCount  engine.Error = "ERR COUNT can't be negative"
	errNegativeLength engine.Error = "ERR MAXLEN can't be negative"
)

type search struct {
	rank          int64
	count, length int64 // 0 for no bound
	listed        bool
}

func parseSearch(args [][]byte) (s search, err error) {
	natural := func(refusal error) int64 {
		n, ok := resp.ParseInt(args[1])
		if !ok || n < 0 {
			err = refusal
		}
		return n
	}
	for s = (search{rank: 1, count: 1}); len(args) > 0 && err == nil; args = args[2:] {
		switch {
		case len(args) < 2:
			return s, engine.ErrSyntax
		case engine.Is(args[0], "RANK"):
			if s.rank, err = engine.ParseSymmetric(args[1]); err == nil && s.rank == 0 {
				err = errZeroRank
			}
		case engine.Is(args[0], "COUNT"):
			s.count, s.listed = natural(errNegativeCount), true
		case engine.Is(args[0], "MAXLEN"):
			s.length = natural(errNegativeLength)
		default:
			err = engine.ErrSyntax
		}
	}
	return s, err
}

func lpos(c *engine.Call, args [][]byte) error {
	s, err := parseSearch(args[2:])
	if err != nil {
		return err
	}
	list, err := listtype.Get(c.Tx.Key(args[0]))
	from, to := pop.Ranks(list.Len(), int(min(cmp.Or(s.length, math.MaxInt), math.MaxInt)), s.rank < 0)
	found, skip := make([]int, 0, 1), max(s.rank, -s.rank)-1
	for index, element := range list.Range(from, to, s.rank < 0) {
		if !bytes.Equal(element, args[1]) {
			continue
		}
		if skip--; skip >= 0 {
			continue
		}
		if found = append(found, index); int64(len(found)) == s.count {
			break
		}
	}
	if s.listed {
		c.Reply.Array(len(found))
	} else if len(found) == 0 {
		c.Reply.Null()
	}
	for _, index := range found {
		c.Reply.Int(int64(index))
	}
	return err
}
