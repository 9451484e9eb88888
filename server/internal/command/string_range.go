package command

const (
	errRangeOffset replyError = "ERR offset is out of range"
	errStringSize  replyError = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"
)

func stringRangeCommands() []command {
	return []command{{
		name:    "APPEND",
		syntax:  "key value",
		summary: "Adds bytes to the end of a string, up to 512 MB, and returns its length.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     appendString,
		example: `
			> APPEND log in
			(integer) 2
			> APPEND log ,out
			(integer) 6`,
	}, {
		name:    "SETRANGE",
		syntax:  "key offset value",
		summary: "Overwrites bytes within a string's first 512 MB, padding it with zeros, and returns its length.",
		arity:   4,
		keys:    writesKey(1),
		flags:   write,
		run:     setRange,
		example: `
			> SETRANGE days 2 ab
			(integer) 4
			> GET days
			"\x00\x00ab"`,
	}, {
		name:    "GETRANGE",
		syntax:  "key start end",
		summary: "Returns up to 512 MB of a string, from byte start to end inclusive. Negative positions count from the end.",
		arity:   4,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     getRange,
		example: `
			> SETBIT online 8000000000001 1
			(integer) 0
			> GETRANGE online -2 -1
			"\x00@"`,
	}, {
		name:    "SUBSTR",
		syntax:  "key start end",
		summary: "An old name for GETRANGE.",
		arity:   4,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     getRange,
		example: `
			> SET state idle
			OK
			> SUBSTR state 0 1
			"id"`,
	}}
}

func appendString(c *call, args [][]byte) error {
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	return c.overwrite(args[0], value.Len(), value.Len(), args[1])
}

func setRange(c *call, args [][]byte) error {
	start, err := parseInt(args[1])
	if err != nil {
		return err
	}
	if start < 0 {
		return errRangeOffset
	}
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	if len(args[2]) == 0 {
		c.reply.Int(int64(value.Len()))
		return nil
	}
	return c.overwrite(args[0], value.Len(), uint64(start), args[2])
}

// overwrite puts p at start in a string of the given length, and replies with the new length.
func (c *call) overwrite(key []byte, length, start uint64, p []byte) error {
	end := start + uint64(len(p))
	if end > maxStringBytes {
		return errStringSize
	}
	if err := c.tx.SetRange(key, start, p); err != nil {
		return err
	}
	c.reply.Int(int64(max(length, end)))
	return nil
}

func getRange(c *call, args [][]byte) error {
	first, err := parseInt(args[1])
	if err != nil {
		return err
	}
	last, err := parseInt(args[2])
	if err != nil {
		return err
	}
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	start, n := span{start: first, end: last}.bytes(value.Len())
	return c.replyRange(value, start, n)
}
