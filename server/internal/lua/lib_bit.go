package lua

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

func bitFunctions() functions {
	return functions{
		"tobit":   func(m *machine) int { return m.word(m.wordArg(1)) },
		"bnot":    func(m *machine) int { return m.word(^m.wordArg(1)) },
		"bswap":   func(m *machine) int { return m.word(bits.ReverseBytes32(m.wordArg(1))) },
		"band":    folding(func(a, b uint32) uint32 { return a & b }),
		"bor":     folding(func(a, b uint32) uint32 { return a | b }),
		"bxor":    folding(func(a, b uint32) uint32 { return a ^ b }),
		"lshift":  shifting(func(w uint32, n int) uint32 { return w << n }),
		"rshift":  shifting(func(w uint32, n int) uint32 { return w >> n }),
		"arshift": shifting(func(w uint32, n int) uint32 { return uint32(int32(w) >> n) }),
		"rol":     shifting(bits.RotateLeft32),
		"ror":     shifting(func(w uint32, n int) uint32 { return bits.RotateLeft32(w, -n) }),
		"tohex":   bitToHex,
	}
}

// wordArg rounds a number and keeps 32 bits. The addition moves them to the low end of the float.
func (m *machine) wordArg(i int) uint32 {
	return uint32(math.Float64bits(m.numberArg(i) + (1<<52 + 1<<51)))
}

func (m *machine) word(w uint32) int { return m.integers(int(int32(w))) }

func folding(combine func(a, b uint32) uint32) builtin {
	return func(m *machine) int {
		w := m.wordArg(1)
		for i := m.argCount(); i > 1; i-- {
			w = combine(w, m.wordArg(i))
		}
		return m.word(w)
	}
}

func shifting(shift func(w uint32, n int) uint32) builtin {
	return func(m *machine) int { return m.word(shift(m.wordArg(1), int(m.wordArg(2)%32))) }
}

func bitToHex(m *machine) int {
	digits := fmt.Sprintf("%08x", m.wordArg(1))
	width := len(digits)
	if m.argCount() > 1 {
		width = int(int32(m.wordArg(2)))
	}
	if width < 0 {
		digits, width = strings.ToUpper(digits), -width
	}
	return m.results(m.join(digits[max(len(digits)-width, 0):]))
}
