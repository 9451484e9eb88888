package command

import (
	"iter"
	"math"

	"github.com/bitroll/bitroll/bitmap"
)

const errCountOverflow replyError = "ERR the count is 2^63, one more than an integer reply can hold"

func bitmapReadCommands() []command {
	return []command{{
		name:    "BITMAP.MGET",
		syntax:  "key offset [offset ...]",
		summary: "Returns the bit at each offset.",
		arity:   -3,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     bitmapMget,
		example: `
			> BITMAP.ADD online 7
			(integer) 1
			> BITMAP.MGET online 7 8
			1) (integer) 1
			2) (integer) 0`,
	}, {
		name:    "BITMAP.COUNT",
		syntax:  "(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) key [key ...]",
		summary: "Returns how many bits the result of a BITOP would have set, and stores nothing. NOT takes a bitmap of any length.",
		arity:   -3,
		keys:    readsKeysFrom(2),
		flags:   readOnly,
		run:     bitmapCount,
		example: `
			> BITMAP.ADD monday 1 2 3
			(integer) 3
			> BITMAP.ADD tuesday 2 3 4
			(integer) 3
			> BITMAP.COUNT AND monday tuesday
			(integer) 2`,
	}, {
		name:   "BITMAP.INFO",
		syntax: "key",
		summary: "Returns a bitmap's count, its length in bytes, its lowest and highest set offsets, the bytes that it now holds in memory, " +
			"and those that a Redis string would need, header included. A missing key has zeros and no offsets.",
		arity: 2,
		keys:  readsKey(1),
		flags: readOnly,
		run:   bitmapInfo,
		example: `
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

func bitmapMget(c *call, args [][]byte) error {
	offsets, err := c.parseOffsets(args[1:])
	if err != nil {
		return err
	}
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	c.reply.Array(len(offsets))
	for _, offset := range offsets {
		c.reply.Bit(value.Bit(offset))
	}
	return nil
}

func bitmapCount(c *call, args [][]byte) error {
	op, err := parseBitOp(args[0], len(args)-1)
	if err != nil {
		return err
	}
	inputs := make([]*bitmap.Bitmap, 0, 8)
	for _, key := range args[1:] {
		value, _, err := c.tx.Bitmap(key)
		if err != nil {
			return err
		}
		inputs = append(inputs, value)
	}
	count := bitmap.CountCombined(op, inputs...)
	if count > math.MaxInt64 {
		return errCountOverflow
	}
	c.reply.Int(int64(count))
	return nil
}

func bitmapInfo(c *call, args [][]byte) error {
	value, exists, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	number := func(name string, n uint64) {
		c.reply.BulkString(name)
		c.reply.Int(int64(n))
	}
	c.reply.Map(6)
	number("count", value.Count())
	number("length", value.Len())
	c.replyFirstOffset("min", value.Ones(0, bitmap.MaxOffset))
	c.replyFirstOffset("max", value.OnesBackward(0, bitmap.MaxOffset))
	var held, plain uint64
	if exists {
		held, plain = uint64(c.tx.Footprint(args[0])), redisStringBytes(value.Len())
	}
	number("bytes", held)
	number("string-bytes", plain)
	return nil
}

func (c *call) replyFirstOffset(name string, offsets iter.Seq[uint64]) {
	c.reply.BulkString(name)
	for offset := range offsets {
		c.reply.Int(int64(offset))
		return
	}
	c.reply.Null()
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
