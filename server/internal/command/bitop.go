package command

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/storage"
)

const (
	errNotSources replyError = "ERR BITOP NOT must be called with a single source key."
	errNotTooLong replyError = "ERR BITOP NOT takes a source of at most 2^32 bits (512 MB); count its clear bits with BITMAP.COUNT NOT, or subtract it from another bitmap with BITOP DIFF"
)

func bitopCommands() []command {
	return []command{{
		name:   "BITOP",
		syntax: "(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destkey key [key ...]",
		summary: "Combines bitmaps into destkey and returns its length, that of the longest source. " +
			"DIFF keeps the bits in the first source alone, DIFF1 those in any other but not the first, " +
			"ANDOR those in the first and any other, ONE those in exactly one.",
		arity: -4,
		keys:  slices.Concat(writesKey(2), readsKeysFrom(3)),
		flags: write | expands,
		run:   bitop,
		example: `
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

func bitop(c *call, args [][]byte) error {
	dest, sources := args[1], args[2:]
	op, err := parseBitOp(args[0], len(sources))
	if err != nil {
		return err
	}
	length, err := c.tx.Combine(op, dest, sources)
	if errors.Is(err, storage.ErrTooManyBits) {
		return errNotTooLong
	}
	if err != nil {
		return err
	}
	c.reply.Int(int64(length))
	return nil
}

// parseBitOp reads an operation's name and checks that it takes that many sources.
func parseBitOp(name []byte, sources int) (bitmap.Op, error) {
	op, ok := bitOpNamed(name)
	switch {
	case !ok:
		return 0, errSyntax
	case op == bitmap.Not && sources != 1:
		return 0, errNotSources
	case (op == bitmap.Diff || op == bitmap.Diff1 || op == bitmap.AndOr) && sources < 2:
		return 0, replyError(fmt.Sprintf("ERR BITOP %s must be called with at least two source keys.", bytes.ToUpper(name)))
	}
	return op, nil
}

func bitOpNamed(name []byte) (op bitmap.Op, ok bool) {
	switch {
	case is(name, "AND"):
		return bitmap.And, true
	case is(name, "OR"):
		return bitmap.Or, true
	case is(name, "XOR"):
		return bitmap.Xor, true
	case is(name, "NOT"):
		return bitmap.Not, true
	case is(name, "DIFF"):
		return bitmap.Diff, true
	case is(name, "DIFF1"):
		return bitmap.Diff1, true
	case is(name, "ANDOR"):
		return bitmap.AndOr, true
	case is(name, "ONE"):
		return bitmap.One, true
	}
	return 0, false
}
