package bitmaps

import (
	"iter"
	"math"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const errCountOverflow engine.Error = "ERR the count is 2^63, one more than an integer reply can hold"

func readCommands() []engine.Command {
	return []engine.Command{{
		Name:    "BITMAP.MGET",
		Syntax:  "key offset [offset ...]",
		Summary: "Returns the bit at each offset.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     bitmapMget,
		Example: `
			> BITMAP.ADD online 7
			(integer) 1
			> BITMAP.MGET online 7 8
			1) (integer) 1
			2) (integer) 0`,
	}, {
		Name:    "BITMAP.COUNT",
		Syntax:  "(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) key [key ...]",
		Summary: "Returns how many bits the result of a BITOP would have set, and stores nothing. NOT takes a bitmap of any length.",
		Arity:   -3,
		Keys:    engine.ReadsKeysFrom(2),
		Flags:   engine.ReadOnly,
		Run:     bitmapCount,
		Example: `
			> BITMAP.ADD monday 1 2 3
			(integer) 3
			> BITMAP.ADD tuesday 2 3 4
			(integer) 3
			> BITMAP.COUNT AND monday tuesday
			(integer) 2`,
	}, {
		Name:   "BITMAP.INFO",
		Syntax: "key",
		Summary: "Returns a bitmap's count, its length in bytes, its lowest and highest set offsets, the bytes that it now holds in memory, " +
			"and those that a Redis string would need, header included. A missing key has zeros and no offsets.",
		Arity: 2,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   bitmapInfo,
		Example: `
			> BITMAP.ADD online 7 4000000000
			(integer) 2
			> BITMAP.INFO online
			 1) "count"
			 2) (integer) 2
			 3) "length"
			 4) (integer) 500000001
			 5) "min"
			 6) (integer) 7
			 7) "max"
			 8) (integer) 4000000000
			 9) "bytes"
			10) (integer) <number>
			11) "string-bytes"
			12) (integer) 500000011`,
	}}
}

func bitmapMget(c *engine.Call, args [][]byte) error {
	offsets, err := parseOffsets(c, args[1:])
	if err != nil {
		return err
	}
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	c.Reply.Array(len(offsets))
	for _, offset := range offsets {
		c.Reply.Bit(value.Bit(offset))
	}
	return nil
}

func bitmapCount(c *engine.Call, args [][]byte) error {
	op, err := parseBitOp(args[0], len(args)-1)
	if err != nil {
		return err
	}
	inputs := make([]*bitmap.Bitmap, 0, 8)
	for _, key := range args[1:] {
		value, _, err := stringtype.Get(c.Tx.Key(key))
		if err != nil {
			return err
		}
		inputs = append(inputs, value)
	}
	count := bitmap.CountCombined(op, inputs...)
	if count > math.MaxInt64 {
		return errCountOverflow
	}
	c.Reply.Int(int64(count))
	return nil
}

func bitmapInfo(c *engine.Call, args [][]byte) error {
	value, exists, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	number := func(name string, n uint64) {
		c.Reply.BulkString(name)
		c.Reply.Int(int64(n))
	}
	c.Reply.Map(6)
	number("count", value.Count())
	number("length", value.Len())
	replyFirstOffset(c, "min", value.Ones(0, bitmap.MaxOffset))
	replyFirstOffset(c, "max", value.OnesBackward(0, bitmap.MaxOffset))
	var held, plain uint64
	if exists {
		held, plain = uint64(storage.Footprint(c.Tx.Key(args[0]))), redisStringBytes(value.Len())
	}
	number("bytes", held)
	number("string-bytes", plain)
	return nil
}

func replyFirstOffset(c *engine.Call, name string, offsets iter.Seq[uint64]) {
	c.Reply.BulkString(name)
	for offset := range offsets {
		c.Reply.Int(int64(offset))
		return
	}
	c.Reply.Null()
}

// redisStringBytes adds to a length what Redis keeps with a string: two sizes
// that are just wide enough, a byte of flags and a closing zero.
func redisStringBytes(length uint64) uint64 {
	width := uint64(1)
	for length>>(8*width) != 0 {
		width *= 2
	}
	return length + 2*width + 2
}

const (
	// maxListedOffsets keeps a reply under 512 MB, as an offset takes up to 22 bytes.
	maxListedOffsets = 20_000_000

	errTooManyOffsets engine.Error = "ERR BITMAP.RANGE returns at most 20,000,000 offsets at once; page through them with LIMIT"
)

func rangeCommands() []engine.Command {
	return []engine.Command{{
		Name:   "BITMAP.RANGE",
		Syntax: "key min max [REV] [LIMIT count]",
		Summary: "Returns up to 20,000,000 set offsets from min to max inclusive, where - and + stand for the ends. " +
			"REV starts from max. For the next page, start one past the last offset returned.",
		Arity: -4,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   bitmapRange,
		Example: `
			> BITMAP.ADD online 7 42 1790123456789012480
			(integer) 3
			> BITMAP.RANGE online - + LIMIT 2
			1) (integer) 7
			2) (integer) 42
			> BITMAP.RANGE online 8 + REV
			1) (integer) 1790123456789012480
			2) (integer) 42`,
	}}
}

func bitmapRange(c *engine.Call, args [][]byte) error {
	first, err := parseRangeEnd(args[1])
	if err != nil {
		return err
	}
	last, err := parseRangeEnd(args[2])
	if err != nil {
		return err
	}
	reverse, limit, err := parsePaging(args[3:])
	if err != nil {
		return err
	}
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	left := min(value.CountRange(first, last), uint64(limit))
	if left > maxListedOffsets {
		return errTooManyOffsets
	}
	c.Reply.Array(int(left))
	send := func(offset uint64) bool {
		c.Reply.Int(int64(offset))
		left--
		return left > 0 && !c.Reply.Full()
	}
	switch {
	case left == 0:
	case reverse:
		value.OnesBackward(first, last)(send)
	default:
		value.Ones(first, last)(send)
	}
	return nil
}

func parseRangeEnd(arg []byte) (uint64, error) {
	switch string(arg) {
	case "-":
		return 0, nil
	case "+":
		return bitmap.MaxOffset, nil
	}
	return parseOffset(arg)
}

func parsePaging(options [][]byte) (reverse bool, limit int64, err error) {
	for limit = math.MaxInt64; len(options) > 0; options = options[1:] {
		switch {
		case engine.Is(options[0], "REV"):
			reverse = true
		case engine.Is(options[0], "LIMIT") && len(options) > 1:
			options = options[1:]
			if limit, err = engine.ParseInt(options[0]); err != nil {
				return false, 0, err
			}
			if limit < 0 {
				return false, 0, engine.ErrNegativeLimit
			}
		default:
			return false, 0, engine.ErrSyntax
		}
	}
	return reverse, limit, nil
}
