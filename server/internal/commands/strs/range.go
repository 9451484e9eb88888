package strs

import (
	"github.com/bitroll/bitroll/server/internal/commands/internal/span"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	errRangeOffset engine.Error = "ERR offset is out of range"
	errStringSize  engine.Error = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"
)

func rangeCommands() []engine.Command {
	return []engine.Command{{
		Name:    "APPEND",
		Syntax:  "key value",
		Summary: "Adds bytes to the end of a string, up to 512 MB, and returns its length.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     appendString,
		Example: `
			> APPEND log in
			(integer) 2
			> APPEND log ,out
			(integer) 6`,
	}, {
		Name:    "SETRANGE",
		Syntax:  "key offset value",
		Summary: "Overwrites bytes within a string's first 512 MB, padding it with zeros, and returns its length.",
		Arity:   4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     setRange,
		Example: `
			> SETRANGE days 2 ab
			(integer) 4
			> GET days
			"\x00\x00ab"`,
	}, {
		Name:    "GETRANGE",
		Syntax:  "key start end",
		Summary: "Returns up to 512 MB of a string, from byte start to end inclusive. Negative positions count from the end.",
		Arity:   4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     getRange,
		Example: `
			> SETBIT online 8000000000001 1
			(integer) 0
			> GETRANGE online -2 -1
			"\x00@"`,
	}, {
		Name:    "SUBSTR",
		Syntax:  "key start end",
		Summary: "An old name for GETRANGE.",
		Arity:   4,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     getRange,
		Example: `
			> SET state idle
			OK
			> SUBSTR state 0 1
			"id"`,
	}}
}

func appendString(c *engine.Call, args [][]byte) error {
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	return overwrite(c, args[0], value.Len(), value.Len(), args[1])
}

func setRange(c *engine.Call, args [][]byte) error {
	start, err := engine.ParseInt(args[1])
	if err != nil {
		return err
	}
	if start < 0 {
		return errRangeOffset
	}
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	if len(args[2]) == 0 {
		c.Reply.Int(int64(value.Len()))
		return nil
	}
	return overwrite(c, args[0], value.Len(), uint64(start), args[2])
}

// overwrite puts p at start in a string of the given length, and replies with the new length.
func overwrite(c *engine.Call, key []byte, length, start uint64, p []byte) error {
	end := start + uint64(len(p))
	if end > engine.MaxStringBytes {
		return errStringSize
	}
	if err := stringtype.SetRange(c.Tx.Key(key), start, p); err != nil {
		return err
	}
	c.Reply.Int(int64(max(length, end)))
	return nil
}

func getRange(c *engine.Call, args [][]byte) error {
	first, err := engine.ParseInt(args[1])
	if err != nil {
		return err
	}
	last, err := engine.ParseInt(args[2])
	if err != nil {
		return err
	}
	value, _, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	start, n := span.Span{Start: first, End: last}.Bytes(value.Len())
	return c.ReplyRange(value, start, n)
}
