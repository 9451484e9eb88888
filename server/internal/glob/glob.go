// Package glob matches bytes against Redis's patterns.
//
//	?       any byte
//	*       any bytes, or none
//	[abc]   one of these bytes; [^abc] is any other, and [a-c] a range
//	\x      x itself
//
// Every pattern is valid: a class that is never closed ends with the pattern.
// Matching takes no memory, and at worst the product of the two lengths in time.
package glob

import "bytes"

// Match reports whether pattern matches all of s. As in Redis's KEYS, the
// empty string matches only the patterns "" and "*".
func Match(pattern, s []byte) bool {
	if len(s) == 0 {
		return len(pattern) == 0 || string(pattern) == "*"
	}
	// All but a star match one byte, so only the latest star needs a second try.
	afterStar, starEnd := -1, 0
	p := 0
	for i := 0; i < len(s); {
		if p < len(pattern) && pattern[p] == '*' {
			if p++; p == len(pattern) {
				return true
			}
			afterStar, starEnd = p, i
		} else if width, ok := matchByte(pattern[p:], s[i]); ok {
			p, i = p+width, i+1
		} else if afterStar >= 0 {
			starEnd++
			p, i = afterStar, starEnd
		} else {
			return false
		}
	}
	return len(bytes.TrimLeft(pattern[p:], "*")) == 0
}

// MatchFold is like Match, but ignores the case of ASCII letters.
func MatchFold(pattern, s []byte) bool { return Match(lower(pattern), lower(s)) }

func lower(s []byte) []byte {
	s = bytes.Clone(s)
	for i, b := range s {
		if 'A' <= b && b <= 'Z' {
			s[i] += 'a' - 'A'
		}
	}
	return s
}

// matchByte matches b against the first element of pattern, which is width bytes long.
func matchByte(pattern []byte, b byte) (width int, ok bool) {
	switch {
	case len(pattern) == 0:
		return 0, false
	case pattern[0] == '[':
		return matchClass(pattern, b)
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, pattern[1] == b
	}
	return 1, pattern[0] == b || pattern[0] == '?'
}

func matchClass(pattern []byte, b byte) (width int, ok bool) {
	rest, negated := bytes.CutPrefix(pattern[1:], []byte("^"))
	for len(rest) > 0 && rest[0] != ']' {
		switch {
		case rest[0] == '\\' && len(rest) > 1:
			ok, rest = ok || rest[1] == b, rest[2:]
		case len(rest) > 2 && rest[1] == '-':
			ok, rest = ok || between(b, rest[0], rest[2]), rest[3:]
		default:
			ok, rest = ok || rest[0] == b, rest[1:]
		}
	}
	return min(len(pattern)-len(rest)+1, len(pattern)), ok != negated
}

// between takes its ends in either order. Like Redis on x86, it compares signed bytes.
func between(b, from, to byte) bool {
	return min(int8(from), int8(to)) <= int8(b) && int8(b) <= max(int8(from), int8(to))
}

// Literal returns the one string that pattern matches, if it has no wildcard or class.
func Literal(pattern []byte) (s []byte, ok bool) {
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '*' || b == '?' || b == '[':
			return nil, false
		case b == '\\' && i+1 < len(pattern):
			i++
		}
		s = append(s, pattern[i])
	}
	return s, true
}
