package command

const errBitArgument replyError = "ERR The bit argument must be 1 or 0."

func bitRangeCommands() []command {
	return []command{{
		name:    "BITCOUNT",
		syntax:  "key [start end [BYTE|BIT]]",
		summary: "Counts the set bits, in the whole string or an inclusive range. Negative indexes count from the end.",
		arity:   -2,
		keys:    readsKey(1),
		flags:   readOnly | instant,
		run:     bitCount,
		example: `
			> SET flags "\xff\x0f"
			OK
			> BITCOUNT flags
			(integer) 12
			> BITCOUNT flags -1 -1
			(integer) 4
			> BITCOUNT flags 6 12 BIT
			(integer) 3`,
	}, {
		name:    "BITPOS",
		syntax:  "key bit [start [end [BYTE|BIT]]]",
		summary: "Returns the offset of the first set or clear bit, or -1. Without an end, zeros follow the string.",
		arity:   -3,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     bitPos,
		example: `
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

func bitCount(c *call, args [][]byte) error {
	span, err := parseCountSpan(args[1:])
	if err != nil {
		return err
	}
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	c.reply.Int(int64(span.count(value)))
	return nil
}

func bitPos(c *call, args [][]byte) error {
	bit, err := parseInt(args[1])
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
	value, exists, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	if !exists && bit == 0 {
		c.reply.Int(0) // whatever the range
		return nil
	}
	c.reply.Int(span.find(value, bit == 1))
	return nil
}

// parseCountSpan reads [start end [BYTE|BIT]].
func parseCountSpan(args [][]byte) (s span, err error) {
	if len(args) == 0 {
		return wholeString(), nil
	}
	if len(args) != 2 && len(args) != 3 {
		return s, errSyntax
	}
	if s.start, err = parseInt(args[0]); err != nil {
		return s, err
	}
	if s.end, err = parseInt(args[1]); err != nil {
		return s, err
	}
	s.inBits, err = parseUnit(args[2:])
	return s, err
}

// parseSearchSpan reads [start [end [BYTE|BIT]]]. For BITPOS, Redis checks the unit before the end.
func parseSearchSpan(args [][]byte) (s span, err error) {
	s = wholeString()
	if len(args) > 3 {
		return s, errSyntax
	}
	if len(args) > 0 {
		if s.start, err = parseInt(args[0]); err != nil {
			return s, err
		}
	}
	if len(args) > 1 {
		if s.inBits, err = parseUnit(args[2:]); err != nil {
			return s, err
		}
		s.openEnded = false
		s.end, err = parseInt(args[1])
	}
	return s, err
}

// parseUnit reads [BYTE|BIT].
func parseUnit(args [][]byte) (inBits bool, err error) {
	switch {
	case len(args) == 0 || is(args[0], "BYTE"):
		return false, nil
	case is(args[0], "BIT"):
		return true, nil
	}
	return false, errSyntax
}
