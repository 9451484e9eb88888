package lua

import (
	"math"
	"strconv"
	"strings"
)

// Redis leaves these conversions to C, so they follow C on x86-64 Linux.

// cString returns as much of s as C would see.
func cString(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}

const spaces = " \t\n\v\f\r"

func isSpace(c byte) bool     { return c == ' ' || '\t' <= c && c <= '\r' }
func isSpaceRune(r rune) bool { return strings.ContainsRune(spaces, r) }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isLower(c byte) bool     { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool     { return 'A' <= c && c <= 'Z' }

func toLower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

func toUpper(c byte) byte {
	if isLower(c) {
		return c - ('a' - 'A')
	}
	return c
}

// digitValue returns a digit's value in the bases up to 36, or else 36.
func digitValue(c byte) int {
	switch c = toLower(c); {
	case isDigit(c):
		return int(c - '0')
	case isLower(c):
		return int(c-'a') + 10
	}
	return 36
}

// byteAt returns s[i], or past the end the zero that C would find.
func byteAt(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func skipDigits(s string, i, base int) int {
	for digitValue(byteAt(s, i)) < base {
		i++
	}
	return i
}

func skipSign(s string, i int) int {
	if c := byteAt(s, i); c == '-' || c == '+' {
		return i + 1
	}
	return i
}

// truncate converts to an integer. What does not fit becomes the smallest.
func truncate(f float64) int64 {
	if -(1<<63) <= f && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

func truncateUnsigned(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(truncate(f-1<<63)) ^ 1<<63
	}
	return uint64(truncate(f))
}

// numberValue spares small integers an allocation.
func numberValue(f float64) value {
	if 0 < f && f < smallIntegers && float64(int(f)) == f {
		return library.integers[int(f)]
	}
	return number(f)
}

func toNumber(v value) (float64, bool) {
	switch v := v.(type) {
	case number:
		return float64(v), true
	case str:
		return parseNumber(string(v))
	}
	return 0, false
}

func parseNumber(s string) (float64, bool) {
	s = trimSpaces(s)
	f, length := scanNumber(s)
	return f, length > 0 && length == len(s)
}

func trimSpaces(s string) string {
	s = cString(s)
	if s != "" && (isSpace(s[0]) || isSpace(s[len(s)-1])) {
		return strings.Trim(s, spaces)
	}
	return s
}

// scanNumber reads the longest number at the start of s, as strtod does.
func scanNumber(s string) (f float64, length int) {
	start := skipSign(s, 0)
	base, exponentMark := 10, byte('e')
	if byteAt(s, start) == '0' && toLower(byteAt(s, start+1)) == 'x' {
		base, exponentMark, start = 16, 'p', start+2
	}
	end := skipDigits(s, start, base)
	digits := end - start
	if byteAt(s, end) == '.' {
		fractionEnd := skipDigits(s, end+1, base)
		digits, end = digits+fractionEnd-end-1, fractionEnd
	}
	switch {
	case digits == 0 && base == 16:
		return scanNumber(s[:start-1])
	case digits == 0:
		return scanNonFinite(s, start)
	}

	text := s[:end]
	if exponent := skipSign(s, end+1); toLower(byteAt(s, end)) == exponentMark && isDigit(byteAt(s, exponent)) {
		end = skipDigits(s, exponent, 10)
		text = s[:end]
	} else if base == 16 {
		text += "p0"
	}
	f, _ = strconv.ParseFloat(text, 64) // out of range, it is infinite
	return f, end
}

func scanNonFinite(s string, start int) (f float64, length int) {
	for _, word := range [...]string{"infinity", "inf", "nan"} {
		if hasPrefixFold(s[start:], word) {
			if f, _ = strconv.ParseFloat(word, 64); s[0] == '-' {
				f = math.Copysign(f, -1)
			}
			return f, start + len(word)
		}
	}
	return 0, 0
}

// parseUnsigned reads a whole string as strtoul does.
func parseUnsigned(s string, base int) (uint64, bool) {
	s = trimSpaces(s)
	digits := s[skipSign(s, 0):]
	if base == 16 && hasPrefixFold(digits, "0x") {
		digits = digits[2:]
	}
	if digits == "" || skipDigits(digits, 0, base) < len(digits) {
		return 0, false
	}
	n, tooLarge := strconv.ParseUint(digits, base, 64)
	if tooLarge == nil && s[0] == '-' {
		n = -n
	}
	return n, true
}

// luaPrecision is the number of digits that Lua writes.
const luaPrecision = 14

func toString(v value) (string, bool) {
	switch v := v.(type) {
	case str:
		return string(v), true
	case number:
		if n := truncate(float64(v)); number(n) == v && 0 < n && n < 1e14 {
			return strconv.FormatInt(n, 10), true
		}
		return string(appendFloat(make([]byte, 0, 32), float64(v), 'g', luaPrecision)), true
	}
	return "", false
}

// display is tostring without metamethods.
func display(v value) string {
	if s, ok := toString(v); ok {
		return s
	}
	return v.String()
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// appendFloat is printf's %e, %f or %g.
func appendFloat(dst []byte, f float64, verb byte, precision int) []byte {
	if isFinite(f) {
		return strconv.AppendFloat(dst, f, verb, precision, 64)
	}
	if math.Signbit(f) {
		dst = append(dst, '-')
	}
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	return append(dst, "inf"...)
}
