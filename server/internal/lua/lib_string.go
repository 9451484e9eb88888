package lua

import (
	"slices"
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

func stringFunctions() functions {
	return functions{
		"byte":    stringByte,
		"char":    stringChar,
		"find":    stringFind,
		"format":  stringFormat,
		"gfind":   stringGmatch,
		"gmatch":  stringGmatch,
		"gsub":    stringGsub,
		"len":     func(m *machine) int { return m.integers(len(m.stringArg(1))) },
		"lower":   rewriting(eachByte(toLower)),
		"match":   stringMatch,
		"rep":     stringRep,
		"reverse": rewriting(slices.Reverse),
		"sub":     stringSub,
		"upper":   rewriting(eachByte(toUpper)),
	}
}

// rewriting makes a function that returns a changed copy of a string.
func rewriting(change func([]byte)) builtin {
	return func(m *machine) int {
		start := len(m.scratch)
		m.write(m.stringArg(1))
		change(m.scratch[start:])
		return m.results(m.finish(start))
	}
}

func eachByte(change func(byte) byte) func([]byte) {
	return func(p []byte) {
		for i, c := range p {
			p[i] = change(c)
		}
	}
}

// fromStart turns a position that counts from the end into one that counts from 1.
func fromStart(position int, s string) int {
	if position < 0 {
		return max(position+len(s)+1, 0)
	}
	return position
}

// substring takes positions as Lua does: from 1, both included, and clipped.
func substring(s string, first, last int) string {
	first, last = max(fromStart(first, s), 1), min(fromStart(last, s), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func stringSub(m *machine) int {
	return m.results(m.join(substring(m.stringArg(1), int(truncate(m.numberArg(2))), m.offsetArgOr(3, -1))))
}

func stringByte(m *machine) int {
	s, first := m.stringArg(1), m.offsetArgOr(2, 1)
	s = substring(s, first, m.offsetArgOr(3, first))
	m.needRoom(len(s), "string slice too long")
	for i := range len(s) {
		m.integers(int(s[i]))
	}
	return len(s)
}

func stringChar(m *machine) int {
	start := len(m.scratch)
	for i := range m.argCount() {
		c := m.intArg(i + 1)
		m.checkArg(0 <= c && c <= 255, i+1, "invalid value")
		m.writeBytes(byte(c))
	}
	return m.results(m.finish(start))
}

func stringRep(m *machine) int {
	s, count := m.stringArg(1), max(m.intArg(2), 0)
	m.allocateString(len(s) * count)
	return m.results(str(strings.Repeat(s, count)))
}

func stringFind(m *machine) int {
	subject, pattern, from := m.searchArgs()
	if gopher.LVAsBool(m.arg(4)) || !strings.ContainsAny(cString(pattern), "^$*+?.([%-") {
		if at := strings.Index(subject[from:], pattern); at >= 0 {
			return m.integers(from+at+1, from+at+len(pattern))
		}
		return m.results(gopher.LNil)
	}
	x := matcher{m: m, subject: subject, pattern: cString(pattern)}
	start, end := x.search(from, x.cutAnchor())
	if end == noMatch {
		return m.results(gopher.LNil)
	}
	return m.integers(start+1, end) + x.pushCaptures(x.count, start, end)
}

func stringMatch(m *machine) int {
	subject, pattern, from := m.searchArgs()
	x := matcher{m: m, subject: subject, pattern: cString(pattern)}
	start, end := x.search(from, x.cutAnchor())
	if end == noMatch {
		return m.results(gopher.LNil)
	}
	return x.pushMatch(start, end)
}

func (m *machine) searchArgs() (subject, pattern string, from int) {
	subject, pattern = m.stringArg(1), m.stringArg(2)
	return subject, pattern, min(max(fromStart(m.offsetArgOr(3, 1), subject)-1, 0), len(subject))
}

func stringGmatch(m *machine) int {
	subject, pattern, from := m.stringArg(1), cString(m.stringArg(2)), 0
	return m.results(m.closure(func(m *machine) int {
		x := matcher{m: m, subject: subject, pattern: pattern}
		start, end := x.search(from, false)
		if end == noMatch {
			return 0
		}
		from = max(end, start+1)
		return x.pushMatch(start, end)
	}, m.arg(1), m.arg(2)))
}

func stringGsub(m *machine) int {
	x := matcher{m: m, subject: m.stringArg(1), pattern: cString(m.stringArg(2))}
	replacement, most := m.arg(3), m.intArgOr(4, len(x.subject)+1)
	if template, ok := toString(replacement); ok {
		replacement = str(template)
	}
	kind := replacement.Type()
	m.checkArg(kind == gopher.LTString || kind == gopher.LTFunction || kind == gopher.LTTable, 3, "string/function/table expected")

	anchored := x.cutAnchor()
	if anchored {
		most = min(most, 1)
	}
	built, copied, count := len(m.scratch), 0, 0
	for from := 0; count < most; count++ {
		start, end := x.search(from, anchored)
		if end == noMatch {
			break
		}
		m.write(x.subject[copied:start])
		x.writeReplacement(replacement, start, end)
		copied, from = end, max(end, start+1)
	}
	m.write(x.subject[copied:])
	return m.results(m.finish(built)) + m.integers(count)
}

func (x *matcher) writeReplacement(replacement value, start, end int) {
	m := x.m
	var result value
	switch replacement := replacement.(type) {
	case str:
		x.writeTemplate(string(replacement), start, end)
		return
	case *table:
		result = m.index(replacement, x.captured(0, start, end))
	default:
		m.vm.Push(replacement)
		m.call(x.pushMatch(start, end), 1)
		result = m.pop()
	}
	text, ok := toString(result)
	if gopher.LVIsFalse(result) {
		text = x.subject[start:end]
	} else if !ok {
		m.fail("invalid replacement value (a %s)", result.Type())
	}
	m.write(text)
}

func (x *matcher) writeTemplate(template string, start, end int) {
	for {
		x.m.work(1)
		plain, rest, found := strings.Cut(template, "%")
		if x.m.write(plain); !found {
			return
		}
		switch c := byteAt(rest, 0); {
		case c == '0':
			x.m.write(x.subject[start:end])
		case isDigit(c):
			x.m.write(display(x.captured(int(c-'1'), start, end)))
		default:
			x.m.writeBytes(c)
		}
		template = rest[min(1, len(rest)):]
	}
}
