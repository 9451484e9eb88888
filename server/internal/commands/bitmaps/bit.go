package bitmaps

import (
	"github.com/bitroll/bitroll/server/internal/commands/internal/span"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	errBitOffset engine.Error = "ERR bit offset is not an integer or out of range"
	errBitValue  engine.Error = "ERR bit is not an integer or out of range"
)

func bitCommands() []engine.Command {
	return []engine.Command{{
		Name:     "SETBIT",
		Syntax:   "key offset value",
		Summary:  "Sets or clears one bit and returns its old value. The string grows to hold it.",
		Arity:    4,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Instant,
		Run:      setBit,
		Prefetch: prefetchBits,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> SETBIT online 7 0
			(integer) 1
			> SETBIT online 1790123456789012480 1
			(integer) 0`,
	}, {
		Name:     "GETBIT",
		Syntax:   "key offset",
		Summary:  "Returns one bit. Bits past the end of the string are 0.",
		Arity:    3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      getBit,
		Prefetch: prefetchBits,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> GETBIT online 7
			(integer) 1
			> GETBIT online 1000
			(integer) 0`,
	}}
}

func setBit(c *engine.Call, args [][]byte) error {
	offset, err := parseOffset(args[1])
	if err != nil {
		return err
	}
	bit, err := parseBitValue(args[2])
	if err != nil {
		return err
	}
	old, err := stringtype.SetBit(c.Tx.Key(args[0]), offset, bit)
	if err != nil {
		return err
	}
	c.Reply.Bit(old)
	return nil
}

func getBit(c *engine.Call, args [][]byte) error {
	offset, err := parseOffset(args[1])
	if err != nil {
		return err
	}
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	c.Reply.Bit(value.Bit(offset))
	return nil
}

func prefetchBits(c *engine.Call, key []byte, offsets [][]byte) {
	stringtype.Prefetch(c.Tx.Key(key), offsets, parseOffset)
}

func parseBitValue(arg []byte) (bool, error) {
	bit := string(arg) == "1"
	if !bit && string(arg) != "0" {
		return false, errBitValue
	}
	return bit, nil
}

// parseOffset accepts 0 to bitmap.MaxOffset, where Redis stops below 2^32.
func parseOffset(arg []byte) (uint64, error) {
	offset, ok := resp.ParseInt(arg)
	if !ok || offset < 0 {
		return 0, errBitOffset
	}
	return uint64(offset), nil
}

const errBitArgument engine.Error = "ERR The bit argument must be 1 or 0."

func bitRangeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "BITCOUNT",
		Syntax:  "key [start end [BYTE|BIT]]",
		Summary: "Counts the set bits, in the whole string or an inclusive range. Negative indexes count from the end.",
		Arity:   -2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Instant,
		Run:     bitCount,
		Example: `
			> SET flags "\xff\x0f"
			OK
			> BITCOUNT flags
			(integer) 12
			> BITCOUNT flags -1 -1
			(integer) 4
			> BITCOUNT flags 6 12 BIT
			(integer) 3`,
	}, {
		Name:    "BITPOS",
		Syntax:  "key bit [start [end [BYTE|BIT]]]",
		Summary: "Returns the offset of the first set or clear bit, or -1. Without an end, zeros follow the string.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     bitPos,
		Example: `
			> SET flags "\x0f\xff"
			OK
			> BITPOS flags 1
			(integer) 4
			> BITPOS flags 0 1
			(integer) 16
			> BITPOS flags 0 4 15 BIT
			(integer) -1`,
	}}
}

func bitCount(c *engine.Call, args [][]byte) error {
	span, err := parseCountSpan(args[1:])
	if err != nil {
		return err
	}
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	c.Reply.Int(int64(span.Count(value)))
	return nil
}

func bitPos(c *engine.Call, args [][]byte) error {
	bit, err := engine.ParseInt(args[1])
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return errBitArgument
	}
	span, err := parseSearchSpan(args[2:])
	if err != nil {
		return err
	}
	value, exists, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	if !exists && bit == 0 {
		c.Reply.Int(0) // whatever the range
		return nil
	}
	c.Reply.Int(span.Find(value, bit == 1))
	return nil
}

// parseCountSpan reads [start end [BYTE|BIT]].
func parseCountSpan(args [][]byte) (s span.Span, err error) {
	if len(args) == 0 {
		return span.Whole(), nil
	}
	if len(args) != 2 && len(args) != 3 {
		return s, engine.ErrSyntax
	}
	if s.Start, err = engine.ParseInt(args[0]); err != nil {
		return s, err
	}
	if s.End, err = engine.ParseInt(args[1]); err != nil {
		return s, err
	}
	s.InBits, err = parseUnit(args[2:])
	return s, err
}

// parseSearchSpan reads [start [end [BYTE|BIT]]]. For BITPOS, Redis checks the unit before the end.
func parseSearchSpan(args [][]byte) (s span.Span, err error) {
	s = span.Whole()
	if len(args) > 3 {
		return s, engine.ErrSyntax
	}
	if len(args) > 0 {
		if s.Start, err = engine.ParseInt(args[0]); err != nil {
			return s, err
		}
	}
	if len(args) > 1 {
		if s.InBits, err = parseUnit(args[2:]); err != nil {
			return s, err
		}
		s.OpenEnded = false
		s.End, err = engine.ParseInt(args[1])
	}
	return s, err
}

// parseUnit reads [BYTE|BIT].
func parseUnit(args [][]byte) (inBits bool, err error) {
	switch {
	case len(args) == 0 || engine.Is(args[0], "BYTE"):
		return false, nil
	case engine.Is(args[0], "BIT"):
		return true, nil
	}
	return false, engine.ErrSyntax
}
