package command

import (
	"errors"

	"github.com/bitroll/bitroll/bitmap"
)

const (
	errLooksLike32   replyError = "ERR this looks like the 32-bit format; pass 32"
	errLooksLike64   replyError = "ERR this looks like the 64-bit format; pass 64"
	errExportNeeds64 replyError = "ERR the bitmap has offsets from 2^32, which the 32-bit format cannot hold; pass 64"
	errExportTooLong replyError = "ERR the export would be longer than 512 MB; read the bitmap in pages with BITMAP.RANGE and LIMIT"
)

func portableCommands() []command {
	return []command{{
		name:    "BITMAP.EXPORT",
		syntax:  "key [32|64]",
		summary: "Returns the set bits in the portable Roaring format, 32-bit by default, or nil if the key does not exist.",
		arity:   -2,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     exportBitmap,
		example: `
			> SETBIT online 5 1
			(integer) 0
			> BITMAP.EXPORT online
			":0\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x05\x00"`,
	}, {
		name:   "BITMAP.IMPORT",
		syntax: "key payload [32|64] [MERGE]",
		summary: "Replaces the key and its expiry with a bitmap in the portable Roaring format, 32-bit by default, " +
			"and returns the resulting count. MERGE adds the bits to the key instead, and keeps its expiry.",
		arity: -3,
		keys:  writesKey(1),
		flags: write | expands,
		run:   importBitmap,
		example: `
			> SETBIT online 9 1
			(integer) 0
			> BITMAP.IMPORT online ":0\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x05\x00" MERGE
			(integer) 2
			> GETBIT online 5
			(integer) 1`,
	}}
}

func exportBitmap(c *call, args [][]byte) error {
	format, merge, err := parsePortableOptions(args[1:])
	if err != nil || merge {
		return errSyntax
	}
	value, exists, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	if !exists {
		c.reply.Null()
		return nil
	}
	payload, err := value.Export(format, maxStringBytes)
	switch {
	case errors.Is(err, bitmap.ErrNeeds64):
		return errExportNeeds64
	case errors.Is(err, bitmap.ErrExportTooLong):
		return errExportTooLong
	case err != nil:
		return err
	case len(payload) > maxCopyBytes:
		c.reply.Pin(cap(payload), 0)
		c.reply.BulkFrom(exportedPayload(payload), 0, uint64(len(payload)))
	default:
		c.reply.Bulk(payload)
	}
	return nil
}

// exportedPayload is a payload that is sent from where it lies.
type exportedPayload []byte

func (p exportedPayload) AppendRange(dst []byte, start, n uint64) []byte {
	return append(dst, p[start:start+n]...)
}

func importBitmap(c *call, args [][]byte) error {
	format, merge, err := parsePortableOptions(args[2:])
	if err != nil {
		return err
	}
	store := c.tx.Import
	if merge {
		store = c.tx.MergeImport
	}
	count, err := store(args[0], args[1], format)
	switch {
	case errors.Is(err, bitmap.ErrOtherFormat) && format == bitmap.Portable32:
		return errLooksLike64
	case errors.Is(err, bitmap.ErrOtherFormat):
		return errLooksLike32
	case err != nil:
		return err
	}
	c.reply.Int(int64(count))
	return nil
}

// parsePortableOptions reads a format and MERGE, in either order.
func parsePortableOptions(args [][]byte) (format bitmap.Format, merge bool, err error) {
	format = bitmap.Portable32
	formatGiven := false
	for _, arg := range args {
		switch {
		case is(arg, "MERGE"):
			merge = true
		case is(arg, "32") && !formatGiven:
			formatGiven = true
		case is(arg, "64") && !formatGiven:
			format, formatGiven = bitmap.Portable64, true
		default:
			return 0, false, errSyntax
		}
	}
	return format, merge, nil
}
