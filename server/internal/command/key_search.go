package command

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/bitroll/bitroll/server/internal/glob"
	"github.com/bitroll/bitroll/storage"
)

func keySearchCommands() []command {
	return []command{{
		name:    "KEYS",
		syntax:  "pattern",
		summary: "Returns the keys that match a glob. Writers to the database wait meanwhile, which they do not for SCAN.",
		arity:   2,
		flags:   readOnly | wholeDatabase,
		run:     listKeys,
		example: `
			> MSET sign:7 a state b
			OK
			> KEYS sign:*
			1) "sign:7"`,
	}, {
		name:    "SCAN",
		syntax:  "cursor [MATCH pattern] [COUNT count] [TYPE type]",
		summary: "Returns the next cursor and some keys. A walk from cursor 0 back to 0 meets each key that exists throughout exactly once.",
		arity:   -2,
		flags:   readOnly | surveys,
		run:     scanKeys,
		example: `
			> MSET sign:7 a state b
			OK
			> SCAN 0 MATCH sign:*
			1) "0"
			2) 1) "sign:7"`,
	}, {
		name:    "RANDOMKEY",
		summary: "Returns a key at random, or nil if there is none.",
		arity:   1,
		flags:   readOnly | surveys,
		run:     randomKey,
		example: `
			> SET state idle
			OK
			> RANDOMKEY
			"state"`,
	}}
}

func listKeys(c *call, args [][]byte) error {
	pattern, err := parsePattern(args[0])
	if err != nil {
		return err
	}
	found, _, err := c.findKeys(0, scanOptions{count: math.MaxInt, pattern: pattern, hasPattern: true})
	if err != nil {
		return err
	}
	c.replyKeys(found)
	return nil
}

func scanKeys(c *call, args [][]byte) error {
	cursor, err := parseCursor(args[0])
	if err != nil {
		return err
	}
	opts, err := parseScanOptions(args[1:], true)
	if err != nil {
		return err
	}
	found, next, err := c.findKeys(cursor, opts)
	if err != nil {
		return err
	}
	c.replyCursor(next)
	c.replyKeys(found)
	return nil
}

// A keyList holds keys until their number is known, each after its length.
type keyList struct {
	packed []byte
	count  int
}

// findKeys takes one step of a walk. The list is valid until c.buffer is next used.
func (c *call) findKeys(cursor uint64, opts scanOptions) (found keyList, next uint64, err error) {
	found.packed = c.buffer[:0]
	typeName := string(excerpt(opts.typeName, maxExcerpt))
	fits := func() bool { return len(found.packed) <= c.engine.bounds.replies }
	collect := func(key []byte, kind storage.Kind) {
		if fits() && (!opts.hasType || strings.EqualFold(typeName, kind.String())) && opts.matches(key) {
			found.packed = append(binary.AppendUvarint(found.packed, uint64(len(key))), key...)
			found.count++
		}
	}
	if key, ok := glob.Literal(opts.pattern); ok && opts.hasPattern && cursor == 0 {
		// Only one place in the walk can match.
		_, err = c.tx.Scan(c.tx.CursorAt(key), 1, collect)
	} else {
		next, err = c.tx.Scan(cursor, opts.count, collect)
	}
	if !fits() {
		return keyList{}, 0, errReplyTooLong
	}
	if cap(found.packed) <= maxCopyBytes {
		c.buffer = found.packed
	}
	return found, next, err
}

func (c *call) replyKeys(list keyList) {
	c.reply.Array(list.count)
	for rest := list.packed; len(rest) > 0; {
		length, start := binary.Uvarint(rest)
		end := start + int(length)
		c.reply.Bulk(rest[start:end])
		rest = rest[end:]
	}
}

func randomKey(c *call, _ [][]byte) error {
	key, ok, err := c.tx.RandomKey()
	switch {
	case err != nil:
		return err
	case ok:
		c.reply.Bulk(key)
	default:
		c.reply.Null()
	}
	return nil
}
