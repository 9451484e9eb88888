package command

import (
	"bytes"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/glob"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errCursor   replyError = "ERR invalid cursor"
	errNoValues replyError = "ERR NOVALUES option can only be used in HSCAN"
	errPattern  replyError = "ERR a pattern may have at most 1024 bytes in a row after a star, or in a class"

	defaultScanCount = 10
	maxScanCount     = 1 << 30 // COUNT is a hint, and this one leaves room for arithmetic
)

// parseCursor is as lax as Redis, which reads with C's strtoull.
func parseCursor(arg []byte) (uint64, error) {
	text := excerpt(arg, len(arg))
	if n, ok := resp.ParseInt(text); ok && n < 0 {
		return 0, errCursor
	}
	digits, negative := bytes.CutPrefix(bytes.TrimLeft(text, " \t\n\v\f\r"), []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	cursor, err := strconv.ParseUint(string(digits), 10, 64)
	if err != nil {
		return 0, errCursor
	}
	if negative {
		return -cursor, nil
	}
	return cursor, nil
}

// scanOptions is what follows the cursor of SCAN or SSCAN.
type scanOptions struct {
	count    int
	pattern  []byte
	typeName []byte

	hasPattern, hasType bool
}

// parseScanOptions reads MATCH and COUNT, and TYPE if typed.
func parseScanOptions(args [][]byte, typed bool) (scanOptions, error) {
	opts := scanOptions{count: defaultScanCount}
	for ; len(args) > 0; args = args[2:] {
		switch {
		case is(args[0], "NOVALUES"):
			return opts, errNoValues
		case len(args) < 2:
			return opts, errSyntax
		case is(args[0], "COUNT"):
			count, err := parseInt(args[1])
			if err != nil {
				return opts, err
			}
			if count < 1 {
				return opts, errSyntax
			}
			opts.count = int(min(count, maxScanCount))
		case is(args[0], "MATCH"):
			pattern, err := parsePattern(args[1])
			if err != nil {
				return opts, err
			}
			opts.pattern, opts.hasPattern = pattern, true
		case is(args[0], "TYPE") && typed:
			opts.typeName, opts.hasType = args[1], true
		default:
			return opts, errSyntax
		}
	}
	return opts, nil
}

func parsePattern(arg []byte) ([]byte, error) {
	pattern, ok := glob.Bound(arg)
	if !ok {
		return nil, errPattern
	}
	return pattern, nil
}

func (opts *scanOptions) matches(name []byte) bool {
	return !opts.hasPattern || glob.Match(opts.pattern, name)
}
