package command

import (
	"math"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

const (
	errPairCount    replyError = "ERR invalid numkeys value"
	errMissingPairs replyError = "ERR wrong number of key-value pairs"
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
	}, {
		name:    "MSETEX",
		syntax:  "numkeys key value [key value ...] [NX|XX] [" + expirySyntax + "|KEEPTTL]",
		summary: "Sets several keys with one expiry, if the condition holds for all, and returns whether it did.",
		arity:   -4,
		keys:    []keyRange{{first: 2, counted: true, skip: 1, access: storage.Write}},
		flags:   write,
		run:     mSetWithOptions,
		example: `
			> MSETEX 2 state idle visits 3 NX EX 60
			(integer) 1
			> MSETEX 2 state busy other 1 XX
			(integer) 0
			> TTL visits
			(integer) 60`,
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
				if snapshots[value], err = c.snapshot(value, 0, value.Len()); err != nil {
					return err
				}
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
	c.putPairs(pairs, 0, lifetime{})
	c.reply.OK()
	return nil
}

func mSetIfMissing(c *call, pairs [][]byte) error {
	if len(pairs)%2 != 0 {
		return wrongArity("msetnx")
	}
	c.reply.Bit(c.putPairs(pairs, setNX, lifetime{}))
	return nil
}

func mSetWithOptions(c *call, args [][]byte) error {
	n, ok := resp.ParseInt(args[0])
	switch {
	case !ok || n < 1 || n > math.MaxInt32:
		return errPairCount
	case 2*n > int64(len(args)-1):
		return errMissingPairs
	}
	opts, err := parseSetOptions(args[1+2*n:], setOptionsOfMSetEx)
	if err != nil {
		return err
	}
	life, err := opts.lifetime(c.tx, "msetex")
	if err != nil {
		return err
	}
	c.reply.Bit(c.putPairs(args[1:1+2*n], opts.given, life))
	return nil
}

// putPairs sets all the keys, or none if any fails a given NX or XX.
func (c *call) putPairs(pairs [][]byte, given setOption, life lifetime) bool {
	for i := 0; i < len(pairs) && given&(setNX|setXX) != 0; i += 2 {
		if exists := c.tx.Kind(pairs[i]) != storage.KindNone; exists != (given&setXX != 0) {
			return false
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		if life.isOver(c.tx) {
			// Redis stores the key and lets it expire, so WATCH sees a write even to a missing one.
			c.tx.Put(pairs[i], nil, 0)
		}
		c.put(pairs[i], pairs[i+1], life)
	}
	return true
}
