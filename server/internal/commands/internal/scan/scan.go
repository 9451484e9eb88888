// Package scan reads the cursor and the options of SCAN and its relatives.
package scan

import (
	"bytes"
	"cmp"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/glob"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/value"
)

const (
	ErrCursor   engine.Error = "ERR invalid cursor"
	errNoValues engine.Error = "ERR NOVALUES option can only be used in HSCAN"
	errPattern  engine.Error = "ERR a pattern may have at most 1024 bytes in a row after a star, or in a class"

	DefaultScanCount = 10
	maxScanCount     = 1 << 30 // COUNT is a hint, and this one leaves room for arithmetic
)

// ParseCursor is as lax as Redis, which reads with C's strtoull.
func ParseCursor(arg []byte) (uint64, error) {
	text := engine.Excerpt(arg, len(arg))
	if n, ok := resp.ParseInt(text); ok && n < 0 {
		return 0, ErrCursor
	}
	digits, negative := bytes.CutPrefix(bytes.TrimLeft(text, " \t\n\v\f\r"), []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	cursor, err := strconv.ParseUint(string(digits), 10, 64)
	if err != nil {
		return 0, ErrCursor
	}
	if negative {
		return -cursor, nil
	}
	return cursor, nil
}

// Options is what follows the cursor.
type Options struct {
	Count    int
	Pattern  []byte
	TypeName []byte

	HasPattern, HasType, NoValues bool
}

// ParseOptions reads MATCH and COUNT, and a further option: TYPE, NOVALUES or none.
func ParseOptions(args [][]byte, further string) (Options, error) {
	opts := Options{Count: DefaultScanCount}
	for len(args) > 0 {
		switch {
		case engine.Is(args[0], "NOVALUES"):
			if opts.NoValues, args = true, args[1:]; further != "NOVALUES" {
				return opts, errNoValues
			}
			continue
		case len(args) < 2:
			return opts, engine.ErrSyntax
		case engine.Is(args[0], "COUNT"):
			count, err := engine.ParseInt(args[1])
			if err != nil {
				return opts, err
			}
			if count < 1 {
				return opts, engine.ErrSyntax
			}
			opts.Count = int(min(count, maxScanCount))
		case engine.Is(args[0], "MATCH"):
			pattern, err := ParsePattern(args[1])
			if err != nil {
				return opts, err
			}
			opts.Pattern, opts.HasPattern = pattern, true
		case engine.Is(args[0], "TYPE") && further == "TYPE":
			opts.TypeName, opts.HasType = args[1], true
		default:
			return opts, engine.ErrSyntax
		}
		args = args[2:]
	}
	return opts, nil
}

// Begin reads the arguments of SSCAN, HSCAN or ZSCAN. If the key is missing, Redis does
// not look at the options.
func Begin(c *engine.Call, args [][]byte, kind value.Kind, further string) (cursor uint64, opts Options, err error) {
	k := c.Tx.Key(args[0])
	cursor, err = ParseCursor(args[1])
	if err = cmp.Or(err, k.Expect(kind)); err == nil && k.Exists() {
		opts, err = ParseOptions(args[2:], further)
	}
	return cursor, opts, err
}

// Reply sends one page of elements.
func Reply(c *engine.Call, next uint64, found [][]byte) {
	ReplyCursor(c, next)
	c.Reply.Array(len(found))
	c.ReplyEach(found)
}

func ParsePattern(arg []byte) ([]byte, error) {
	pattern, ok := glob.Bound(arg)
	if !ok {
		return nil, errPattern
	}
	return pattern, nil
}

func (opts *Options) Matches(name []byte) bool {
	return !opts.HasPattern || glob.Match(opts.Pattern, name)
}

// ReplyCursor starts a scan's reply. The array of what it found must follow.
func ReplyCursor(c *engine.Call, next uint64) {
	var digits [20]byte
	c.Reply.Array(2)
	c.Reply.Bulk(strconv.AppendUint(digits[:0], next, 10))
}
