// Package quoting reads words as Redis quotes them, in inline requests and in redis.conf.
package quoting

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"
)

// These complete "the line has ...". They quote nothing, since the line may
// hold a password.
var (
	ErrOpenQuote  = errors.New("a quote that is not closed")
	ErrAfterQuote = errors.New("text straight after a closing quote")
)

// CutWord reads the word that line starts with: bare text, which may end in a
// quoted part. It decodes quotes and escapes in place, which works because no
// word grows by it. As in Redis, \v and \f do not end bare text.
func CutWord(line []byte, isSpace func(rune) bool) (word, rest []byte, err error) {
	end := bytes.IndexFunc(line, func(r rune) bool { return isQuote(r) || isSpace(r) && r != '\v' && r != '\f' })
	if end < 0 {
		return line, nil, nil
	}
	if !isQuote(rune(line[end])) {
		return line[:end], line[end:], nil
	}
	word, rest, err = appendQuoted(line[:end], line[end+1:], line[end])
	if next, size := utf8.DecodeRune(rest); size > 0 && !isSpace(next) {
		return nil, nil, ErrAfterQuote
	}
	return word, rest, err
}

func isQuote(r rune) bool { return r == '"' || r == '\'' }

// appendQuoted decodes text up to the closing quote.
func appendQuoted(word, text []byte, quote byte) (_, rest []byte, err error) {
	for len(text) > 0 {
		c, size := text[0], 1
		switch {
		case c == quote:
			return word, text[1:], nil
		case c == '\\' && len(text) > 1:
			c, size = unescape(text, quote)
		}
		word, text = append(word, c), text[size:]
	}
	return nil, nil, ErrOpenQuote
}

// unescape decodes the backslash that starts text, which has two bytes or more.
func unescape(text []byte, quote byte) (c byte, size int) {
	if quote == '\'' {
		if text[1] == quote {
			return quote, 2
		}
		return '\\', 1
	}
	if text[1] == 'x' && len(text) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], text[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}
