package lua

import (
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	gopher "github.com/yuin/gopher-lua"
)

const smallIntegers = 1024

// shared is what all scripts use and none can change.
type shared struct {
	operations
	globals *table // but for _G, KEYS and ARGV

	globalMeta, stringMeta, jsonArrayMeta *table
	enter, next, nextItem, coroutineBody  *gopher.LFunction

	integers [smallIntegers]value
	seed     maphash.Seed
	loadedAt time.Time
}

// The library is built for the first script, so a server without scripts pays nothing.
var (
	library     *shared
	libraryOnce sync.Once
)

type (
	functions map[string]builtin
	fields    map[string]value
)

func loadLibrary() {
	libraryOnce.Do(func() {
		library = &shared{seed: maphash.MakeSeed(), loadedAt: time.Now()}
		library.build()
	})
}

func (l *shared) build() {
	for i := range l.integers {
		l.integers[i] = number(i)
	}
	l.load()
	l.enter = builtin((*machine).enter).function()
	l.next = builtin(baseNext).function()
	l.nextItem = builtin(nextItem).function()
	l.globalMeta = constantTable(functions{"__index": missingGlobal}, nil)
	l.jsonArrayMeta = constantTable(nil, fields{jsonArrayMark: gopher.LTrue})
	stringTable := constantTable(stringFunctions(), nil)
	l.stringMeta = constantTable(nil, fields{"__index": stringTable})

	l.globals = constantTable(baseFunctions(), fields{
		"_VERSION":  str("Lua 5.1"),
		"next":      l.next,
		"string":    stringTable,
		"table":     constantTable(tableFunctions(), nil),
		"math":      constantTable(mathFunctions(), fields{"pi": number(math.Pi), "huge": number(math.Inf(1))}),
		"os":        constantTable(functions{"clock": osClock}, nil),
		"coroutine": l.coroutineTable(),
		"bit":       constantTable(bitFunctions(), nil),
		"struct":    constantTable(functions{"pack": structPack, "unpack": structUnpack, "size": structSize}, nil),
		"cjson":     constantTable(jsonModule(func(m *machine) *jsonSettings { return &m.json })),
		"cmsgpack":  constantTable(msgpackFunctions(), nil),
		"redis":     constantTable(redisFunctions(), redisConstants()),
	})
}

func constantTable(fns functions, others fields) *table {
	builder := machine{steps: math.MaxInt, measureAt: math.MaxInt}
	t := builder.newModule(fns, others)
	t.readonly = true
	return t
}

func (m *machine) newModule(fns functions, others fields) *table {
	t := m.newTable(0, len(fns)+len(others))
	// In order, so that pairs gives the same in every process.
	for _, name := range slices.Sorted(maps.Keys(fns)) {
		m.set(t, str(name), m.closure(fns[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		m.set(t, str(name), others[name])
	}
	return t
}

// globalTable returns _G. Few scripts need it, since the compiler resolves globals.
func (m *machine) globalTable() *table {
	if m.globals == nil {
		g := m.newTable(0, len(library.globals.nodes))
		for name, v := range m.entries(library.globals) {
			m.set(g, name, v)
		}
		m.set(g, str("_G"), g)
		m.set(g, str("KEYS"), &m.keys)
		m.set(g, str("ARGV"), &m.args)
		g.meta, g.readonly, m.globals = library.globalMeta, true, g
	}
	return m.globals
}

func missingGlobal(m *machine) int {
	name, ok := toString(m.arg(2))
	if !ok {
		m.fail("Second argument to luaProtectedTableError must be a string or number")
	}
	m.fail("Script attempted to access nonexistent global variable '%s'", cString(name))
	return 0
}

// osClock counts elapsed time. A process's CPU time would include other clients' work.
func osClock(m *machine) int { return m.results(number(time.Since(library.loadedAt).Seconds())) }
