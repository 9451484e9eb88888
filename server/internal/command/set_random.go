package command

import (
	"math"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errPopCount    replyError = "ERR value is out of range, must be positive"
	errRandomCount replyError = "ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807"
	errRepeats     replyError = "ERR SRANDMEMBER with this negative count would reply with more than 512 MB; ask for fewer members"

	maxRepeatedBytes = 512 << 20
	bulkOverhead     = 8 // about what the protocol adds to a member
)

func setRandomCommands() []command {
	return []command{{
		name:    "SPOP",
		syntax:  "key [count]",
		summary: "Removes and returns a random member of a set, or up to count of them.",
		arity:   -2,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     spop,
		example: `
			> SADD raffle ada
			(integer) 1
			> SPOP raffle
			"ada"
			> SPOP raffle
			(nil)`,
	}, {
		name:   "SRANDMEMBER",
		syntax: "key [count]",
		summary: "Returns a random member of a set, or up to count different ones. " +
			"A negative count returns exactly that many, with repeats, in a reply of up to 512 MB.",
		arity: -2,
		keys:  readsKey(1),
		flags: readOnly,
		run:   srandmember,
		example: `
			> SADD raffle ada
			(integer) 1
			> SRANDMEMBER raffle -2
			1) "ada"
			2) "ada"`,
	}}
}

func spop(c *call, args [][]byte) error {
	switch len(args) {
	case 1:
		return popOne(c, args[0])
	case 2:
		count, ok := resp.ParseInt(args[1])
		if !ok || count < 0 {
			return errPopCount
		}
		return popMany(c, args[0], count)
	}
	return errSyntax
}

func popOne(c *call, key []byte) error {
	s, err := c.tx.Set(key)
	if s == nil {
		c.reply.Null()
		return err
	}
	member := s.Random()
	c.reply.Bulk(member)
	_, err = c.tx.RemoveMembers(key, [][]byte{member})
	return err
}

func popMany(c *call, key []byte, count int64) error {
	s, err := c.tx.Set(key)
	if err != nil {
		return err
	}
	if count >= int64(s.Len()) {
		c.replySet(s)
		c.tx.Delete(key)
		return nil
	}
	members := s.Sample(make([][]byte, 0, fewMembers), int(count))
	c.reply.Set(len(members))
	c.replyEach(members)
	_, err = c.tx.RemoveMembers(key, members)
	return err
}

func srandmember(c *call, args [][]byte) error {
	switch len(args) {
	case 1:
		return pickOne(c, args[0])
	case 2:
		count, err := parseInt(args[1])
		if err != nil {
			return err
		}
		if count == math.MinInt64 {
			return errRandomCount
		}
		return pickMany(c, args[0], count)
	}
	return errSyntax
}

func pickOne(c *call, key []byte) error {
	s, err := c.tx.Set(key)
	if s == nil {
		c.reply.Null()
		return err
	}
	c.reply.Bulk(s.Random())
	return nil
}

func pickMany(c *call, key []byte, count int64) error {
	s, err := c.tx.Set(key)
	switch {
	case err != nil:
		return err
	case s == nil || count >= int64(s.Len()):
		c.reply.Array(s.Len())
		c.replyMembers(s)
	case count < 0:
		return pickWithRepeats(c, s, -count)
	default:
		c.reply.Array(int(count))
		c.replyEach(s.Sample(make([][]byte, 0, fewMembers), int(count)))
	}
	return nil
}

func pickWithRepeats(c *call, s *set.Set, count int64) error {
	if count > 1 && count > int64(maxRepeatedBytes/(s.MeanLength()+bulkOverhead)) {
		return errRepeats
	}
	c.reply.Array(int(count))
	for range count {
		c.reply.Bulk(s.Random())
	}
	return nil
}
