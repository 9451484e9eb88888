package command

import (
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// Redis scans a set up to these sizes in one call, and lists one of integers in
// ascending order. It promises neither, but applications rely on both.
const (
	maxSmallSet   = 128
	maxIntegerSet = 512
)

// fewMembers is how many members a command can list without allocating.
const fewMembers = 16

func setListCommands() []command {
	return []command{{
		name:    "SMEMBERS",
		syntax:  "key",
		summary: "Returns all members of a set. Up to 512 integers come in ascending order, anything else in no particular order.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     smembers,
		example: `
			> SADD guests 42 7
			(integer) 2
			> SMEMBERS guests
			1) "7"
			2) "42"`,
	}, {
		name:   "SSCAN",
		syntax: "key cursor [MATCH pattern] [COUNT count]",
		summary: "Returns the next cursor and some members of a set. " +
			"A scan from cursor 0 until 0 returns every member that was there throughout.",
		arity: -3,
		keys:  readsKey(1),
		flags: readOnly,
		run:   sscan,
		example: `
			> SADD guests ada bob
			(integer) 2
			> SSCAN guests 0 MATCH a*
			1) "0"
			2) 1) "ada"`,
	}}
}

func smembers(c *call, args [][]byte) error {
	s, err := c.tx.Set(args[0])
	if err != nil {
		return err
	}
	c.replySet(s)
	return nil
}

func sscan(c *call, args [][]byte) error {
	cursor, err := parseCursor(args[1])
	if err != nil {
		return err
	}
	s, err := c.tx.Set(args[0])
	if s == nil { // Redis then does not look at the options.
		c.replyCursor(0)
		c.reply.Array(0)
		return err
	}
	opts, err := parseScanOptions(args[2:], false)
	if err != nil {
		return err
	}
	found := make([][]byte, 0, fewMembers)
	if s.Len() <= maxSmallSet || s.Len() <= maxIntegerSet && allIntegers(s) {
		cursor, opts.count = 0, s.Len()
	}
	cursor = s.Scan(cursor, opts.count, func(member []byte) {
		if opts.matches(member) {
			found = append(found, member)
		}
	})
	if s.Len() <= maxIntegerSet {
		c.sortIntegers(found)
	}
	c.replyCursor(cursor)
	c.reply.Array(len(found))
	c.replyEach(found)
	return nil
}

func (c *call) replySet(s *set.Set) {
	c.reply.Set(s.Len())
	c.replyMembers(s)
}

func (c *call) replyMembers(s *set.Set) {
	if s.Len() > maxIntegerSet || !allIntegers(s) {
		s.Each(c.reply.Bulk)
		return
	}
	members := slices.Grow(make([][]byte, 0, fewMembers), s.Len())
	s.Each(func(member []byte) { members = append(members, member) })
	c.sortIntegers(members)
	c.replyEach(members)
}

func allIntegers(s *set.Set) bool {
	all := true
	for cursor, more := uint64(0), true; more && all; more = cursor != 0 {
		cursor = s.Scan(cursor, fewMembers, func(member []byte) {
			if all {
				_, all = resp.ParseInt(member)
			}
		})
	}
	return all
}

// sortIntegers puts members in ascending order if all are integers. They then
// lie in c.buffer, because sorting bare numbers is several times quicker.
func (c *call) sortIntegers(members [][]byte) {
	numbers := make([]int64, 0, fewMembers)
	for _, member := range members {
		n, ok := resp.ParseInt(member)
		if !ok {
			return
		}
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)
	c.buffer = c.buffer[:0]
	for i, n := range numbers {
		start := len(c.buffer)
		c.buffer = strconv.AppendInt(c.buffer, n, 10)
		members[i] = c.buffer[start:]
	}
}
