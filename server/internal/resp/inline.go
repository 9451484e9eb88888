package resp

import (
	"encoding/hex"
	"strings"
)

// splitInline appends the words of an inline request to args, by Redis's rules.
// The line ends with its LF. Quotes and escapes are decoded in place, which
// works because no word grows by it.
func splitInline(args [][]byte, line []byte) ([][]byte, error) {
	for {
		for len(line) > 0 && isSpace(line[0]) {
			line = line[1:]
		}
		if len(line) == 0 {
			return args, nil
		}
		word, rest, ok := cutWord(line)
		if !ok {
			return args, errQuotes
		}
		args, line = append(args, word), rest
	}
}

// cutWord takes plain bytes up to a separator, or through a quoted part.
func cutWord(line []byte) (word, rest []byte, ok bool) {
	for i, c := range line {
		switch c {
		case ' ', '\t', '\r', '\n':
			return line[:i], line[i:], true
		case '"', '\'':
			return appendQuoted(line[:i], line[i+1:], c)
		}
	}
	return line, nil, true
}

// appendQuoted decodes text up to the closing quote, which must end the word.
func appendQuoted(word, text []byte, quote byte) (_, rest []byte, ok bool) {
	for len(text) > 1 {
		c, size := text[0], 1
		switch c {
		case quote:
			return word, text[1:], isSpace(text[1])
		case '\\':
			c, size = unescape(text, quote)
		}
		word, text = append(word, c), text[size:]
	}
	return nil, nil, false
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

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
