package command

import "github.com/bitroll/bitroll/storage"

func expiryCommands() []command {
	return []command{{
		name:    "EXPIRE",
		syntax:  "key seconds [NX|XX|GT|LT]",
		summary: "Sets a key's time to live: with NX only if it has none, XX if it has one, GT if longer, LT if shorter.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast | instant,
		run:     expireAfter("expire", second),
		example: `
			> SETBIT online 7 1
			(integer) 0
			> EXPIRE online 3600
			(integer) 1
			> EXPIRE online 60 GT
			(integer) 0`,
	}, {
		name:    "EXPIREAT",
		syntax:  "key unix-seconds [NX|XX|GT|LT]",
		summary: "Sets when a key expires, with EXPIRE's options. A time in the past deletes it.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     expireOn("expireat", second),
		example: `
			> SETBIT online 7 1
			(integer) 0
			> EXPIREAT online 1000000000
			(integer) 1
			> EXISTS online
			(integer) 0`,
	}, {
		name:    "TTL",
		syntax:  "key",
		summary: "Returns the seconds that a key has left: -1 if it never expires, -2 if it is missing.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     timeLeft(second),
		example: `
			> SET state idle EX 60
			OK
			> TTL state
			(integer) 60
			> TTL missing
			(integer) -2`,
	}, {
		name:    "PEXPIRE",
		syntax:  "key milliseconds [NX|XX|GT|LT]",
		summary: "Is EXPIRE in milliseconds.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     expireAfter("pexpire", millisecond),
		example: `
			> SET state idle
			OK
			> PEXPIRE state 60000
			(integer) 1
			> TTL state
			(integer) 60`,
	}, {
		name:    "PEXPIREAT",
		syntax:  "key unix-milliseconds [NX|XX|GT|LT]",
		summary: "Is EXPIREAT in milliseconds.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     expireOn("pexpireat", millisecond),
		example: `
			> SET state idle
			OK
			> PEXPIREAT state 4102444800000
			(integer) 1`,
	}, {
		name:    "PTTL",
		syntax:  "key",
		summary: "Is TTL in milliseconds.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     timeLeft(millisecond),
		example: `
			> SET state idle
			OK
			> PTTL state
			(integer) -1`,
	}, {
		name:    "EXPIRETIME",
		syntax:  "key",
		summary: "Returns when a key expires, in Unix seconds: -1 if it never does, -2 if it is missing.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     expiryTime(second),
		example: `
			> SET state idle EXAT 4102444800
			OK
			> EXPIRETIME state
			(integer) 4102444800`,
	}, {
		name:    "PEXPIRETIME",
		syntax:  "key",
		summary: "Is EXPIRETIME in milliseconds.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     expiryTime(millisecond),
		example: `
			> SET state idle EXAT 4102444800
			OK
			> PEXPIRETIME state
			(integer) 4102444800000`,
	}, {
		name:    "PERSIST",
		syntax:  "key",
		summary: "Stops a key from expiring, and returns whether it would have.",
		arity:   2,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     persist,
		example: `
			> SET state idle EX 60
			OK
			> PERSIST state
			(integer) 1
			> TTL state
			(integer) -1`,
	}}
}

func expireAfter(name string, unit int64) handler {
	return func(c *call, args [][]byte) error {
		return c.setExpiry(name, timeScale{unit: unit, origin: c.tx.Now().UnixMilli()}, args)
	}
}

func expireOn(name string, unit int64) handler {
	return func(c *call, args [][]byte) error { return c.setExpiry(name, timeScale{unit: unit}, args) }
}

func (c *call) setExpiry(name string, scale timeScale, args [][]byte) error {
	key := args[0]
	condition, err := parseExpiryCondition(args[2:])
	if err != nil {
		return err
	}
	amount, err := parseInt(args[1])
	if err != nil {
		return err
	}
	deadline, ok := scale.unixMilli(amount)
	if !ok {
		return invalidExpireTime(name)
	}
	allowed := c.tx.Kind(key) != storage.KindNone && condition.allows(c.tx.Deadline(key), deadline)
	if allowed {
		c.expireAt(key, deadline)
	}
	c.reply.Bit(allowed)
	return nil
}

// expireAt sets a key's deadline, or deletes the key if that has come.
func (c *call) expireAt(key []byte, deadline int64) {
	if deadline <= c.tx.Now().UnixMilli() {
		c.tx.Delete(key)
	} else {
		c.tx.SetDeadline(key, deadline)
	}
}

func timeLeft(unit int64) handler {
	return func(c *call, args [][]byte) error {
		c.replyDeadline(args[0], timeScale{unit: unit, origin: c.tx.Now().UnixMilli()})
		return nil
	}
}

func expiryTime(unit int64) handler {
	return func(c *call, args [][]byte) error {
		c.replyDeadline(args[0], timeScale{unit: unit})
		return nil
	}
}

func (c *call) replyDeadline(key []byte, scale timeScale) {
	switch deadline := c.tx.Deadline(key); {
	case c.tx.Kind(key) == storage.KindNone:
		c.reply.Int(-2)
	case deadline == 0:
		c.reply.Int(-1)
	default:
		c.reply.Int(scale.amount(deadline))
	}
}

func persist(c *call, args [][]byte) error {
	c.reply.Bit(c.tx.Deadline(args[0]) != 0)
	c.tx.SetDeadline(args[0], 0)
	return nil
}
