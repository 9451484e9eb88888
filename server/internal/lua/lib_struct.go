package lua

import (
	"math"
	"strconv"
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

// A layout reads the format of struct.pack, an option at a time. Sizes are those of x86-64.
type layout struct {
	m         *machine
	format    string
	bigEndian bool
	alignment int

	option byte
	size   int // 0 for a string of any length, and for an option that holds no data
}

const maxIntegerSize = 32

func (m *machine) layoutArg() layout {
	return layout{m: m, format: cString(m.stringArg(1)), alignment: 1}
}

// next moves to the next option that holds data or padding.
func (l *layout) next() bool {
	for l.format != "" {
		l.m.work(1)
		l.option, l.format = l.format[0], l.format[1:]
		switch l.option {
		case 'b', 'B', 'x':
			l.size = 1
		case 'h', 'H':
			l.size = 2
		case 'f':
			l.size = 4
		case 'l', 'L', 'T', 'd':
			l.size = 8
		case 's':
			l.size = 0
		case 'c':
			l.size = l.cutNumber(1)
		case 'i', 'I':
			if l.size = l.cutNumber(4); l.size > maxIntegerSize {
				l.m.fail("integral size %d is larger than limit of %d", l.size, maxIntegerSize)
			}
		default:
			l.configure()
			continue
		}
		return true
	}
	return false
}

func (l *layout) configure() {
	switch l.option {
	case ' ':
	case '<', '>':
		l.bigEndian = l.option == '>'
	case '!':
		if l.alignment = l.cutNumber(8); l.alignment == 0 || l.alignment&(l.alignment-1) != 0 {
			l.m.fail("alignment %d is not a power of 2", l.alignment)
		}
	default:
		l.m.refuseArg(1, "invalid format option '"+string([]byte{l.option})+"'")
	}
}

func (l *layout) cutNumber(fallback int) int {
	end := skipDigits(l.format, 0, 10)
	if end == 0 {
		return fallback
	}
	n, err := strconv.ParseInt(l.format[:end], 10, 32)
	if err != nil {
		l.m.fail("integral size overflow")
	}
	l.format = l.format[end:]
	return int(n)
}

// padding returns how many bytes align the current option at an offset.
func (l *layout) padding(offset int) int {
	if l.size == 0 || l.option == 'c' {
		return 0
	}
	unit := min(l.size, l.alignment)
	return (unit - offset&(unit-1)) & (unit - 1)
}

// writeUnsigned writes the low bytes of n, and zeros beyond the eighth.
func (m *machine) writeUnsigned(n uint64, size int, bigEndian bool) {
	for i := range size {
		if bigEndian {
			i = size - 1 - i
		}
		m.writeBytes(byte(n >> (8 * i)))
	}
}

func readUnsigned(data string, bigEndian bool) (n uint64) {
	for i := range len(data) {
		if !bigEndian {
			i = len(data) - 1 - i
		}
		n = n<<8 | uint64(data[i])
	}
	return n
}

// signExtend reads the low bytes of n as a signed integer.
func signExtend(n uint64, size int) int64 {
	unused := 64 - 8*min(size, 8)
	return int64(n<<unused) >> unused
}

func structPack(m *machine) int {
	l, start, arg := m.layoutArg(), len(m.scratch), 1
	m.vm.Push(gopher.LNil) // Redis reports a missing argument as nil
	for l.next() {
		m.writeUnsigned(0, l.padding(len(m.scratch)-start), false)
		if l.option == 'x' {
			m.writeBytes(0)
			continue
		}
		arg++
		switch l.option {
		case 'f':
			m.writeUnsigned(uint64(math.Float32bits(float32(m.numberArg(arg)))), l.size, l.bigEndian)
		case 'd':
			m.writeUnsigned(math.Float64bits(m.numberArg(arg)), l.size, l.bigEndian)
		case 'c', 's':
			s := m.stringArg(arg)
			m.checkArg(len(s) >= l.size, arg+1, "string too short") // Redis names the next argument
			if l.size > 0 {
				s = s[:l.size]
			}
			if m.write(s); l.option == 's' {
				m.writeBytes(0)
			}
		default:
			m.writeUnsigned(truncateUnsigned(m.numberArg(arg)), l.size, l.bigEndian)
		}
	}
	return m.results(m.finish(start))
}

func structUnpack(m *machine) int {
	l, data, position := m.layoutArg(), m.stringArg(2), m.offsetArgOr(3, 1)
	m.checkArg(position != 0, 3, "offset must be 1 or greater")
	offset, args := position-1, m.argCount()
	m.checkArg(l.format == "" || 0 <= offset && offset <= len(data), 2, "data string too short")
	take := func(size int) string {
		m.checkArg(0 <= size && size <= len(data)-offset, 2, "data string too short")
		offset += size
		return data[offset-size : offset]
	}
	for l.next() {
		offset += l.padding(offset)
		field := take(l.size)
		m.needRoom(2, "too many results")
		switch {
		case l.option == 'x':
		case l.option == 's':
			length := strings.IndexByte(data[offset:], 0)
			if length < 0 {
				m.fail("unfinished string in data")
			}
			m.vm.Push(m.join(take(length + 1)[:length]))
		case l.option == 'c' && l.size == 0:
			length, ok := toNumber(m.arg(-1))
			if !ok || m.argCount() == args {
				m.fail("format 'c0' needs a previous size")
			}
			m.vm.Replace(-1, m.join(take(int(truncateUnsigned(length)))))
		case l.option == 'c':
			m.vm.Push(m.join(field))
		default:
			m.vm.Push(numberValue(l.number(field)))
		}
	}
	m.integers(offset + 1)
	return m.argCount() - args
}

func (l *layout) number(field string) float64 {
	switch n := readUnsigned(field, l.bigEndian); {
	case l.option == 'f':
		return float64(math.Float32frombits(uint32(n)))
	case l.option == 'd':
		return math.Float64frombits(n)
	case isLower(l.option):
		return float64(signExtend(n, l.size))
	default:
		return float64(n)
	}
}

func structSize(m *machine) int {
	l, size := m.layoutArg(), 0
	for l.next() {
		m.checkArg(l.option != 's', 1, "option 's' has no fixed size")
		m.checkArg(l.option != 'c' || l.size > 0, 1, "option 'c0' has no fixed size")
		size += l.padding(size) + l.size
	}
	return m.integers(size)
}
