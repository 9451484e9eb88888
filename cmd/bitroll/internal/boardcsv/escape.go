package boardcsv

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shownDigits is the longest number that Excel shows, and so saves, without an exponent.
const shownDigits = 11

// readAsValue matches the words that a spreadsheet turns into a truth value or a date.
var readAsValue = regexp.MustCompile(`(?i)^(true|false|wahr|falsch|vrai|faux|verdadero|falso|` +
	`((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*[-/. ]*\d.*))$`)

// escape returns a cell that a spreadsheet neither runs nor changes, and that needs
// no quotes: the name itself if it can be, else an apostrophe and the name with %XX
// for awkward bytes.
func escape(name string) string {
	if isPlain(name) {
		return name
	}
	var cell strings.Builder
	cell.WriteByte('\'')
	for i := 0; i < len(name); {
		r, size := utf8.DecodeRuneInString(name[i:])
		if isAwkward(r) || r == '%' || r == ' ' && i+size == len(name) {
			for _, b := range []byte(name[i : i+size]) {
				fmt.Fprintf(&cell, "%%%02X", b)
			}
		} else {
			cell.WriteRune(r)
		}
		i += size
	}
	return cell.String()
}

// unescape is the inverse of escape. It also drops the apostrophe that other
// programs put before a number, but leaves 'tis alone.
func unescape(cell string) (name string, isEscaped bool) {
	cell = strings.TrimSpace(cell)
	text, marked := strings.CutPrefix(cell, "'")
	if !marked {
		return "", false
	}
	name, err := url.PathUnescape(text)
	return name, err == nil && (isNumber(text) || escape(name) == cell)
}

func isPlain(name string) bool {
	if isNumber(name) {
		return len(name) <= shownDigits && (name[0] != '0' || name == "0")
	}
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case isMissing(name) || strings.ContainsFunc(name, isAwkward) || strings.HasSuffix(name, " "):
		return false
	case unicode.IsLetter(first):
		return !readAsValue.MatchString(name)
	}
	return isLongHex(name)
}

// isAwkward reports whether r is unprintable, or ends a cell in some locale.
func isAwkward(r rune) bool {
	return r == utf8.RuneError || r == '"' || !unicode.IsPrint(r) || strings.ContainsRune(separators, r)
}

// isLongHex matches hashes and UUIDs that are no number, date or time.
func isLongHex(name string) bool {
	return len(name) >= 16 && name[0] != '-' && strings.Trim(name, "0123456789abcdefABCDEF-") == "" &&
		strings.ContainsAny(name, "abcdfABCDF")
}
