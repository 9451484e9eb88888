package command

import (
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/resp"
	hashset "github.com/bitroll/bitroll/storage/set"
)

// Redis scans a set up to these sizes in one call, and lists one of integers in
// ascending order. It promises neither, but applications rely on both.
const (
	maxSmallSet   = 128
	maxIntegerSet = 512
)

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
	found := make([][]byte, 0, 2*defaultScanCount)
	keep := func(member []byte) {
		if opts.matches(member) {
			found = append(found, member)
		}
	}
	switch {
	case c.eachInteger(s, keep):
		cursor = 0
	case s.Len() <= maxSmallSet:
		s.Each(keep)
		cursor = 0
	default:
		cursor = s.Scan(cursor, opts.count, keep)
	}
	c.replyCursor(cursor)
	c.reply.Array(len(found))
	c.replyEach(found)
	return nil
}

func (c *call) replySet(s *hashset.Set) {
	c.reply.Set(s.Len())
	c.replyMembers(s)
}

func (c *call) replyMembers(s *hashset.Set) {
	if !c.eachInteger(s, c.reply.Bulk) {
		s.Each(c.reply.Bulk)
	}
}

func (c *call) replyEach(members [][]byte) {
	for _, member := range members {
		c.reply.Bulk(member)
	}
}

// eachInteger visits a small set of integers in ascending order, and reports
// whether s is one. The members stay valid until c.buffer is next used.
func (c *call) eachInteger(s *hashset.Set, visit func(member []byte)) bool {
	if s.Len() == 0 || s.Len() > maxIntegerSet {
		return false
	}
	if _, ok := resp.ParseInt(s.Random()); !ok { // This spares most other sets the pass.
		return false
	}
	numbers := make([]int64, 0, maxIntegerSet)
	s.Each(func(member []byte) {
		if n, ok := resp.ParseInt(member); ok {
			numbers = append(numbers, n)
		}
	})
	if len(numbers) < s.Len() {
		return false
	}
	slices.Sort(numbers)
	c.buffer = c.buffer[:0]
	for _, n := range numbers {
		start := len(c.buffer)
		c.buffer = strconv.AppendInt(c.buffer, n, 10)
		visit(c.buffer[start:])
	}
	return true
}
