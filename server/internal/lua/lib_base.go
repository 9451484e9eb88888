package lua

import (
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

func baseFunctions() functions {
	return functions{
		"assert":         baseAssert,
		"collectgarbage": baseCollectGarbage,
		"error":          baseError,
		"gcinfo":         func(m *machine) int { return m.integers(m.measure() >> 10) },
		"getmetatable":   baseGetMetatable,
		"ipairs":         func(m *machine) int { return m.results(library.nextItem, m.tableArg(1), number(0)) },
		"load":           baseLoad,
		"loadstring":     baseLoadString,
		"pairs":          func(m *machine) int { return m.results(library.next, m.tableArg(1), gopher.LNil) },
		"pcall":          basePcall,
		"rawequal":       func(m *machine) int { return m.results(gopher.LBool(m.anyArg(1) == m.anyArg(2))) },
		"rawget":         func(m *machine) int { return m.results(m.tableArg(1).get(m.anyArg(2))) },
		"rawset":         baseRawSet,
		"select":         baseSelect,
		"setmetatable":   baseSetMetatable,
		"tonumber":       baseToNumber,
		"tostring":       baseToString,
		"type":           func(m *machine) int { return m.results(str(m.anyArg(1).Type().String())) },
		"unpack":         baseUnpack,
		"xpcall":         baseXpcall,
	}
}

func baseAssert(m *machine) int {
	if gopher.LVIsFalse(m.anyArg(1)) {
		m.throw(m.join(m.position(1), cString(m.stringArgOr(2, "assertion failed!"))))
	}
	return m.argCount()
}

func baseError(m *machine) int {
	thrown, level := m.arg(1), m.intArgOr(2, 1)
	if message, ok := toString(thrown); ok && level > 0 {
		thrown = m.join(m.position(level), message)
	}
	m.throw(thrown)
	return 0
}

// basePcall gives the text of an error reply in place of its table, as Redis's does.
// Any other table is followed by its field err.
func basePcall(m *machine) int {
	m.anyArg(1)
	thrown, ok := m.try(m.argCount())
	if ok {
		m.vm.Insert(gopher.LTrue, 1)
		return m.argCount()
	}
	if t, ok := thrown.(*table); ok {
		if !gopher.LVCanConvToString(t.field("err")) {
			return m.results(gopher.LFalse, t, t.field("err"))
		}
		thrown = t.field("err")
	}
	return m.results(gopher.LFalse, thrown)
}

func baseXpcall(m *machine) int {
	handler := m.anyArg(2)
	m.vm.SetTop(2)
	thrown, ok := m.try(m.results(m.arg(1)))
	if ok {
		m.vm.Replace(2, gopher.LTrue)
		return m.argCount() - 1
	}
	if _, ok := m.try(m.results(handler, thrown)); !ok {
		return m.results(gopher.LFalse, str("error in error handling"))
	}
	return m.results(gopher.LFalse, m.arg(3))
}

// baseCollectGarbage can only report, since Go's collector serves the whole server.
func baseCollectGarbage(m *machine) int {
	if isNil(m.arg(1)) {
		return m.integers(0)
	}
	const defaultPace = 200
	options := []string{"collect", "stop", "restart", "count", "step", "setpause", "setstepmul"}
	switch options[m.choiceArg(1, options...)] {
	case "count":
		return m.results(number(m.measure()) / 1024)
	case "step":
		return m.results(gopher.LTrue)
	case "setpause", "setstepmul":
		return m.integers(defaultPace)
	}
	return m.integers(0)
}

func baseGetMetatable(m *machine) int {
	v := m.anyArg(1)
	if standIn := metamethod("__metatable", v); standIn != nil {
		return m.results(standIn)
	}
	if meta := metatable(v); meta != nil {
		return m.results(meta)
	}
	return m.results(gopher.LNil)
}

func baseSetMetatable(m *machine) int {
	t := m.tableArg(1)
	meta, ok := m.arg(2).(*table)
	m.checkArg(ok || m.argCount() >= 2 && isNil(m.arg(2)), 2, "nil or table expected")
	if metamethod("__metatable", t) != nil {
		m.fail("cannot change a protected metatable")
	}
	m.checkWritable(t)
	t.meta = meta
	return m.results(t)
}

func baseRawSet(m *machine) int {
	m.set(m.tableArg(1), m.anyArg(2), m.anyArg(3))
	return m.results(m.arg(1))
}

func baseNext(m *machine) int {
	t, position := m.tableArg(1), 0
	if previous := m.arg(2); !isNil(previous) {
		if position = t.locate(previous) + 1; position == 0 {
			m.fault("invalid key to 'next'")
		}
	}
	if key, v, _ := m.entryFrom(t, position); key != nil {
		return m.results(key, v)
	}
	return m.results(gopher.LNil)
}

// nextItem is the iterator of ipairs.
func nextItem(m *machine) int {
	i := m.intArg(2) + 1
	if v := m.tableArg(1).item(i); !isNil(v) {
		return m.integers(i) + m.results(v)
	}
	return 0
}

func baseSelect(m *machine) int {
	count := m.argCount() - 1
	if s, ok := m.arg(1).(str); ok && strings.HasPrefix(string(s), "#") {
		return m.integers(count)
	}
	first := m.intArg(1)
	if first < 0 {
		first += count + 1
	}
	m.checkArg(first >= 1, 1, "index out of range")
	return max(count-first+1, 0)
}

func baseUnpack(m *machine) int {
	t := m.tableArg(1)
	first, last := m.intArgOr(2, 1), m.intArgOr(3, t.length())
	count := max(last-first+1, 0)
	if !m.hasRoom(count) {
		m.fail("too many results to unpack")
	}
	for i := range count {
		m.vm.Push(t.item(first + i))
	}
	return count
}

func baseToNumber(m *machine) int {
	if base := m.intArgOr(2, 10); base != 10 {
		digits := m.stringArg(1)
		m.checkArg(2 <= base && base <= 36, 2, "base out of range")
		if n, ok := parseUnsigned(digits, base); ok {
			return m.results(number(n))
		}
	} else if n, ok := toNumber(m.anyArg(1)); ok {
		return m.results(numberValue(n))
	}
	return m.results(gopher.LNil)
}

func baseToString(m *machine) int {
	v := m.anyArg(1)
	if handler := metamethod("__tostring", v); handler != nil {
		return m.results(m.apply(handler, v))
	}
	if _, ok := v.(str); ok {
		return m.results(v)
	}
	return m.results(m.join(display(v)))
}

func baseLoadString(m *machine) int {
	source := m.stringArg(1)
	start := len(m.scratch)
	name := m.stringArgOr(2, source)
	m.write(source)
	return m.loadWritten(start, name)
}

func baseLoad(m *machine) int {
	name, reader := m.stringArgOr(2, "=(load)"), m.functionArg(1)
	start := len(m.scratch)
	readAll := m.closure(func(m *machine) int {
		for piece := m.apply(reader); !isNil(piece) && piece != str(""); piece = m.apply(reader) {
			text, ok := toString(piece)
			if !ok {
				m.fail("reader function must return a string")
			}
			m.write(text)
		}
		return 0
	})
	if thrown, ok := m.try(m.results(readAll)); !ok {
		return m.results(gopher.LNil, thrown)
	}
	return m.loadWritten(start, name)
}

// loadWritten compiles what was written since start.
func (m *machine) loadWritten(start int, name string) int {
	const bytesPerSourceByte = 64 // of instructions, at most
	source := m.scratch[start:]
	m.allocateString(len(source))
	m.allocate(functionBytes + bytesPerSourceByte*min(len(source), maxTokens))
	fn, err := compile(chunk{name: shortName(name), source: source, constants: library.globals})
	m.discard(start)
	if err != nil {
		return m.results(gopher.LNil, m.join(err.Error()))
	}
	return m.results(fn)
}

// shortName returns the name by which errors call a loaded chunk.
func shortName(name string) string {
	const maxName, maxQuoted = 59, 43
	if name = cString(name); strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return strings.Clone(name[1:min(len(name), 1+maxName)])
	}
	shown := name[:min(len(name), maxQuoted)]
	if end := strings.IndexAny(shown, "\r\n"); end >= 0 {
		shown = shown[:end]
	}
	if len(shown) < len(name) {
		shown += "..."
	}
	return `[string "` + shown + `"]`
}
