package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A directive is one of printf's, such as %-5.2f.
type directive struct {
	flags     string
	width     int
	precision int // or -1
	verb      byte
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func stringFormat(m *machine) int {
	format, start, arg := m.stringArg(1), len(m.scratch), 1
	for {
		m.work(1)
		plain, rest, found := strings.Cut(format, "%")
		if m.write(plain); !found {
			return m.results(m.finish(start))
		}
		if byteAt(rest, 0) == '%' {
			m.write("%")
			format = rest[1:]
			continue
		}
		arg++
		m.checkArg(arg <= m.argCount(), arg, "no value")
		var d directive
		d, format = m.cutDirective(rest)
		m.writeDirective(d, arg)
	}
}

func (m *machine) cutDirective(format string) (d directive, rest string) {
	const flags = "-+ #0"
	rest = strings.TrimLeft(format, flags)
	if d.flags = format[:len(format)-len(rest)]; len(d.flags) > len(flags) {
		m.fail("invalid format (repeated flags)")
	}
	cutNumber := func() int {
		end := skipDigits(rest, 0, 10)
		if end > 2 {
			m.fail("invalid format (width or precision too long)")
		}
		n := 0
		for _, digit := range rest[:end] {
			n = 10*n + int(digit-'0')
		}
		rest = rest[end:]
		return n
	}
	if d.width, d.precision = cutNumber(), -1; byteAt(rest, 0) == '.' {
		rest = rest[1:]
		d.precision = cutNumber()
	}
	d.verb = byteAt(rest, 0)
	return d, rest[min(1, len(rest)):]
}

func (m *machine) writeDirective(d directive, arg int) {
	switch d.verb {
	case 'd', 'i':
		n := truncate(m.numberArg(arg))
		m.writeInteger(d, d.sign(n < 0), uint64(max(n, -n)), 10)
	case 'u':
		m.writeInteger(d, "", truncateUnsigned(m.numberArg(arg)), 10)
	case 'o':
		m.writeInteger(d, "", truncateUnsigned(m.numberArg(arg)), 8)
	case 'x', 'X':
		m.writeInteger(d, "", truncateUnsigned(m.numberArg(arg)), 16)
	case 'e', 'E', 'f', 'g', 'G':
		m.writeFloat(d, m.numberArg(arg))
	case 'c':
		start := len(m.scratch)
		m.writePadded(d, "", string([]byte{byte(truncateInt32(m.numberArg(arg)))}), false)
		m.scratch = m.scratch[:start+len(cString(string(m.scratch[start:])))]
	case 's':
		const longString = 100 // Lua does not pass these through printf
		s := m.stringArg(arg)
		if d.precision >= 0 {
			s = cString(s[:min(len(s), d.precision)])
		} else if len(s) < longString {
			s = cString(s)
		}
		m.writePadded(d, "", s, false)
	case 'q':
		m.writeQuoted(m.stringArg(arg))
	default:
		m.fail("invalid option '%%%s' to 'format'", cString(string([]byte{d.verb})))
	}
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (m *machine) writeInteger(d directive, prefix string, n uint64, base int) {
	digits := strconv.FormatUint(n, base)
	if n == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.has('#') && (base == 16 && n != 0 || base == 8 && byteAt(digits, 0) != '0') {
		if prefix = "0"; base == 16 {
			prefix = "0x"
		}
	}
	m.writePadded(d, prefix, digits, d.precision < 0)
}

func (m *machine) writeFloat(d directive, f float64) {
	verb, precision := toLower(d.verb), d.precision
	if precision < 0 {
		precision = 6
	} else if precision == 0 && verb == 'g' {
		precision = 1
	}
	digits := appendFloat(make([]byte, 0, 32), math.Abs(f), verb, precision)
	if d.has('#') && isFinite(f) {
		digits = fmt.Appendf(nil, "%#.*"+string(verb), precision, math.Abs(f))
	}
	m.writePadded(d, d.sign(math.Signbit(f)), string(digits), isFinite(f))
}

// writePadded fills the directive's width. Zeros go between prefix and body.
func (m *machine) writePadded(d directive, prefix, body string, zerosAllowed bool) {
	start, padding := len(m.scratch), max(d.width-len(prefix)-len(body), 0)
	m.reserve(padding + len(prefix) + len(body))
	switch out := m.scratch; {
	case d.has('-'):
		m.scratch = appendRepeated(append(append(out, prefix...), body...), ' ', padding)
	case d.has('0') && zerosAllowed:
		m.scratch = append(appendRepeated(append(out, prefix...), '0', padding), body...)
	default:
		m.scratch = append(append(appendRepeated(out, ' ', padding), prefix...), body...)
	}
	if isUpper(d.verb) {
		eachByte(toUpper)(m.scratch[start:])
	}
}

func (m *machine) writeQuoted(s string) {
	m.write(`"`)
	for i := range len(s) {
		switch c := s[i]; c {
		case '"', '\\', '\n':
			m.writeBytes('\\', c)
		case '\r':
			m.write(`\r`)
		case 0:
			m.write(`\000`)
		default:
			m.writeBytes(c)
		}
	}
	m.write(`"`)
}

// truncateInt32 is C's cast of a double straight to an int.
func truncateInt32(f float64) int32 {
	if n := truncate(f); int64(int32(n)) == n {
		return int32(n)
	}
	return math.MinInt32
}

func appendRepeated(dst []byte, c byte, n int) []byte {
	for range n {
		dst = append(dst, c)
	}
	return dst
}
