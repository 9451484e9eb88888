// Package sets owns the commands on sets. Its handlers touch only their
// declared keys and the reply.
package sets

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/settype"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(changeCommands(), memberCommands(), listCommands(), randomCommands(), algebraCommands(), storeCommands())
}

func changeCommands() []engine.Command {
	return []engine.Command{{
		Name:     "SADD",
		Syntax:   "key member [member ...]",
		Summary:  "Adds members to a set and returns how many were new.",
		Arity:    -3,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast,
		Run:      sadd,
		Prefetch: prefetchMembers,
		Example: `
			> SADD guests ada bob
			(integer) 2
			> SADD guests bob eve
			(integer) 1`,
	}, {
		Name:     "SREM",
		Syntax:   "key member [member ...]",
		Summary:  "Removes members from a set and returns how many were in it. The key goes with the last one.",
		Arity:    -3,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast,
		Run:      srem,
		Prefetch: prefetchMembers,
		Example: `
			> SADD guests ada bob
			(integer) 2
			> SREM guests bob eve
			(integer) 1`,
	}, {
		Name:    "SMOVE",
		Syntax:  "source destination member",
		Summary: "Moves a member from one set to another. Returns 1 if it was in the source.",
		Arity:   4,
		Keys:    slices.Concat(engine.WritesKey(1), engine.WritesKey(2)),
		Flags:   engine.Write | engine.Fast,
		Run:     smove,
		Example: `
			> SADD invited ada bob
			(integer) 2
			> SMOVE invited arrived ada
			(integer) 1
			> SMEMBERS arrived
			1) "ada"`,
	}}
}

func memberCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SCARD",
		Syntax:  "key",
		Summary: "Returns the number of members in a set.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     scard,
		Example: `
			> SADD guests ada bob
			(integer) 2
			> SCARD guests
			(integer) 2`,
	}, {
		Name:     "SISMEMBER",
		Syntax:   "key member",
		Summary:  "Returns 1 if a member is in a set, and otherwise 0.",
		Arity:    3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      sismember,
		Prefetch: prefetchMembers,
		Example: `
			> SADD guests ada
			(integer) 1
			> SISMEMBER guests ada
			(integer) 1`,
	}, {
		Name:    "SMISMEMBER",
		Syntax:  "key member [member ...]",
		Summary: "Returns for each member 1 if it is in a set, and otherwise 0.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     smismember,
		Example: `
			> SADD guests ada
			(integer) 1
			> SMISMEMBER guests ada eve
			1) (integer) 1
			2) (integer) 0`,
	}}
}

func sadd(c *engine.Call, args [][]byte) error {
	added, err := settype.Add(c.Tx.Key(args[0]), args[1:])
	c.Reply.Int(int64(added))
	return err
}

func srem(c *engine.Call, args [][]byte) error {
	removed, err := settype.Remove(c.Tx.Key(args[0]), args[1:])
	c.Reply.Int(int64(removed))
	return err
}

func smove(c *engine.Call, args [][]byte) error {
	source, dest, member := args[0], args[1], args[2:]
	from, err := settype.Get(c.Tx.Key(source))
	if from == nil { // Redis then does not look at the destination's type.
		c.Reply.Int(0)
		return err
	}
	to, err := settype.Get(c.Tx.Key(dest))
	if err != nil {
		return err
	}
	found := from.Has(member[0])
	c.Reply.Bit(found)
	if !found || from == to {
		return nil
	}
	if _, err := settype.Add(c.Tx.Key(dest), member); err != nil {
		return err
	}
	_, err = settype.Remove(c.Tx.Key(source), member)
	return err
}

func scard(c *engine.Call, args [][]byte) error {
	s, err := settype.Get(c.Tx.Key(args[0]))
	c.Reply.Int(int64(s.Len()))
	return err
}

func sismember(c *engine.Call, args [][]byte) error {
	s, err := settype.Get(c.Tx.Key(args[0]))
	c.Reply.Bit(s.Has(args[1]))
	return err
}

func smismember(c *engine.Call, args [][]byte) error {
	s, err := settype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	c.Reply.Array(len(args) - 1)
	for _, member := range args[1:] {
		c.Reply.Bit(s.Has(member))
	}
	return nil
}

func prefetchMembers(c *engine.Call, key []byte, members [][]byte) {
	s, _ := settype.Get(c.Tx.Key(key)) // The commands themselves report a wrong type.
	s.Prefetch(members)
}
