// Package hashes owns the commands on hashes. Its handlers touch only their declared
// key and the reply.
package hashes

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/longdouble"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/types/hashtype"
)

// Commands declares the family.
func Commands() []engine.Command { return slices.Concat(writeCommands(), readCommands()) }

const exampleUser = `
			> HSET user:7 name ada points 10
			(integer) 2`

func writeCommands() []engine.Command {
	return []engine.Command{{
		Name:     "HSET",
		Syntax:   "key field value [field value ...]",
		Summary:  "Sets fields of a hash and returns how many were new.",
		Arity:    -4,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast | engine.Instant,
		Run:      hset,
		Prefetch: prefetchFields,
		Example:  exampleUser,
	}, {
		Name:    "HMSET",
		Syntax:  "key field value [field value ...]",
		Summary: "Is HSET, but returns OK.",
		Arity:   -4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     hmset,
		Example: `
			> HMSET user:7 name ada points 10
			OK`,
	}, {
		Name:    "HSETNX",
		Syntax:  "key field value",
		Summary: "Sets a field if it is missing, and returns whether it did.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     hsetnx,
		Example: exampleUser + `
			> HSETNX user:7 name bob
			(integer) 0`,
	}, {
		Name:     "HINCRBY",
		Syntax:   "key field increment",
		Summary:  "Adds to the 64-bit integer in a field and returns the sum. A missing field counts as 0.",
		Arity:    4,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast | engine.Instant,
		Run:      hincrby,
		Prefetch: prefetchFields,
		Example: exampleUser + `
			> HINCRBY user:7 points 5
			(integer) 15`,
	}, {
		Name:    "HINCRBYFLOAT",
		Syntax:  "key field increment",
		Summary: "Adds to the number in a field and returns the sum, with up to 17 decimals.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast | engine.Expands,
		Run:     hincrbyfloat,
		Example: exampleUser + `
			> HINCRBYFLOAT user:7 points 0.5
			"10.5"`,
	}, {
		Name:    "HDEL",
		Syntax:  "key field [field ...]",
		Summary: "Removes fields and returns how many were there. The key goes with the last one.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     hdel,
		Example: exampleUser + `
			> HDEL user:7 points level
			(integer) 1`,
	}, {
		Name:    "HGETDEL",
		Syntax:  "key FIELDS numfields field [field ...]",
		Summary: "Removes fields and returns their values, with nil for each that was missing.",
		Arity:   -5,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     hgetdel,
		Example: exampleUser + `
			> HGETDEL user:7 FIELDS 2 points level
			1) "10"
			2) (nil)`,
	}}
}

const (
	errNotInteger  engine.Error = "ERR hash value is not an integer"
	errNotFloat    engine.Error = "ERR hash value is not a float"
	errInfinite    engine.Error = "ERR value is NaN or Infinity"
	errNoFields    engine.Error = "ERR Mandatory argument FIELDS is missing or not at the right position"
	errFieldCount  engine.Error = "ERR Number of fields must be a positive integer"
	errOtherFields engine.Error = "ERR The `numfields` parameter must match the number of arguments"
)

func hset(c *engine.Call, args [][]byte) error {
	added, err := setFields(c, "HSET", args)
	c.Reply.Int(added)
	return err
}

func hmset(c *engine.Call, args [][]byte) error {
	_, err := setFields(c, "HMSET", args)
	c.Reply.OK()
	return err
}

func setFields(c *engine.Call, name string, args [][]byte) (added int64, err error) {
	if len(args)%2 == 0 {
		return 0, engine.WrongArity(name)
	}
	for k, pairs := c.Tx.Key(args[0]), args[1:]; len(pairs) > 0 && err == nil; pairs = pairs[2:] {
		var isNew bool
		if isNew, err = hashtype.Put(k, pairs[0], pairs[1]); isNew {
			added++
		}
	}
	return added, err
}

func hsetnx(c *engine.Call, args [][]byte) error {
	_, found, err := field(c, args)
	if c.Reply.Bit(!found); err == nil && !found {
		_, err = hashtype.Put(c.Tx.Key(args[0]), args[1], args[2])
	}
	return err
}

func hincrby(c *engine.Call, args [][]byte) error {
	delta, err := engine.ParseInt(args[2])
	if err != nil {
		return err
	}
	text, found, err := field(c, args)
	old, isInteger := resp.ParseInt(text)
	sum, fits := engine.AddInt(old, delta)
	switch {
	case err != nil:
		return err
	case found && !isInteger:
		return errNotInteger
	case !fits:
		return engine.ErrOverflow
	}
	c.Buffer = strconv.AppendInt(c.Buffer[:0], sum, 10)
	c.Reply.Int(sum)
	_, err = hashtype.Put(c.Tx.Key(args[0]), args[1], c.Buffer)
	return err
}

func hincrbyfloat(c *engine.Call, args [][]byte) error {
	var sum, delta big.Float
	if !longdouble.Parse(&delta, args[2]) {
		return engine.ErrNotFloat
	} else if delta.IsInf() {
		return errInfinite
	}
	switch text, found, err := field(c, args); {
	case err != nil:
		return err
	case found && !longdouble.Parse(&sum, text):
		return errNotFloat
	case !longdouble.Add(&sum, &delta):
		return engine.ErrNotFinite
	}
	c.Buffer = longdouble.Append(c.Buffer[:0], &sum)
	c.Reply.Bulk(c.Buffer)
	_, err := hashtype.Put(c.Tx.Key(args[0]), args[1], c.Buffer)
	return err
}

func hdel(c *engine.Call, args [][]byte) error {
	var removed int64
	for _, name := range args[1:] {
		if found, err := hashtype.Delete(c.Tx.Key(args[0]), name); err != nil {
			return err
		} else if found {
			removed++
		}
	}
	c.Reply.Int(removed)
	return nil
}

func hgetdel(c *engine.Call, args [][]byte) error {
	k, names := c.Tx.Key(args[0]), args[3:]
	h, err := hashtype.Get(k)
	switch count, ok := resp.ParseInt(args[2]); {
	case err != nil:
		return err
	case !engine.Is(args[1], "FIELDS"):
		return errNoFields
	case !ok || count < 1:
		return errFieldCount
	case count != int64(len(names)):
		return errOtherFields
	}
	c.Reply.Array(len(names))
	for _, name := range names {
		c.Reply.BulkOrNull(h.Get(name))
		if _, err := hashtype.Delete(k, name); err != nil {
			return err
		}
	}
	return nil
}

// field looks up the field that follows a key in the arguments.
func field(c *engine.Call, args [][]byte) (text []byte, found bool, err error) {
	h, err := hashtype.Get(c.Tx.Key(args[0]))
	text, found = h.Get(args[1])
	return text, found, err
}

func prefetchFields(c *engine.Call, key []byte, fields [][]byte) {
	h, _ := hashtype.Get(c.Tx.Key(key)) // The commands themselves report a wrong type.
	h.Prefetch(fields)
}
