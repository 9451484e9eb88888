package command

import (
	"errors"

	"github.com/bitroll/bitroll/storage"
)

const (
	errFillOrder   replyError = "ERR the first offset is above the last"
	errFillTooWide replyError = "ERR BITMAP.FILL sets at most 2^32 bits at once; fill a narrower range, or set single offsets with BITMAP.ADD"
	errFillTooFull replyError = "ERR BITMAP.FILL leaves at most 2^34 bits set in one bitmap; fill another key, or set single offsets with BITMAP.ADD"
)

func bitmapWriteCommands() []command {
	return []command{{
		name:    "BITMAP.ADD",
		syntax:  "key offset [offset ...]",
		summary: "Sets bits, given in any order, and returns how many changed. The string grows to hold them.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     func(c *call, args [][]byte) error { return c.setBits(args[0], args[1:], true) },
		example: `
			> BITMAP.ADD online 7 1790123456789012480
			(integer) 2
			> BITMAP.ADD online 7 8
			(integer) 1`,
	}, {
		name:    "BITMAP.REM",
		syntax:  "key offset [offset ...]",
		summary: "Clears bits and returns how many changed. It never creates a key or changes its length.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     func(c *call, args [][]byte) error { return c.setBits(args[0], args[1:], false) },
		example: `
			> BITMAP.ADD online 7 8
			(integer) 2
			> BITMAP.REM online 8 9
			(integer) 1`,
	}, {
		name:   "BITMAP.FILL",
		syntax: "key first last value",
		summary: "Sets (1) or clears (0) the bits from first to last inclusive, and returns how many changed. " +
			"It sets up to 2^32 bits at once, and up to a count of 2^34 in one bitmap. Clearing has no limit, and never creates or grows a key.",
		arity: 5,
		keys:  writesKey(1),
		flags: write | expands,
		run:   bitmapFill,
		example: `
			> BITMAP.FILL seats 100 199 1
			(integer) 100
			> BITMAP.FILL seats 150 1000000 0
			(integer) 50`,
	}}
}

func (c *call) setBits(key []byte, args [][]byte, bit bool) error {
	offsets, err := c.parseOffsets(args)
	if err != nil {
		return err
	}
	changed, err := c.tx.SetBits(key, offsets, bit)
	if err != nil {
		return err
	}
	c.reply.Int(int64(changed))
	return nil
}

// parseOffsets returns offsets that are valid until the next call.
func (c *call) parseOffsets(args [][]byte) (offsets []uint64, err error) {
	const maxKept = 4096 // so that one large request does not weigh on its connection for good
	if offsets = c.offsets; len(args) > len(offsets) {
		if offsets = make([]uint64, len(args)); len(args) <= maxKept {
			c.offsets = offsets
		}
	}
	for i, arg := range args {
		if offsets[i], err = parseOffset(arg); err != nil {
			return nil, err
		}
	}
	return offsets[:len(args)], nil
}

func bitmapFill(c *call, args [][]byte) error {
	ends, err := c.parseOffsets(args[1:3])
	if err != nil {
		return err
	}
	bit, err := parseBitValue(args[3])
	if err != nil {
		return err
	}
	if ends[0] > ends[1] {
		return errFillOrder
	}
	changed, err := c.tx.Fill(args[0], ends[0], ends[1], bit)
	switch {
	case errors.Is(err, storage.ErrTooManyBits):
		return errFillTooWide
	case errors.Is(err, storage.ErrTooFull):
		return errFillTooFull
	case err != nil:
		return err
	}
	c.reply.Int(int64(changed))
	return nil
}
