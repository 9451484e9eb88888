package command

import "slices"

func setCommands() []command {
	return slices.Concat(setChangeCommands(), setMemberCommands(), setListCommands(), setRandomCommands(), setAlgebraCommands(), setStoreCommands())
}

func setChangeCommands() []command {
	return []command{{
		name:     "SADD",
		syntax:   "key member [member ...]",
		summary:  "Adds members to a set and returns how many were new.",
		arity:    -3,
		keys:     writesKey(1),
		flags:    write | fast,
		run:      sadd,
		prefetch: prefetchMembers,
		example: `
			> SADD guests ada bob
			(integer) 2
			> SADD guests bob eve
			(integer) 1`,
	}, {
		name:     "SREM",
		syntax:   "key member [member ...]",
		summary:  "Removes members from a set and returns how many were in it. The key goes with the last one.",
		arity:    -3,
		keys:     writesKey(1),
		flags:    write | fast,
		run:      srem,
		prefetch: prefetchMembers,
		example: `
			> SADD guests ada bob
			(integer) 2
			> SREM guests bob eve
			(integer) 1`,
	}, {
		name:    "SMOVE",
		syntax:  "source destination member",
		summary: "Moves a member from one set to another. Returns 1 if it was in the source.",
		arity:   4,
		keys:    slices.Concat(writesKey(1), writesKey(2)),
		flags:   write | fast,
		run:     smove,
		example: `
			> SADD invited ada bob
			(integer) 2
			> SMOVE invited arrived ada
			(integer) 1
			> SMEMBERS arrived
			1) "ada"`,
	}}
}

func setMemberCommands() []command {
	return []command{{
		name:    "SCARD",
		syntax:  "key",
		summary: "Returns the number of members in a set.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     scard,
		example: `
			> SADD guests ada bob
			(integer) 2
			> SCARD guests
			(integer) 2`,
	}, {
		name:     "SISMEMBER",
		syntax:   "key member",
		summary:  "Returns 1 if a member is in a set, and otherwise 0.",
		arity:    3,
		keys:     readsKey(1),
		flags:    readOnly | fast | instant,
		run:      sismember,
		prefetch: prefetchMembers,
		example: `
			> SADD guests ada
			(integer) 1
			> SISMEMBER guests ada
			(integer) 1`,
	}, {
		name:    "SMISMEMBER",
		syntax:  "key member [member ...]",
		summary: "Returns for each member 1 if it is in a set, and otherwise 0.",
		arity:   -3,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     smismember,
		example: `
			> SADD guests ada
			(integer) 1
			> SMISMEMBER guests ada eve
			1) (integer) 1
			2) (integer) 0`,
	}}
}

func sadd(c *call, args [][]byte) error {
	added, err := c.tx.AddMembers(args[0], args[1:])
	c.reply.Int(int64(added))
	return err
}

func srem(c *call, args [][]byte) error {
	removed, err := c.tx.RemoveMembers(args[0], args[1:])
	c.reply.Int(int64(removed))
	return err
}

func smove(c *call, args [][]byte) error {
	source, dest, member := args[0], args[1], args[2:]
	from, err := c.tx.Set(source)
	if from == nil { // Redis then does not look at the destination's type.
		c.reply.Int(0)
		return err
	}
	to, err := c.tx.Set(dest)
	if err != nil {
		return err
	}
	found := from.Has(member[0])
	c.reply.Bit(found)
	if !found || from == to {
		return nil
	}
	if _, err := c.tx.AddMembers(dest, member); err != nil {
		return err
	}
	_, err = c.tx.RemoveMembers(source, member)
	return err
}

func scard(c *call, args [][]byte) error {
	s, err := c.tx.Set(args[0])
	c.reply.Int(int64(s.Len()))
	return err
}

func sismember(c *call, args [][]byte) error {
	s, err := c.tx.Set(args[0])
	c.reply.Bit(s.Has(args[1]))
	return err
}

func smismember(c *call, args [][]byte) error {
	s, err := c.tx.Set(args[0])
	if err != nil {
		return err
	}
	c.reply.Array(len(args) - 1)
	for _, member := range args[1:] {
		c.reply.Bit(s.Has(member))
	}
	return nil
}

func prefetchMembers(c *call, key []byte, members [][]byte) {
	s, _ := c.tx.Set(key) // The commands themselves report a wrong type.
	s.Prefetch(members)
}
