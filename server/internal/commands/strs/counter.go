package strs

import (
	"math"
	"math/big"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/commands/internal/encoding"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/longdouble"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const errDecrementOverflow engine.Error = "ERR decrement would overflow"

func counterCommands() []engine.Command {
	return []engine.Command{{
		Name:    "INCR",
		Syntax:  "key",
		Summary: "Adds 1 to a 64-bit integer and returns the sum. A missing key counts as 0.",
		Arity:   2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     incr,
		Example: `
			> INCR visits
			(integer) 1`,
	}, {
		Name:    "DECR",
		Syntax:  "key",
		Summary: "Subtracts 1 from a 64-bit integer and returns the rest.",
		Arity:   2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     decr,
		Example: `
			> DECR seats
			(integer) -1`,
	}, {
		Name:    "INCRBY",
		Syntax:  "key increment",
		Summary: "Adds to a 64-bit integer and returns the sum.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     incrBy,
		Example: `
			> INCRBY visits 10
			(integer) 10`,
	}, {
		Name:    "DECRBY",
		Syntax:  "key decrement",
		Summary: "Subtracts from a 64-bit integer and returns the rest.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     decrBy,
		Example: `
			> SET seats 40
			OK
			> DECRBY seats 3
			(integer) 37`,
	}, {
		Name:    "INCRBYFLOAT",
		Syntax:  "key increment",
		Summary: "Adds to a number and returns the sum, with up to 17 decimals.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Expands | engine.Fast,
		Run:     incrByFloat,
		Example: `
			> INCRBYFLOAT hours 0.1
			"0.1"
			> INCRBYFLOAT hours 2e-1
			"0.3"`,
	}}
}

func incr(c *engine.Call, args [][]byte) error { return addInteger(c, args[0], 1) }

func decr(c *engine.Call, args [][]byte) error { return addInteger(c, args[0], -1) }

func incrBy(c *engine.Call, args [][]byte) error {
	delta, err := engine.ParseInt(args[1])
	if err != nil {
		return err
	}
	return addInteger(c, args[0], delta)
}

func decrBy(c *engine.Call, args [][]byte) error {
	delta, err := engine.ParseInt(args[1])
	if err != nil {
		return err
	}
	if delta == math.MinInt64 {
		return errDecrementOverflow
	}
	return addInteger(c, args[0], -delta)
}

func addInteger(c *engine.Call, key []byte, delta int64) error {
	old, err := integerAt(c, key)
	if err != nil {
		return err
	}
	sum, fits := engine.AddInt(old, delta)
	if !fits {
		return engine.ErrOverflow
	}
	c.Buffer = strconv.AppendInt(c.Buffer[:0], sum, 10)
	stringtype.Put(c.Tx.Key(key), c.Buffer, c.Tx.Key(key).Deadline())
	c.Reply.Int(sum)
	return nil
}

// integerAt returns a key's integer, which is 0 if the key is missing.
func integerAt(c *engine.Call, key []byte) (int64, error) {
	value, exists, err := stringtype.Get(c.Tx.Key(key))
	if err != nil {
		return 0, err
	}
	n, ok := encoding.IntegerIn(value)
	if exists && !ok {
		return 0, engine.ErrNotInteger
	}
	return n, nil
}

// readFloat sets z to a key's number, and leaves it alone if the key is missing.
func readFloat(c *engine.Call, z *big.Float, key []byte) error {
	value, exists, err := stringtype.Get(c.Tx.Key(key))
	if exists && (value.Len() > longdouble.MaxLength || !longdouble.Parse(z, c.Expand(value, 0, value.Len()))) {
		return engine.ErrNotFloat
	}
	return err
}

func incrByFloat(c *engine.Call, args [][]byte) error {
	key := args[0]
	var sum, delta big.Float
	if err := readFloat(c, &sum, key); err != nil {
		return err
	}
	if !longdouble.Parse(&delta, args[1]) {
		return engine.ErrNotFloat
	}
	if !longdouble.Add(&sum, &delta) {
		return engine.ErrNotFinite
	}
	c.Buffer = longdouble.Append(c.Buffer[:0], &sum)
	stringtype.Put(c.Tx.Key(key), c.Buffer, c.Tx.Key(key).Deadline())
	c.Reply.Bulk(c.Buffer)
	return nil
}
