package sets

import (
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/commands/internal/pop"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/settype"
)

const (
	errRepeats engine.Error = "ERR SRANDMEMBER with this negative count would reply with more than 512 MB; ask for fewer members"

	maxRepeatedBytes = 512 << 20
	bulkOverhead     = 8 // about what the protocol adds to a member
)

func randomCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SPOP",
		Syntax:  "key [count]",
		Summary: "Removes and returns a random member of a set, or up to count of them.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     spop,
		Example: `
			> SADD raffle ada
			(integer) 1
			> SPOP raffle
			"ada"
			> SPOP raffle
			(nil)`,
	}, {
		Name:   "SRANDMEMBER",
		Syntax: "key [count]",
		Summary: "Returns a random member of a set, or up to count different ones. " +
			"A negative count returns exactly that many, with repeats, in a reply of up to 512 MB.",
		Arity: -2,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   srandmember,
		Example: `
			> SADD raffle ada
			(integer) 1
			> SRANDMEMBER raffle -2
			1) "ada"
			2) "ada"`,
	}}
}

func spop(c *engine.Call, args [][]byte) error {
	switch len(args) {
	case 1:
		return popOne(c, args[0])
	case 2:
		count, err := pop.ParseCount(args[1])
		if err != nil {
			return err
		}
		return popMany(c, args[0], int64(count))
	}
	return engine.ErrSyntax
}

func popOne(c *engine.Call, key []byte) error {
	s, err := settype.Get(c.Tx.Key(key))
	if s == nil {
		c.Reply.Null()
		return err
	}
	member := s.Random()
	c.Reply.Bulk(member)
	_, err = settype.Remove(c.Tx.Key(key), [][]byte{member})
	return err
}

func popMany(c *engine.Call, key []byte, count int64) error {
	s, err := settype.Get(c.Tx.Key(key))
	if err != nil {
		return err
	}
	if count >= int64(s.Len()) {
		replySet(c, s)
		c.Tx.Key(key).Delete()
		return nil
	}
	members := s.Sample(make([][]byte, 0, fewMembers), int(count))
	c.Reply.Set(len(members))
	c.ReplyEach(members)
	_, err = settype.Remove(c.Tx.Key(key), members)
	return err
}

func srandmember(c *engine.Call, args [][]byte) error {
	switch len(args) {
	case 1:
		return pickOne(c, args[0])
	case 2:
		count, err := engine.ParseSymmetric(args[1])
		if err != nil {
			return err
		}
		return pickMany(c, args[0], count)
	}
	return engine.ErrSyntax
}

func pickOne(c *engine.Call, key []byte) error {
	s, err := settype.Get(c.Tx.Key(key))
	if s == nil {
		c.Reply.Null()
		return err
	}
	c.Reply.Bulk(s.Random())
	return nil
}

func pickMany(c *engine.Call, key []byte, count int64) error {
	s, err := settype.Get(c.Tx.Key(key))
	switch {
	case err != nil:
		return err
	case s == nil || count >= int64(s.Len()):
		c.Reply.Array(s.Len())
		replyMembers(c, s)
	case count < 0:
		return pickWithRepeats(c, s, -count)
	default:
		c.Reply.Array(int(count))
		c.ReplyEach(s.Sample(make([][]byte, 0, fewMembers), int(count)))
	}
	return nil
}

func pickWithRepeats(c *engine.Call, s *set.Set, count int64) error {
	if count > 1 && count > int64(maxRepeatedBytes/(s.MeanLength()+bulkOverhead)) {
		return errRepeats
	}
	c.Reply.Array(int(count))
	for range count {
		c.Reply.Bulk(s.Random())
	}
	return nil
}
