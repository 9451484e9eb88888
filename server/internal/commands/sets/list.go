package sets

import (
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/commands/internal/encoding"
	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/types/settype"
)

// fewMembers is how many members a command can list without allocating.
const fewMembers = 16

func listCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SMEMBERS",
		Syntax:  "key",
		Summary: "Returns all members of a set. Up to 512 integers come in ascending order, anything else in no particular order.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     smembers,
		Example: `
			> SADD guests 42 7
			(integer) 2
			> SMEMBERS guests
			1) "7"
			2) "42"`,
	}, {
		Name:   "SSCAN",
		Syntax: "key cursor [MATCH pattern] [COUNT count]",
		Summary: "Returns the next cursor and some members of a set. " +
			"A scan from cursor 0 until 0 returns every member that was there throughout.",
		Arity: -3,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   sscan,
		Example: `
			> SADD guests ada bob
			(integer) 2
			> SSCAN guests 0 MATCH a*
			1) "0"
			2) 1) "ada"`,
	}}
}

func smembers(c *engine.Call, args [][]byte) error {
	s, err := settype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	replySet(c, s)
	return nil
}

func sscan(c *engine.Call, args [][]byte) error {
	cursor, opts, err := scan.Begin(c, args, settype.Kind, "")
	if err != nil {
		return err
	}
	found := make([][]byte, 0, fewMembers)
	s, _ := settype.Get(c.Tx.Key(args[0]))
	if s.Len() <= encoding.MaxSmallSet || s.Len() <= encoding.MaxIntegerSet && encoding.AllIntegers(s) {
		cursor, opts.Count = 0, s.Len()
	}
	next := s.Scan(cursor, opts.Count, func(member []byte) {
		if opts.Matches(member) {
			found = append(found, member)
		}
	})
	if s.Len() <= encoding.MaxIntegerSet {
		sortIntegers(c, found)
	}
	scan.Reply(c, next, found)
	return nil
}

func replySet(c *engine.Call, s *set.Set) {
	c.Reply.Set(s.Len())
	replyMembers(c, s)
}

func replyMembers(c *engine.Call, s *set.Set) {
	if s.Len() > encoding.MaxIntegerSet || !encoding.AllIntegers(s) {
		s.Each(c.Reply.Bulk)
		return
	}
	members := slices.Grow(make([][]byte, 0, fewMembers), s.Len())
	s.Each(func(member []byte) { members = append(members, member) })
	sortIntegers(c, members)
	c.ReplyEach(members)
}

// sortIntegers puts members in ascending order if all are integers. They then
// lie in c.Buffer, because sorting bare numbers is several times quicker.
func sortIntegers(c *engine.Call, members [][]byte) {
	numbers := make([]int64, 0, fewMembers)
	for _, member := range members {
		n, ok := resp.ParseInt(member)
		if !ok {
			return
		}
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)
	c.Buffer = c.Buffer[:0]
	for i, n := range numbers {
		start := len(c.Buffer)
		c.Buffer = strconv.AppendInt(c.Buffer, n, 10)
		members[i] = c.Buffer[start:]
	}
}
