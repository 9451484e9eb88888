package command

import (
	"fmt"
	"math"
	"strings"

	"github.com/bitroll/bitroll/storage"
)

const (
	errExpireNX   replyError = "ERR NX and XX, GT or LT options at the same time are not compatible"
	errExpireGTLT replyError = "ERR GT and LT options at the same time are not compatible"
)

func expiryCommands() []command {
	return []command{{
		name:    "EXPIRE",
		syntax:  "key seconds [NX|XX|GT|LT]",
		summary: "Sets a key's time to live: with NX only if it has none, XX if it has one, GT if longer, LT if shorter.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     expire,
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
		run:     expireAt,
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
		run:     ttl,
		example: `
			> SET state idle EX 60
			OK
			> TTL state
			(integer) 60
			> TTL missing
			(integer) -2`,
	}}
}

func expire(c *call, args [][]byte) error {
	return c.setExpiry("expire", timeScale{unit: second, origin: c.tx.Now().UnixMilli()}, args)
}

func expireAt(c *call, args [][]byte) error {
	return c.setExpiry("expireat", timeScale{unit: second}, args)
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
	switch {
	case !allowed:
	case deadline <= c.tx.Now().UnixMilli():
		c.tx.Delete(key)
	default:
		c.tx.SetDeadline(key, deadline)
	}
	c.reply.Bit(allowed)
	return nil
}

func ttl(c *call, args [][]byte) error {
	switch deadline := c.tx.Deadline(args[0]); {
	case c.tx.Kind(args[0]) == storage.KindNone:
		c.reply.Int(-2)
	case deadline == 0:
		c.reply.Int(-1)
	default:
		c.reply.Int((deadline - c.tx.Now().UnixMilli() + second/2) / second)
	}
	return nil
}

// Units of time, in the milliseconds that deadlines count.
const (
	millisecond = 1
	second      = 1000
)

// A timeScale says how to read a client's number as a deadline.
type timeScale struct {
	unit   int64
	origin int64 // in Unix milliseconds: now for a time to live, 0 for a timestamp
}

// unixMilli converts amount, unless the result overflows.
func (s timeScale) unixMilli(amount int64) (deadline int64, ok bool) {
	if amount > (math.MaxInt64-s.origin)/s.unit || amount < math.MinInt64/s.unit {
		return 0, false
	}
	return s.origin + amount*s.unit, true
}

func invalidExpireTime(name string) error {
	return fmt.Errorf("invalid expire time in '%s' command", name)
}

// An expiryCondition holds the options of the EXPIRE family.
type expiryCondition struct{ nx, xx, gt, lt bool }

func parseExpiryCondition(args [][]byte) (when expiryCondition, err error) {
	for _, arg := range args {
		switch {
		case is(arg, "NX"):
			when.nx = true
		case is(arg, "XX"):
			when.xx = true
		case is(arg, "GT"):
			when.gt = true
		case is(arg, "LT"):
			when.lt = true
		default:
			return when, replyError(strings.TrimRight("ERR Unsupported option "+string(excerpt(arg, len(arg))), "\r\n"))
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
