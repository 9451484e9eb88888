package config

import (
	"bytes"
	"errors"
	"unicode"

	"github.com/bitroll/bitroll/internal/quoting"
)

// errCurlyQuote completes "the line has ...", as the errors of package quoting do.
var errCurlyQuote = errors.New(`a curly quote; use " or '`)

// splitWords splits a line by Redis's rules. Beyond those, any Unicode space
// separates, and a comment may follow a value; a first value can still start
// with #, as a password might.
func splitWords(text string) (words []string, err error) {
	for line := []byte(text); ; {
		line = bytes.TrimLeftFunc(line, unicode.IsSpace)
		if len(line) == 0 || line[0] == '#' && len(words) != 1 {
			return words, nil
		}
		if bytes.IndexAny(line, "“”‘’„") == 0 {
			return nil, errCurlyQuote
		}
		var word []byte
		if word, line, err = quoting.CutWord(line, unicode.IsSpace); err != nil {
			return nil, err
		}
		words = append(words, string(word))
	}
}
