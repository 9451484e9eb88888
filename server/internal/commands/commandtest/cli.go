package commandtest

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// SplitLine splits a line at spaces. A word in double quotes may hold spaces
// and escapes such as \n and \xff.
func SplitLine(line string) [][]byte {
	var words [][]byte
	for line = strings.TrimLeft(line, " "); line != ""; line = strings.TrimLeft(line, " ") {
		var word string
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			word, _ = strconv.Unquote(quoted)
			line = line[len(quoted):]
		} else {
			word, line, _ = strings.Cut(line, " ")
		}
		words = append(words, []byte(word))
	}
	return words
}

// Render prints the first RESP2 reply in wire as redis-cli does.
func Render(wire []byte) (printed string, rest []byte) {
	header, rest, _ := bytes.Cut(wire, []byte("\r\n"))
	if len(header) == 0 {
		return "(no reply)", rest
	}
	text := string(header[1:])
	switch header[0] {
	case '+':
		return text, rest
	case '-':
		return "(error) " + text, rest
	case ':':
		return "(integer) " + text, rest
	}
	n, _ := strconv.Atoi(text)
	switch {
	case n < 0:
		return "(nil)", rest
	case header[0] == '$':
		return Quote(rest[:n]), rest[n+len("\r\n"):]
	}
	items := make([]string, n)
	for i := range items {
		items[i], rest = Render(rest)
	}
	return Numbered(items...), rest
}

// Numbered prints an array of printed items.
func Numbered(items ...string) string {
	if len(items) == 0 {
		return "(empty array)"
	}
	width := len(strconv.Itoa(len(items)))
	indent := "\n" + strings.Repeat(" ", width+len(") "))
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = fmt.Sprintf("%*d) %s", width, i+1, strings.ReplaceAll(item, "\n", indent))
	}
	return strings.Join(lines, "\n")
}

// Integer prints an integer reply.
func Integer[N int | int64 | uint64](n N) string { return fmt.Sprintf("(integer) %d", n) }

// Quote prints a bulk reply, in a form that SplitLine reads back.
func Quote(p []byte) string {
	const escaped, escapes, hex = "\\\"\n\r\t\a\b", `\"nrtab`, "0123456789abcdef"
	out := []byte{'"'}
	for _, b := range p {
		switch i := strings.IndexByte(escaped, b); {
		case i >= 0:
			out = append(out, '\\', escapes[i])
		case ' ' <= b && b <= '~':
			out = append(out, b)
		default:
			out = append(out, '\\', 'x', hex[b>>4], hex[b&15])
		}
	}
	return string(append(out, '"'))
}
