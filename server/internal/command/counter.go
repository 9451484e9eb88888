package command

import (
	"math"
	"math/big"
	"strconv"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/longdouble"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errIncrementOverflow replyError = "ERR increment or decrement would overflow"
	errDecrementOverflow replyError = "ERR decrement would overflow"
	errNotFloat          replyError = "ERR value is not a valid float"
	errNotFinite         replyError = "ERR increment would produce NaN or Infinity"
)

func counterCommands() []command {
	return []command{{
		name:    "INCR",
		syntax:  "key",
		summary: "Adds 1 to a 64-bit integer and returns the sum. A missing key counts as 0.",
		arity:   2,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     incr,
		example: `
			> INCR visits
			(integer) 1`,
	}, {
		name:    "DECR",
		syntax:  "key",
		summary: "Subtracts 1 from a 64-bit integer and returns the rest.",
		arity:   2,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     decr,
		example: `
			> DECR seats
			(integer) -1`,
	}, {
		name:    "INCRBY",
		syntax:  "key increment",
		summary: "Adds to a 64-bit integer and returns the sum.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     incrBy,
		example: `
			> INCRBY visits 10
			(integer) 10`,
	}, {
		name:    "DECRBY",
		syntax:  "key decrement",
		summary: "Subtracts from a 64-bit integer and returns the rest.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     decrBy,
		example: `
			> SET seats 40
			OK
			> DECRBY seats 3
			(integer) 37`,
	}, {
		name:    "INCRBYFLOAT",
		syntax:  "key increment",
		summary: "Adds to a number and returns the sum, with up to 17 decimals.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write | expands | fast,
		run:     incrByFloat,
		example: `
			> INCRBYFLOAT hours 0.1
			"0.1"
			> INCRBYFLOAT hours 2e-1
			"0.3"`,
	}}
}

func incr(c *call, args [][]byte) error { return c.addInteger(args[0], 1) }
func decr(c *call, args [][]byte) error { return c.addInteger(args[0], -1) }

func incrBy(c *call, args [][]byte) error {
	delta, err := parseInt(args[1])
	if err != nil {
		return err
	}
	return c.addInteger(args[0], delta)
}

func decrBy(c *call, args [][]byte) error {
	delta, err := parseInt(args[1])
	if err != nil {
		return err
	}
	if delta == math.MinInt64 {
		return errDecrementOverflow
	}
	return c.addInteger(args[0], -delta)
}

func (c *call) addInteger(key []byte, delta int64) error {
	old, err := c.integerAt(key)
	if err != nil {
		return err
	}
	sum, fits := addInt64(old, delta)
	if !fits {
		return errIncrementOverflow
	}
	c.buffer = strconv.AppendInt(c.buffer[:0], sum, 10)
	c.tx.Put(key, c.buffer, c.tx.Deadline(key))
	c.reply.Int(sum)
	return nil
}

func addInt64(a, b int64) (sum int64, fits bool) { return a + b, (a+b < a) == (b < 0) }

// integerAt returns a key's integer, which is 0 if the key is missing.
func (c *call) integerAt(key []byte) (int64, error) {
	value, exists, err := c.tx.Bitmap(key)
	if err != nil {
		return 0, err
	}
	n, ok := integerIn(value)
	if exists && !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// integerIn returns the integer that a value spells, or 0 and false.
func integerIn(value *bitmap.Bitmap) (int64, bool) {
	if text, ok := value.Short(); ok {
		return resp.ParseInt(text)
	}
	return 0, false
}

// readFloat sets z to a key's number, and leaves it alone if the key is missing.
func (c *call) readFloat(z *big.Float, key []byte) error {
	value, exists, err := c.tx.Bitmap(key)
	if exists && (value.Len() > longdouble.MaxLength || !longdouble.Parse(z, c.expand(value, 0, value.Len()))) {
		return errNotFloat
	}
	return err
}

func incrByFloat(c *call, args [][]byte) error {
	key := args[0]
	var sum, delta big.Float
	if err := c.readFloat(&sum, key); err != nil {
		return err
	}
	if !longdouble.Parse(&delta, args[1]) {
		return errNotFloat
	}
	if !longdouble.Add(&sum, &delta) {
		return errNotFinite
	}
	c.buffer = longdouble.Append(c.buffer[:0], &sum)
	c.tx.Put(key, c.buffer, c.tx.Deadline(key))
	c.reply.Bulk(c.buffer)
	return nil
}
