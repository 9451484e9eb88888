package bitmaps

import (
	"errors"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	errFillOrder   engine.Error = "ERR the first offset is above the last"
	errFillTooWide engine.Error = "ERR BITMAP.FILL sets at most 2^32 bits at once; fill a narrower range, or set single offsets with BITMAP.ADD"
	errFillTooFull engine.Error = "ERR BITMAP.FILL leaves at most 2^34 bits set in one bitmap; fill another key, or set single offsets with BITMAP.ADD"
)

func writeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "BITMAP.ADD",
		Syntax:  "key offset [offset ...]",
		Summary: "Sets bits, given in any order, and returns how many changed. The string grows to hold them.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     func(c *engine.Call, args [][]byte) error { return setBits(c, args[0], args[1:], true) },
		Example: `
			> BITMAP.ADD online 7 1790123456789012480
			(integer) 2
			> BITMAP.ADD online 7 8
			(integer) 1`,
	}, {
		Name:    "BITMAP.REM",
		Syntax:  "key offset [offset ...]",
		Summary: "Clears bits and returns how many changed. It never creates a key or changes its length.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     func(c *engine.Call, args [][]byte) error { return setBits(c, args[0], args[1:], false) },
		Example: `
			> BITMAP.ADD online 7 8
			(integer) 2
			> BITMAP.REM online 8 9
			(integer) 1`,
	}, {
		Name:   "BITMAP.FILL",
		Syntax: "key first last value",
		Summary: "Sets (1) or clears (0) the bits from first to last inclusive, and returns how many changed. " +
			"It sets up to 2^32 bits at once, and up to a count of 2^34 in one bitmap. Clearing has no limit, and never creates or grows a key.",
		Arity: 5,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write | engine.Expands,
		Run:   bitmapFill,
		Example: `
			> BITMAP.FILL seats 100 199 1
			(integer) 100
			> BITMAP.FILL seats 150 1000000 0
			(integer) 50`,
	}}
}

func setBits(c *engine.Call, key []byte, args [][]byte, bit bool) error {
	offsets, err := parseOffsets(c, args)
	if err != nil {
		return err
	}
	changed, err := stringtype.SetBits(c.Tx.Key(key), offsets, bit)
	if err != nil {
		return err
	}
	c.Reply.Int(int64(changed))
	return nil
}

// parseOffsets returns offsets that are valid until the next call.
func parseOffsets(c *engine.Call, args [][]byte) (offsets []uint64, err error) {
	const maxKept = 4096 // so that one large request does not weigh on its connection for good
	if offsets = engine.Scratch[scratch](c).offsets; len(args) > len(offsets) {
		if offsets = make([]uint64, len(args)); len(args) <= maxKept {
			engine.Scratch[scratch](c).offsets = offsets
		}
	}
	for i, arg := range args {
		if offsets[i], err = parseOffset(arg); err != nil {
			return nil, err
		}
	}
	return offsets[:len(args)], nil
}

func bitmapFill(c *engine.Call, args [][]byte) error {
	ends, err := parseOffsets(c, args[1:3])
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
	changed, err := stringtype.Fill(c.Tx.Key(args[0]), ends[0], ends[1], bit)
	switch {
	case errors.Is(err, stringtype.ErrTooManyBits):
		return errFillTooWide
	case errors.Is(err, stringtype.ErrTooFull):
		return errFillTooFull
	case err != nil:
		return err
	}
	c.Reply.Int(int64(changed))
	return nil
}
