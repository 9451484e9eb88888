package keys

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/glob"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

func searchCommands() []engine.Command {
	return []engine.Command{{
		Name:    "KEYS",
		Syntax:  "pattern",
		Summary: "Returns the keys that match a glob. Writers to the database wait meanwhile, which they do not for SCAN.",
		Arity:   2,
		Flags:   engine.ReadOnly | engine.WholeDatabase,
		Run:     listKeys,
		Example: `
			> MSET sign:7 a state b
			OK
			> KEYS sign:*
			1) "sign:7"`,
	}, {
		Name:    "SCAN",
		Syntax:  "cursor [MATCH pattern] [COUNT count] [TYPE type]",
		Summary: "Returns the next cursor and some keys. A walk from cursor 0 back to 0 meets each key that exists throughout exactly once.",
		Arity:   -2,
		Flags:   engine.ReadOnly | engine.ReadsUnnamed,
		Run:     scanKeys,
		Example: `
			> MSET sign:7 a state b
			OK
			> SCAN 0 MATCH sign:*
			1) "0"
			2) 1) "sign:7"`,
	}, {
		Name:    "RANDOMKEY",
		Summary: "Returns a key at random, or nil if there is none.",
		Arity:   1,
		Flags:   engine.ReadOnly | engine.ReadsUnnamed,
		Run:     randomKey,
		Example: `
			> SET state idle
			OK
			> RANDOMKEY
			"state"`,
	}}
}

func listKeys(c *engine.Call, args [][]byte) error {
	pattern, err := scan.ParsePattern(args[0])
	if err != nil {
		return err
	}
	found, _, err := findKeys(c, 0, scan.Options{Count: math.MaxInt, Pattern: pattern, HasPattern: true})
	if err != nil {
		return err
	}
	replyKeys(c, found)
	return nil
}

func scanKeys(c *engine.Call, args [][]byte) error {
	cursor, err := scan.ParseCursor(args[0])
	if err != nil {
		return err
	}
	opts, err := scan.ParseOptions(args[1:], "TYPE")
	if err != nil {
		return err
	}
	found, next, err := findKeys(c, cursor, opts)
	if err != nil {
		return err
	}
	scan.ReplyCursor(c, next)
	replyKeys(c, found)
	return nil
}

// A keyList holds keys until their number is known, each after its length.
type keyList struct {
	packed []byte
	count  int
}

// findKeys takes one step of a walk. The list is valid until c.Buffer is next used.
func findKeys(c *engine.Call, cursor uint64, opts scan.Options) (found keyList, next uint64, err error) {
	found.packed = c.Buffer[:0]
	typeName := string(engine.Excerpt(opts.TypeName, engine.MaxExcerpt))
	fits := func() bool { return len(found.packed) <= c.MaxReplyBytes() }
	collect := func(key []byte, kind value.Kind) {
		if fits() && (!opts.HasType || strings.EqualFold(typeName, types.Name(kind))) && opts.Matches(key) {
			found.packed = append(binary.AppendUvarint(found.packed, uint64(len(key))), key...)
			found.count++
		}
	}
	if key, ok := glob.Literal(opts.Pattern); ok && opts.HasPattern && cursor == 0 {
		// Only one place in the walk can match.
		_, err = c.Tx.Scan(c.Tx.CursorAt(key), 1, collect)
	} else {
		next, err = c.Tx.Scan(cursor, opts.Count, collect)
	}
	if !fits() {
		return keyList{}, 0, engine.ErrReplyTooLong
	}
	if cap(found.packed) <= engine.MaxCopyBytes {
		c.Buffer = found.packed
	}
	return found, next, err
}

func replyKeys(c *engine.Call, list keyList) {
	c.Reply.Array(list.count)
	for rest := list.packed; len(rest) > 0; {
		length, start := binary.Uvarint(rest)
		end := start + int(length)
		c.Reply.Bulk(rest[start:end])
		rest = rest[end:]
	}
}

func randomKey(c *engine.Call, _ [][]byte) error {
	key, ok, err := c.Tx.RandomKey()
	switch {
	case err != nil:
		return err
	case ok:
		c.Reply.Bulk(key)
	default:
		c.Reply.Null()
	}
	return nil
}
