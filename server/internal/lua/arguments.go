package lua

import (
	"slices"
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

// A builtin's arguments count from 1, or from -1 at the end. Those it lacks are nil.

func (m *machine) arg(i int) value { return m.vm.Get(i) }
func (m *machine) argCount() int   { return m.vm.GetTop() }

// checkArg fails with the complaint unless ok.
func (m *machine) checkArg(ok bool, i int, complaint string) {
	if !ok {
		m.refuseArg(i, complaint)
	}
}

func (m *machine) refuseArg(i int, complaint string) {
	kind, name, ok := strings.Cut(m.operandName(0), " ")
	if !ok {
		name = "'?'"
	}
	if kind == "method" {
		if i--; i == 0 {
			m.fail("calling %s on bad self (%s)", name, complaint)
		}
	}
	m.fail("bad argument #%d to %s (%s)", i, name, complaint)
}

func (m *machine) refuseType(i int, expected string) {
	got := m.arg(i).Type().String()
	if i > m.argCount() {
		got = "no value"
	}
	m.refuseArg(i, expected+" expected, got "+got)
}

func (m *machine) anyArg(i int) value {
	m.checkArg(i <= m.argCount(), i, "value expected")
	return m.arg(i)
}

func (m *machine) tableArg(i int) *table { //nolint:unparam // It takes a position, as all its kin do.
	t, ok := m.arg(i).(*table)
	if !ok {
		m.refuseType(i, "table")
	}
	return t
}

func (m *machine) functionArg(i int) *gopher.LFunction {
	fn, ok := m.arg(i).(*gopher.LFunction)
	if !ok {
		m.refuseType(i, "function")
	}
	return fn
}

func (m *machine) stringArg(i int) string {
	s, ok := toString(m.arg(i))
	if !ok {
		m.refuseType(i, "string")
	}
	return s
}

func (m *machine) stringArgOr(i int, fallback string) string { //nolint:unparam // As for tableArg.
	if isNil(m.arg(i)) {
		return fallback
	}
	return m.stringArg(i)
}

// choiceArg returns the index of the choice that an argument names.
func (m *machine) choiceArg(i int, choices ...string) int {
	name := cString(m.stringArg(i))
	choice := slices.Index(choices, name)
	if choice < 0 {
		m.refuseArg(i, "invalid option '"+name+"'")
	}
	return choice
}

func (m *machine) numberArg(i int) float64 {
	n, ok := toNumber(m.arg(i))
	if !ok {
		m.refuseType(i, "number")
	}
	return n
}

// offsetArgOr keeps 64 bits, as Lua does for a position in a string.
func (m *machine) offsetArgOr(i, fallback int) int {
	if isNil(m.arg(i)) {
		return fallback
	}
	return int(truncate(m.numberArg(i)))
}

// intArg keeps 32 bits, as Lua does for other integers.
func (m *machine) intArg(i int) int { return int(int32(truncate(m.numberArg(i)))) }

func (m *machine) intArgOr(i, fallback int) int {
	if isNil(m.arg(i)) {
		return fallback
	}
	return m.intArg(i)
}

// integers pushes numbers and returns how many.
func (m *machine) integers(values ...int) int {
	for _, n := range values {
		m.vm.Push(numberValue(float64(n)))
	}
	return len(values)
}

// hasRoom reports whether a builtin may push n more values.
func (m *machine) hasRoom(n int) bool {
	m.work(n >> 2)
	return m.argCount()+n <= maxResults
}

func (m *machine) needRoom(n int, excuse string) {
	if !m.hasRoom(n) {
		m.fail("stack overflow (%s)", excuse)
	}
}
