// Package scan reads the cursor and the options of SCAN and its relatives.
package scan

import (
	"bytes"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/glob"
	"github.com/bitroll/bitroll/server/internal/resp"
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

// Options is what follows the cursor of SCAN or SSCAN.
type Options struct {
	Count    int
	Pattern  []byte
	TypeName []byte

	HasPattern, HasType bool
}

// ParseOptions reads MATCH and COUNT, and TYPE if typed.
func ParseOptions(args [][]byte, typed bool) (Options, error) {
	opts := Options{Count: DefaultScanCount}
	for ; len(args) > 0; args = args[2:] {
		switch {
		case engine.Is(args[0], "NOVALUES"):
			return opts, errNoValues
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
		case engine.Is(args[0], "TYPE") && typed:
			opts.TypeName, opts.HasType = args[1], true
		default:
			return opts, engine.ErrSyntax
		}
	}
	return opts, nil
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
