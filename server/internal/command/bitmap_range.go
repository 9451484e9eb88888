package command

import (
	"math"

	"github.com/bitroll/bitroll/bitmap"
)

const (
	// maxListedOffsets keeps a reply under 512 MB, as an offset takes up to 22 bytes.
	maxListedOffsets = 20_000_000

	errTooManyOffsets replyError = "ERR BITMAP.RANGE returns at most 20,000,000 offsets at once; page through them with LIMIT"
)

func bitmapRangeCommands() []command {
	return []command{{
		name:   "BITMAP.RANGE",
		syntax: "key min max [REV] [LIMIT count]",
		summary: "Returns up to 20,000,000 set offsets from min to max inclusive, where - and + stand for the ends. " +
			"REV starts from max. For the next page, start one past the last offset returned.",
		arity: -4,
		keys:  readsKey(1),
		flags: readOnly,
		run:   bitmapRange,
		example: `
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

func bitmapRange(c *call, args [][]byte) error {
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
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	left := value.CountUpTo(first, last, min(uint64(limit), maxListedOffsets+1))
	if left > maxListedOffsets {
		return errTooManyOffsets
	}
	c.reply.Array(int(left))
	send := func(offset uint64) bool {
		c.reply.Int(int64(offset))
		left--
		return left > 0 && !c.reply.Full()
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
		case is(options[0], "REV"):
			reverse = true
		case is(options[0], "LIMIT") && len(options) > 1:
			options = options[1:]
			if limit, err = parseInt(options[0]); err != nil {
				return false, 0, err
			}
			if limit < 0 {
				return false, 0, errNegativeLimit
			}
		default:
			return false, 0, errSyntax
		}
	}
	return reverse, limit, nil
}
