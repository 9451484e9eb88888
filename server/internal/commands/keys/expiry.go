package keys

import (
	"strings"

	"github.com/bitroll/bitroll/server/internal/commands/internal/ttl"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func expiryCommands() []engine.Command {
	return []engine.Command{{
		Name:    "EXPIRE",
		Syntax:  "key seconds [NX|XX|GT|LT]",
		Summary: "Sets a key's time to live: with NX only if it has none, XX if it has one, GT if longer, LT if shorter.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast | engine.Instant,
		Run:     expireAfter("expire", ttl.Second),
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> EXPIRE online 3600
			(integer) 1
			> EXPIRE online 60 GT
			(integer) 0`,
	}, {
		Name:    "EXPIREAT",
		Syntax:  "key unix-seconds [NX|XX|GT|LT]",
		Summary: "Sets when a key expires, with EXPIRE's options. A time in the past deletes it.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     expireOn("expireat", ttl.Second),
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> EXPIREAT online 1000000000
			(integer) 1
			> EXISTS online
			(integer) 0`,
	}, {
		Name:    "TTL",
		Syntax:  "key",
		Summary: "Returns the seconds that a key has left: -1 if it never expires, -2 if it is missing.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Peeks,
		Run:     timeLeft(ttl.Second),
		Example: `
			> SET state idle EX 60
			OK
			> TTL state
			(integer) 60
			> TTL missing
			(integer) -2`,
	}, {
		Name:    "PEXPIRE",
		Syntax:  "key milliseconds [NX|XX|GT|LT]",
		Summary: "Is EXPIRE in milliseconds.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     expireAfter("pexpire", ttl.Millisecond),
		Example: `
			> SET state idle
			OK
			> PEXPIRE state 60000
			(integer) 1
			> TTL state
			(integer) 60`,
	}, {
		Name:    "PEXPIREAT",
		Syntax:  "key unix-milliseconds [NX|XX|GT|LT]",
		Summary: "Is EXPIREAT in milliseconds.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     expireOn("pexpireat", ttl.Millisecond),
		Example: `
			> SET state idle
			OK
			> PEXPIREAT state 4102444800000
			(integer) 1`,
	}, {
		Name:    "PTTL",
		Syntax:  "key",
		Summary: "Is TTL in milliseconds.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Peeks,
		Run:     timeLeft(ttl.Millisecond),
		Example: `
			> SET state idle
			OK
			> PTTL state
			(integer) -1`,
	}, {
		Name:    "EXPIRETIME",
		Syntax:  "key",
		Summary: "Returns when a key expires, in Unix seconds: -1 if it never does, -2 if it is missing.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Peeks,
		Run:     expiryTime(ttl.Second),
		Example: `
			> SET state idle EXAT 4102444800
			OK
			> EXPIRETIME state
			(integer) 4102444800`,
	}, {
		Name:    "PEXPIRETIME",
		Syntax:  "key",
		Summary: "Is EXPIRETIME in milliseconds.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Peeks,
		Run:     expiryTime(ttl.Millisecond),
		Example: `
			> SET state idle EXAT 4102444800
			OK
			> PEXPIRETIME state
			(integer) 4102444800000`,
	}, {
		Name:    "PERSIST",
		Syntax:  "key",
		Summary: "Stops a key from expiring, and returns whether it would have.",
		Arity:   2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     persist,
		Example: `
			> SET state idle EX 60
			OK
			> PERSIST state
			(integer) 1
			> TTL state
			(integer) -1`,
	}}
}

func expireAfter(name string, unit int64) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		return setExpiry(c, name, ttl.Scale{Unit: unit, Origin: c.Tx.Now().UnixMilli()}, args)
	}
}

func expireOn(name string, unit int64) engine.Handler {
	return func(c *engine.Call, args [][]byte) error { return setExpiry(c, name, ttl.Scale{Unit: unit}, args) }
}

func setExpiry(c *engine.Call, name string, scale ttl.Scale, args [][]byte) error {
	key := args[0]
	condition, err := parseExpiryCondition(args[2:])
	if err != nil {
		return err
	}
	amount, err := engine.ParseInt(args[1])
	if err != nil {
		return err
	}
	deadline, ok := scale.UnixMilli(amount)
	if !ok {
		return ttl.InvalidExpireTime(name)
	}
	allowed := c.Tx.Key(key).Exists() && condition.allows(c.Tx.Key(key).Deadline(), deadline)
	if allowed {
		ttl.ExpireAt(c, key, deadline)
	}
	c.Reply.Bit(allowed)
	return nil
}

func timeLeft(unit int64) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		replyDeadline(c, args[0], ttl.Scale{Unit: unit, Origin: c.Tx.Now().UnixMilli()})
		return nil
	}
}

func expiryTime(unit int64) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		replyDeadline(c, args[0], ttl.Scale{Unit: unit})
		return nil
	}
}

func replyDeadline(c *engine.Call, key []byte, scale ttl.Scale) {
	switch deadline := c.Tx.Key(key).Deadline(); {
	case !c.Tx.Key(key).Exists():
		c.Reply.Int(-2)
	case deadline == 0:
		c.Reply.Int(-1)
	default:
		c.Reply.Int(scale.Amount(deadline))
	}
}

func persist(c *engine.Call, args [][]byte) error {
	c.Reply.Bit(c.Tx.Key(args[0]).Deadline() != 0)
	c.Tx.Key(args[0]).SetDeadline(0)
	return nil
}

// An expiryCondition holds the options of the EXPIRE family.
type expiryCondition struct{ nx, xx, gt, lt bool }

func parseExpiryCondition(args [][]byte) (when expiryCondition, err error) {
	for _, arg := range args {
		switch {
		case engine.Is(arg, "NX"):
			when.nx = true
		case engine.Is(arg, "XX"):
			when.xx = true
		case engine.Is(arg, "GT"):
			when.gt = true
		case engine.Is(arg, "LT"):
			when.lt = true
		default:
			return when, engine.Error(strings.TrimRight("ERR Unsupported option "+string(engine.Excerpt(arg, len(arg))), "\r\n"))
		}
	}
	switch {
	case when.nx && (when.xx || when.gt || when.lt):
		return when, errExpireNX
	case when.gt && when.lt:
		return when, errExpireGTLT
	}
	return when, nil
}

// allows reports whether the deadline may change. No deadline, 0, is later than any other.
func (when expiryCondition) allows(current, proposed int64) bool {
	if current == 0 {
		return !when.xx && !when.gt
	}
	return !when.nx && (!when.gt || proposed > current) && (!when.lt || proposed < current)
}

const (
	errExpireNX   engine.Error = "ERR NX and XX, GT or LT options at the same time are not compatible"
	errExpireGTLT engine.Error = "ERR GT and LT options at the same time are not compatible"
)
