package strs

import (
	"math"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	errPairCount    engine.Error = "ERR invalid numkeys value"
	errMissingPairs engine.Error = "ERR wrong number of key-value pairs"
)

func manyCommands() []engine.Command {
	return []engine.Command{{
		Name:    "MGET",
		Syntax:  "key [key ...]",
		Summary: "Returns several strings, with nil for a key that is missing or of another type.",
		Arity:   -2,
		Keys:    engine.ReadsKeysFrom(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     mGet,
		Example: `
			> SET state idle
			OK
			> MGET state missing
			1) "idle"
			2) (nil)`,
	}, {
		Name:    "MSET",
		Syntax:  "key value [key value ...]",
		Summary: "Sets several keys at once.",
		Arity:   -3,
		Keys:    writesPairs(),
		Flags:   engine.Write,
		Run:     mSet,
		Example: `
			> MSET state idle visits 3
			OK
			> GET visits
			"3"`,
	}, {
		Name:    "MSETNX",
		Syntax:  "key value [key value ...]",
		Summary: "Sets several keys if all are missing, and returns whether it did.",
		Arity:   -3,
		Keys:    writesPairs(),
		Flags:   engine.Write,
		Run:     mSetIfMissing,
		Example: `
			> MSETNX state idle visits 3
			(integer) 1
			> MSETNX state busy other 1
			(integer) 0`,
	}, {
		Name:    "MSETEX",
		Syntax:  "numkeys key value [key value ...] [NX|XX] [" + expirySyntax + "|KEEPTTL]",
		Summary: "Sets several keys with one expiry, if the condition holds for all, and returns whether it did.",
		Arity:   -4,
		Keys:    []engine.KeyRange{{First: 2, Counted: true, Skip: 1, Access: storage.Write}},
		Flags:   engine.Write,
		Run:     mSetWithOptions,
		Example: `
			> MSETEX 2 state idle visits 3 NX EX 60
			(integer) 1
			> MSETEX 2 state busy other 1 XX
			(integer) 0
			> TTL visits
			(integer) 60`,
	}}
}

func writesPairs() []engine.KeyRange {
	return []engine.KeyRange{{First: 1, Last: -1, Skip: 1, Access: storage.Write}}
}

func mGet(c *engine.Call, keys [][]byte) error {
	// A key may be named any number of times, and gets one snapshot.
	snapshots := map[*bitmap.Bitmap]*bitmap.Bitmap{}
	c.Reply.Array(len(keys))
	for _, key := range keys {
		value, exists, err := stringtype.Get(c.Tx.Key(key))
		switch {
		case c.Reply.Full():
			return engine.ErrReplyTooLong
		case err != nil || !exists:
			c.Reply.Null()
		case value.Len() > engine.MaxStringBytes:
			return engine.ErrValueTooLong
		case c.Streams(value.Len()):
			if snapshots[value] == nil {
				if snapshots[value], err = c.Detach(value, 0, value.Len()); err != nil {
					return err
				}
			}
			c.Reply.BulkFrom(snapshots[value], 0, value.Len())
		default:
			c.Reply.Bulk(c.Expand(value, 0, value.Len()))
		}
	}
	return nil
}

func mSet(c *engine.Call, pairs [][]byte) error {
	if len(pairs)%2 != 0 {
		return engine.WrongArity("mset")
	}
	putPairs(c, pairs, 0, lifetime{})
	c.Reply.OK()
	return nil
}

func mSetIfMissing(c *engine.Call, pairs [][]byte) error {
	if len(pairs)%2 != 0 {
		return engine.WrongArity("msetnx")
	}
	c.Reply.Bit(putPairs(c, pairs, setNX, lifetime{}))
	return nil
}

func mSetWithOptions(c *engine.Call, args [][]byte) error {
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
	life, err := opts.lifetime(c.Tx, "msetex")
	if err != nil {
		return err
	}
	c.Reply.Bit(putPairs(c, args[1:1+2*n], opts.given, life))
	return nil
}

// putPairs sets all the keys, or none if any fails a given NX or XX.
func putPairs(c *engine.Call, pairs [][]byte, given setOption, life lifetime) bool {
	for i := 0; i < len(pairs) && given&(setNX|setXX) != 0; i += 2 {
		if exists := c.Tx.Key(pairs[i]).Exists(); exists != (given&setXX != 0) {
			return false
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		if life.isOver(c.Tx) {
			// Redis stores the key and lets it expire, so WATCH sees a write even to a missing one.
			stringtype.Put(c.Tx.Key(pairs[i]), nil, 0)
		}
		put(c, pairs[i], pairs[i+1], life)
	}
	return true
}
