package lua

import "strings"

// A matcher tries one pattern on one subject, by backtracking. Its methods take an
// offset s in the subject and p in the pattern, and return the match's end or noMatch.
type matcher struct {
	m                *machine
	subject, pattern string
	captures         [32]capture
	count, depth     int
}

type capture struct{ start, length int }

const (
	noMatch = -1

	// Lengths of captures that have none.
	unclosed     = -1
	positionOnly = -2

	maxBacktrackDepth = 10_000
)

// pushMatch pushes the captures, or the whole match if there are none.
func (x *matcher) pushMatch(start, end int) int { return x.pushCaptures(max(x.count, 1), start, end) }

func (x *matcher) pushCaptures(n, start, end int) int {
	for i := range n {
		x.m.vm.Push(x.captured(i, start, end))
	}
	return n
}

func (x *matcher) captured(i, start, end int) value {
	if i >= x.count {
		if i > 0 {
			x.m.fail("invalid capture index")
		}
		return x.m.join(x.subject[start:end])
	}
	c := x.captures[i]
	switch c.length {
	case unclosed:
		x.m.fail("unfinished capture")
	case positionOnly:
		return number(c.start + 1)
	}
	return x.m.join(x.subject[c.start : c.start+c.length])
}

func (x *matcher) cutAnchor() (anchored bool) {
	x.pattern, anchored = strings.CutPrefix(x.pattern, "^")
	return anchored
}

// search finds the first match that starts at from or, unless anchored, later.
func (x *matcher) search(from int, anchored bool) (start, end int) {
	for start = from; start <= len(x.subject); start++ {
		x.count = 0
		if end = x.match(start, 0); end != noMatch || anchored {
			return start, end
		}
	}
	return 0, noMatch
}

func (x *matcher) match(s, p int) int {
	if x.depth++; x.depth > maxBacktrackDepth {
		x.m.fail("pattern too complex")
	}
	x.m.work(1)
	for s != noMatch && p < len(x.pattern) {
		s, p = x.step(s, p)
	}
	x.depth--
	return s
}

// step matches one item and returns where to go on. An item that leaves a choice
// matches all the rest too.
func (x *matcher) step(s, p int) (nextS, nextP int) {
	x.m.work(1)
	done := len(x.pattern)
	switch c, following := x.pattern[p], byteAt(x.pattern, p+1); {
	case c == '(' && following == ')':
		return x.openCapture(s, p+2, positionOnly), done
	case c == '(':
		return x.openCapture(s, p+1, unclosed), done
	case c == ')':
		return x.closeCapture(s, p+1), done
	case c == '$' && p+1 == done:
		return onlyIf(s == len(x.subject), s), done
	case c == '%' && following == 'b':
		return x.balanced(s, p+2), p + 4
	case c == '%' && following == 'f':
		return x.frontier(s, p+2)
	case c == '%' && isDigit(following):
		return x.repeatCapture(s, int(following)-'1'), p + 2
	}

	class := x.classAt(p)
	p += len(class)
	switch byteAt(x.pattern, p) {
	case '?':
		if x.accepts(class, s) {
			if end := x.match(s+1, p+1); end != noMatch {
				return end, done
			}
		}
		return s, p + 1
	case '*':
		return x.longest(class, s, s, p+1), done
	case '+':
		return x.longest(class, s, s+1, p+1), done
	case '-':
		return x.shortest(class, s, p+1), done
	}
	return onlyIf(x.accepts(class, s), s+1), p
}

func onlyIf(ok bool, end int) int {
	if ok {
		return end
	}
	return noMatch
}

