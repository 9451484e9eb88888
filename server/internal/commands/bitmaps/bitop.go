package bitmaps

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	errNotSources engine.Error = "ERR BITOP NOT must be called with a single source key."
	errNotTooLong engine.Error = "ERR BITOP NOT takes a source of at most 2^32 bits (512 MB); count its clear bits with BITMAP.COUNT NOT, or subtract it from another bitmap with BITOP DIFF"
)

func bitopCommands() []engine.Command {
	return []engine.Command{{
		Name:   "BITOP",
		Syntax: "(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destkey key [key ...]",
		Summary: "Combines bitmaps into destkey and returns its length, that of the longest source. " +
			"DIFF keeps the bits in the first source alone, DIFF1 those in any other but not the first, " +
			"ANDOR those in the first and any other, ONE those in exactly one.",
		Arity: -4,
		Keys:  slices.Concat(engine.WritesKey(2), engine.ReadsKeysFrom(3)),
		Flags: engine.Write | engine.Expands,
		Run:   bitop,
		Example: `
			> SET monday "\xf0"
			OK
			> SET tuesday "\x3c"
			OK
			> BITOP AND both monday tuesday
			(integer) 1
			> BITCOUNT both
			(integer) 2
			> BITOP DIFF left monday tuesday
			(integer) 1
			> GET left
			"\xc0"`,
	}}
}

func bitop(c *engine.Call, args [][]byte) error {
	dest, sources := args[1], args[2:]
	op, err := parseBitOp(args[0], len(sources))
	if err != nil {
		return err
	}
	length, err := stringtype.Combine(op, c.Tx.Key(dest), c.Tx.Keys(sources))
	if errors.Is(err, stringtype.ErrTooManyBits) {
		return errNotTooLong
	}
	if err != nil {
		return err
	}
	c.Reply.Int(int64(length))
	return nil
}

// parseBitOp reads an operation's name and checks that it takes that many sources.
func parseBitOp(name []byte, sources int) (bitmap.Op, error) {
	op, ok := bitOpNamed(name)
	switch {
	case !ok:
		return 0, engine.ErrSyntax
	case op == bitmap.Not && sources != 1:
		return 0, errNotSources
	case (op == bitmap.Diff || op == bitmap.Diff1 || op == bitmap.AndOr) && sources < 2:
		return 0, engine.Error(fmt.Sprintf("ERR BITOP %s must be called with at least two source keys.", bytes.ToUpper(name)))
	}
	return op, nil
}

func bitOpNamed(name []byte) (op bitmap.Op, ok bool) {
	switch {
	case engine.Is(name, "AND"):
		return bitmap.And, true
	case engine.Is(name, "OR"):
		return bitmap.Or, true
	case engine.Is(name, "XOR"):
		return bitmap.Xor, true
	case engine.Is(name, "NOT"):
		return bitmap.Not, true
	case engine.Is(name, "DIFF"):
		return bitmap.Diff, true
	case engine.Is(name, "DIFF1"):
		return bitmap.Diff1, true
	case engine.Is(name, "ANDOR"):
		return bitmap.AndOr, true
	case engine.Is(name, "ONE"):
		return bitmap.One, true
	}
	return 0, false
}
