package resp

import "github.com/bitroll/bitroll/internal/quoting"

// splitInline appends the words of an inline request to args, by Redis's rules.
// The line ends with its LF. Its words are decoded in place.
func splitInline(args [][]byte, line []byte) ([][]byte, error) {
	for {
		for len(line) > 0 && isSpace(rune(line[0])) {
			line = line[1:]
		}
		if len(line) == 0 {
			return args, nil
		}
		word, rest, err := quoting.CutWord(line, isSpace)
		if err != nil {
			return args, errQuotes
		}
		args, line = append(args, word), rest
	}
}

func isSpace(c rune) bool { return c == ' ' || '\t' <= c && c <= '\r' }
