package bitmaps

import (
	"errors"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	errLooksLike32   engine.Error = "ERR this looks like the 32-bit format; pass 32"
	errLooksLike64   engine.Error = "ERR this looks like the 64-bit format; pass 64"
	errExportNeeds64 engine.Error = "ERR the bitmap has offsets from 2^32, which the 32-bit format cannot hold; pass 64"
	errExportTooLong engine.Error = "ERR the export would be longer than 512 MB; read the bitmap in pages with BITMAP.RANGE and LIMIT"
)

func portableCommands() []engine.Command {
	return []engine.Command{{
		Name:    "BITMAP.EXPORT",
		Syntax:  "key [32|64]",
		Summary: "Returns the set bits in the portable Roaring format, 32-bit by default, or nil if the key does not exist.",
		Arity:   -2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     exportBitmap,
		Example: `
			> SETBIT online 5 1
			(integer) 0
			> BITMAP.EXPORT online
			":0\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x05\x00"`,
	}, {
		Name:   "BITMAP.IMPORT",
		Syntax: "key payload [32|64] [MERGE]",
		Summary: "Replaces the key and its expiry with a bitmap in the portable Roaring format, 32-bit by default, " +
			"and returns the resulting count. MERGE adds the bits to the key instead, and keeps its expiry.",
		Arity: -3,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write | engine.Expands,
		Run:   importBitmap,
		Example: `
			> SETBIT online 9 1
			(integer) 0
			> BITMAP.IMPORT online ":0\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x05\x00" MERGE
			(integer) 2
			> GETBIT online 5
			(integer) 1`,
	}}
}

func exportBitmap(c *engine.Call, args [][]byte) error {
	format, merge, err := parsePortableOptions(args[1:])
	if err != nil || merge {
		return engine.ErrSyntax
	}
	value, exists, err := stringtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	if !exists {
		c.Reply.Null()
		return nil
	}
	payload, err := value.Export(format, engine.MaxStringBytes)
	switch {
	case errors.Is(err, bitmap.ErrNeeds64):
		return errExportNeeds64
	case errors.Is(err, bitmap.ErrExportTooLong):
		return errExportTooLong
	case err != nil:
		return err
	case len(payload) > engine.MaxCopyBytes:
		c.Reply.Pin(cap(payload), 0)
		c.Reply.BulkFrom(exportedPayload(payload), 0, uint64(len(payload)))
	default:
		c.Reply.Bulk(payload)
	}
	return nil
}

// exportedPayload is a payload that is sent from where it lies.
type exportedPayload []byte

func (p exportedPayload) AppendRange(dst []byte, start, n uint64) []byte {
	return append(dst, p[start:start+n]...)
}

func importBitmap(c *engine.Call, args [][]byte) error {
	format, merge, err := parsePortableOptions(args[2:])
	if err != nil {
		return err
	}
	store := stringtype.Import
	if merge {
		store = stringtype.MergeImport
	}
	count, err := store(c.Tx.Key(args[0]), args[1], format)
	switch {
	case errors.Is(err, bitmap.ErrOtherFormat) && format == bitmap.Portable32:
		return errLooksLike64
	case errors.Is(err, bitmap.ErrOtherFormat):
		return errLooksLike32
	case err != nil:
		return err
	}
	c.Reply.Int(int64(count))
	return nil
}

// parsePortableOptions reads a format and MERGE, in either order.
func parsePortableOptions(args [][]byte) (format bitmap.Format, merge bool, err error) {
	format = bitmap.Portable32
	formatGiven := false
	for _, arg := range args {
		switch {
		case engine.Is(arg, "MERGE"):
			merge = true
		case engine.Is(arg, "32") && !formatGiven:
			formatGiven = true
		case engine.Is(arg, "64") && !formatGiven:
			format, formatGiven = bitmap.Portable64, true
		default:
			return 0, false, engine.ErrSyntax
		}
	}
	return format, merge, nil
}
