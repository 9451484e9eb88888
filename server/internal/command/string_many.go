package command

import (
	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/storage"
)

func manyStringCommands() []command {
	return []command{{
		name:    "MGET",
		syntax:  "key [key ...]",
		summary: "Returns several strings, with nil for a key that is missing or of another type.",
		arity:   -2,
		keys:    readsKeysFrom(1),
		flags:   readOnly | fast,
		run:     mGet,
		example: `
			> SET state idle
			OK
			> MGET state missing
			1) "idle"
			2) (nil)`,
	}, {
		name:    "MSET",
		syntax:  "key value [key value ...]",
		summary: "Sets several keys at once.",
		arity:   -3,
		keys:    writesPairs(),
		flags:   write,
		run:     mSet,
		example: `
			> MSET state idle visits 3
			OK
			> GET visits
			"3"`,
	}, {
		name:    "MSETNX",
		syntax:  "key value [key value ...]",
		summary: "Sets several keys if all are missing, and returns whether it did.",
		arity:   -3,
		keys:    writesPairs(),
		flags:   write,
		run:     mSetIfMissing,
		example: `
			> MSETNX state idle visits 3
			(integer) 1
			> MSETNX state busy other 1
			(integer) 0`,
	}}
}

func writesPairs() []keyRange {
	return []keyRange{{first: 1, last: -1, skip: 1, access: storage.Write}}
}

func mGet(c *call, keys [][]byte) error {
	// A key may be named any number of times, and gets one snapshot.
	snapshots := map[*bitmap.Bitmap]*bitmap.Bitmap{}
	c.reply.Array(len(keys))
	for _, key := range keys {
		value, exists, err := c.tx.Bitmap(key)
		switch {
		case c.reply.Full():
			return errReplyTooLong
		case err != nil || !exists:
			c.reply.Null()
		case value.Len() > maxStringBytes:
			return errValueTooLong
		case c.streams(value.Len()):
			if snapshots[value] == nil {
				snapshots[value] = c.snapshot(value, 0, value.Len())
			}
			c.reply.BulkFrom(snapshots[value], 0, value.Len())
		default:
			c.reply.Bulk(c.expand(value, 0, value.Len()))
		}
	}
	return nil
}

func mSet(c *call, pairs [][]byte) error {
	if len(pairs)%2 != 0 {
		return wrongArity("mset")
	}
	c.putPairs(pairs)
	c.reply.OK()
	return nil
}

func mSetIfMissing(c *call, pairs [][]byte) error {
	if len(pairs)%2 != 0 {
		return wrongArity("msetnx")
	}
	missing := true
	for i := 0; i < len(pairs) && missing; i += 2 {
		missing = c.tx.Kind(pairs[i]) == storage.KindNone
	}
	if missing {
		c.putPairs(pairs)
	}
	c.reply.Bit(missing)
	return nil
}

func (c *call) putPairs(pairs [][]byte) {
	for i := 0; i < len(pairs); i += 2 {
		c.tx.Put(pairs[i], pairs[i+1], 0)
	}
}
