// Package lists owns the commands on lists. Its handlers touch only their declared keys
// and the reply.
package lists

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/bitroll/bitroll/server/internal/commands/internal/pop"
	"github.com/bitroll/bitroll/server/internal/commands/internal/span"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/listtype"
	"github.com/bitroll/bitroll/storage/value"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(pushCommands(), popCommands(), readCommands(), editCommands())
}

// The ends of a list.
const left, right = false, true

const exampleQueue = `
			> RPUSH queue a b c
			(integer) 3`

func pushCommands() []engine.Command {
	return []engine.Command{{
		Name:    "LPUSH",
		Syntax:  "key element [element ...]",
		Summary: "Puts elements at the start of a list, one after another, and returns its length.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast | engine.Instant,
		Run:     push(left),
		Example: `
			> LPUSH queue a b
			(integer) 2
			> LINDEX queue 0
			"b"`,
	}, {
		Name:    "RPUSH",
		Syntax:  "key element [element ...]",
		Summary: "Puts elements at the end of a list, and returns its length.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast | engine.Instant,
		Run:     push(right),
		Example: `
			> RPUSH queue a b c
			(integer) 3`,
	}, {
		Name:    "LPUSHX",
		Syntax:  "key element [element ...]",
		Summary: "Is LPUSH, if the list exists.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     ifExists(push(left)),
		Example: `
			> LPUSHX queue a
			(integer) 0`,
	}, {
		Name:    "RPUSHX",
		Syntax:  "key element [element ...]",
		Summary: "Is RPUSH, if the list exists.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     ifExists(push(right)),
		Example: exampleQueue + `
			> RPUSHX queue d
			(integer) 4`,
	}}
}

func editCommands() []engine.Command {
	return []engine.Command{{
		Name:    "LSET",
		Syntax:  "key index element",
		Summary: "Replaces the element at an index. A negative one counts from the end.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     lset,
		Example: exampleQueue + `
			> LSET queue -1 z
			OK`,
	}, {
		Name:    "LINSERT",
		Syntax:  "key (BEFORE|AFTER) pivot element",
		Summary: "Puts an element beside the first that equals pivot. Returns the list's length, or -1 if there is no pivot.",
		Arity:   5,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     linsert,
		Example: exampleQueue + `
			> LINSERT queue BEFORE b x
			(integer) 4`,
	}, {
		Name:    "LREM",
		Syntax:  "key count element",
		Summary: "Removes the first count elements that equal one: from the end if count is negative, and all if it is 0. Returns how many that were.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     lrem,
		Example: exampleQueue + `
			> LREM queue 0 b
			(integer) 1`,
	}, {
		Name:    "LTRIM",
		Syntax:  "key start stop",
		Summary: "Removes all elements but those from one index to another.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     ltrim,
		Example: exampleQueue + `
			> LTRIM queue 1 -1
			OK
			> LLEN queue
			(integer) 2`,
	}}
}

const errIndex engine.Error = "ERR index out of range"

func push(end bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) (err error) {
		var length int
		for _, element := range args[1:] {
			if length, err = pushOne(c.Tx.Key(args[0]), end, element); err != nil {
				return err
			}
		}
		c.Reply.Int(int64(length))
		return nil
	}
}

func pushOne(k *value.Key, end bool, element []byte) (length int, err error) {
	list, _ := listtype.Get(k) // Insert reports another type.
	length = list.Len()
	index, _ := pop.Ranks(length, 0, end)
	return length + 1, listtype.Insert(k, index, element)
}

func ifExists(run engine.Handler) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		if c.Tx.Key(args[0]).Exists() {
			return run(c, args)
		}
		c.Reply.Int(0)
		return nil
	}
}

func lset(c *engine.Call, args [][]byte) error {
	k := c.Tx.Key(args[0])
	list, err := listtype.Get(k)
	if list == nil {
		return cmp.Or(err, error(engine.ErrNoSuchKey))
	}
	index, within, err := parseIndex(args[1], list.Len())
	if !within {
		return cmp.Or(err, error(errIndex))
	}
	c.Reply.OK()
	return listtype.Set(k, index, args[2])
}

func parseIndex(arg []byte, length int) (index int, within bool, err error) {
	n, err := engine.ParseInt(arg)
	if n < 0 {
		n += int64(length)
	}
	return int(n), err == nil && 0 <= n && n < int64(length), err
}

func linsert(c *engine.Call, args [][]byte) error {
	after, err := pop.ParseEnd(args[1], "BEFORE", "AFTER")
	if err != nil {
		return err
	}
	k := c.Tx.Key(args[0])
	list, err := listtype.Get(k)
	if list == nil {
		c.Reply.Int(0)
		return err
	}
	for index, element := range list.All {
		if bytes.Equal(element, args[2]) {
			if c.Reply.Int(int64(list.Len() + 1)); after {
				index++
			}
			return listtype.Insert(k, index, args[3])
		}
	}
	c.Reply.Int(-1)
	return nil
}

func lrem(c *engine.Call, args [][]byte) error {
	count, err := engine.ParseSymmetric(args[1])
	if err != nil {
		return err
	}
	k := c.Tx.Key(args[0])
	list, err := listtype.Get(k)
	first, last, found := list.Len(), 0, int64(0)
	for index, element := range list.Range(0, list.Len(), count < 0) {
		if !bytes.Equal(element, args[2]) {
			continue
		}
		if first, last, found = min(first, index), max(last, index), found+1; found == max(count, -count) {
			break
		}
	}
	if c.Reply.Int(found); found == 0 {
		return err
	}
	return listtype.RemoveEqual(k, first, last+1, args[2])
}

func ltrim(c *engine.Call, args [][]byte) error {
	kept, err := span.Parse(args[1], args[2])
	if err != nil {
		return err
	}
	k := c.Tx.Key(args[0])
	list, err := listtype.Get(k)
	if c.Reply.OK(); list == nil {
		return err
	}
	from, to := kept.Ranks(list.Len())
	if from == to {
		k.Delete()
		return nil
	}
	list.At(from) // A damaged piece must show before the first write.
	return errors.Join(listtype.Remove(k, to, list.Len()), listtype.Remove(k, 0, from))
}
