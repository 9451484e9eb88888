package config

import (
	"encoding/hex"
	"errors"
	"strings"
	"unicode"
)

// These complete "the line has ...". They quote nothing, since the line may
// hold a password.
var (
	errOpenQuote  = errors.New("a quote that is not closed")
	errAfterQuote = errors.New("text straight after a closing quote")
	errCurlyQuote = errors.New(`a curly quote; use " or '`)
)

// splitWords splits a line by Redis's rules. Beyond those, a comment may follow
// a value; a first value can still start with #, as a password might.
func splitWords(line string) (words []string, err error) {
	for {
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		if line == "" || line[0] == '#' && len(words) != 1 {
			return words, nil
		}
		if strings.IndexAny(line, "“”‘’„") == 0 {
			return nil, errCurlyQuote
		}
		var word string
		if word, line, err = cutWord(line); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
}

// cutWord reads bare text, which may end in a quoted part.
func cutWord(line string) (word, rest string, err error) {
	end := strings.IndexFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '"' || r == '\'' })
	if end < 0 {
		return line, "", nil
	}
	word, rest = line[:end], line[end:]
	if rest[0] != '"' && rest[0] != '\'' {
		return word, rest, nil
	}
	quoted, rest, err := cutQuoted(rest[1:], rest[0])
	if rest != "" && strings.IndexFunc(rest, unicode.IsSpace) != 0 {
		err = errAfterQuote
	}
	return word + quoted, rest, err
}

func cutQuoted(text string, quote byte) (quoted, rest string, err error) {
	var word []byte
	for text != "" {
		char, size := text[0], 1
		switch {
		case char == quote:
			return string(word), text[1:], nil
		case quote == '\'' && strings.HasPrefix(text, `\'`):
			char, size = '\'', 2
		case quote == '"' && char == '\\' && len(text) > 1:
			char, size = unescape(text)
		}
		word, text = append(word, char), text[size:]
	}
	return "", "", errOpenQuote
}

// unescape reads the backslash sequence that text starts with.
func unescape(text string) (char byte, size int) {
	if text[1] == 'x' && len(text) >= 4 {
		if decoded, err := hex.DecodeString(text[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}