// longest repeats a class as far as it can, and backs off no further than least.
func (x *matcher) longest(class string, s, least, p int) int {
	for x.accepts(class, s) {
		s++
	}
	for ; s >= least; s-- {
		if end := x.match(s, p); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (x *matcher) shortest(class string, s, p int) int {
	for ; ; s++ {
		if end := x.match(s, p); end != noMatch || !x.accepts(class, s) {
			return end
		}
	}
}

func (x *matcher) openCapture(s, p, length int) int {
	if x.count == len(x.captures) {
		x.m.fail("too many captures")
	}
	x.captures[x.count] = capture{s, length}
	x.count++
	end := x.match(s, p)
	if end == noMatch {
		x.count--
	}
	return end
}

func (x *matcher) closeCapture(s, p int) int {
	for i := x.count - 1; i >= 0; i-- {
		if c := &x.captures[i]; c.length == unclosed {
			c.length = s - c.start
			end := x.match(s, p)
			if end == noMatch {
				c.length = unclosed
			}
			return end
		}
	}
	x.m.fail("invalid pattern capture")
	return noMatch
}

func (x *matcher) repeatCapture(s, i int) int {
	if i < 0 || i >= x.count || x.captures[i].length == unclosed {
		x.m.fail("invalid capture index")
	}
	c := x.captures[i]
	x.m.work(max(c.length, 0) >> 8)
	return onlyIf(c.length >= 0 && strings.HasPrefix(x.subject[s:], x.subject[c.start:c.start+c.length]), s+c.length)
}

func (x *matcher) balanced(s, p int) int {
	if p+2 > len(x.pattern) {
		x.m.fail("unbalanced pattern")
	}
	opener, closer := x.pattern[p], x.pattern[p+1]
	if byteAt(x.subject, s) != opener {
		return noMatch
	}
	for open := 1; s+1 < len(x.subject); s++ {
		x.m.work(1)
		switch x.subject[s+1] {
		case closer:
			if open--; open == 0 {
				return s + 2
			}
		case opener:
			open++
		}
	}
	return noMatch
}

func (x *matcher) frontier(s, p int) (nextS, nextP int) {
	if byteAt(x.pattern, p) != '[' {
		x.m.fail("missing '[' after '%%f' in pattern")
	}
	set := x.classAt(p)
	var previous byte
	if s > 0 {
		previous = x.subject[s-1]
	}
	return onlyIf(!inSet(set, previous) && inSet(set, byteAt(x.subject, s)), s), p + len(set)
}

// classAt returns the item that matches one byte: a literal, ".", "%x" or "[set]".
func (x *matcher) classAt(p int) string {
	rest := x.pattern[p:]
	switch rest[0] {
	case '%':
		if len(rest) == 1 {
			x.m.fail("malformed pattern (ends with '%%')")
		}
		return rest[:2]
	case '[':
		// The first member may be "]".
		for i := 1 + flagBit(byteAt(rest, 1) == '^'); i < len(rest); {
			if i += 1 + flagBit(rest[i] == '%'); byteAt(rest, i) == ']' {
				x.m.work(i >> 3)
				return rest[:i+1]
			}
		}
		x.m.fail("malformed pattern (missing ']')")
	}
	return rest[:1]
}

func (x *matcher) accepts(class string, s int) bool {
	if x.m.work(1 + len(class)>>3); s >= len(x.subject) {
		return false
	}
	switch c := x.subject[s]; class[0] {
	case '.':
		return true
	case '%':
		return inClass(class[1], c)
	case '[':
		return inSet(class, c)
	default:
		return class[0] == c
	}
}

func inSet(set string, c byte) bool {
	negated := set[1] == '^'
	for i, end := 1+flagBit(negated), len(set)-1; i < end; i++ {
		found := set[i] == c
		switch {
		case set[i] == '%':
			i++
			found = inClass(set[i], c)
		case set[i+1] == '-' && i+2 < end:
			found = set[i] <= c && c <= set[i+2]
			i += 2
		}
		if found {
			return !negated
		}
	}
	return negated
}

// inClass reports whether c matches "%" followed by name.
func inClass(name, c byte) bool {
	var found bool
	switch toLower(name) {
	case 'a':
		found = isLower(toLower(c))
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = isDigit(c)
	case 'l':
		found = isLower(c)
	case 'p':
		found = ' ' < c && c < 0x7f && digitValue(c) == 36
	case 's':
		found = isSpace(c)
	case 'u':
		found = isUpper(c)
	case 'w':
		found = digitValue(c) < 36
	case 'x':
		found = digitValue(c) < 16
	case 'z':
		found = c == 0
	default:
		return name == c
	}
	return found != isUpper(name)
}
