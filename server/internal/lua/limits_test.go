package lua

import (
	"errors"
	"slices"
	"testing"
	"unsafe"
)

func expectStop(t *testing.T, host Host, source string, want error) {
	t.Helper()
	if reply, stop := eval(host, source); !errors.Is(stop, want) {
		t.Errorf("%s\n got %.100q, %v\nwant %v", source, reply, stop, want)
	}
}

func TestPollStopsEndlessWork(t *testing.T) {
	for _, source := range []string{
		"while true do end",
		"repeat until false",
		"for i = 1, 0, 0 do end for i = 0, 0, 0 do end",
		"for _ in function() return 1 end do end",
		"local function f() return f() end f()",
		"local f = loadstring('local f = ... return f(f)') f(f)",
		"string.find(('a'):rep(50), ('a*'):rep(50) .. 'b')",
		"string.gsub(('('):rep(1e5), '%b()', '')",
		"table.insert({}, -2^31, 1)",
		"local t = {} for i = 1, 60 do t = {t, t} end return t",
		"local t = {} for i = 1, 60 do t = {t, t} end cjson.encode(t)",
		"local t = {} for i = 1, 15 do t = {t, t, t, t, t, t} end cmsgpack.pack(t)",
		"local a, b = ('x'):rep(3e5), ('x'):rep(3e5) loadstring('local a, b = ... ' .. ('if a < b then end '):rep(3000))(a, b)",
	} {
		expectStop(t, &testHost{pollsLeft: 20}, source, errStopped)
	}
}

func TestAStopCannotBeCaught(t *testing.T) {
	for _, catcher := range []string{
		"pcall(f)",
		"pcall(pcall, f)",
		"xpcall(f, function() redis.log(0, 'handled') end)",
		"xpcall(error, f)",
		"coroutine.resume(coroutine.create(f))",
		"pcall(coroutine.wrap(function() pcall(f) redis.log(0, 'went on') end))",
		"load(f)",
	} {
		host := &testHost{stop: errStopped}
		expectStop(t, host, "local function f() redis.pcall('X') end "+catcher+" redis.log(0, 'went on')", errStopped)
		if len(host.seen) != 1 {
			t.Errorf("%s: the host saw %q", catcher, host.seen)
		}
	}
}

func TestDepthLimits(t *testing.T) {
	for source, want := range map[string]limit{
		"local function f() return 1 + f() end pcall(f)":                              errStack,
		"local function f() return 1 + f() end coroutine.resume(coroutine.create(f))": errStack,
		"local function f(...) return 1 + f(...) end f(unpack({}, 1, 5000))":          errStack,
		"local function f() pcall(f) end f()":                                         errNesting,
		"local function f() coroutine.wrap(f)() end f()":                              errNesting,
		"local function f() string.gsub('a', 'a', f) end f()":                         errNesting,
		"return setmetatable({}, {__index = function(t) return t.x end}).x":           errNesting,
		"local t = {} t[1] = t return t":                                              errDepth,
		"local t = {} t.map = t return t":                                             errDepth,
		"cmsgpack.unpack(('\\145'):rep(1e5))":                                         errDepth,
		"cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e5))":                    errDepth,
		"cjson.encode_max_depth(1e9) local t = {} t[1] = t cjson.encode(t)":           errDepth,
	} {
		expectStop(t, &testHost{}, source, want)
	}
}

// ballast starts a script that has 6 MB left.
const ballast = "local held = ('ballast')() "

// addBallast turns the constant 'ballast' into a function that returns a long string.
// Its pages are never touched, so it costs the test nothing.
func addBallast(script *Script) {
	const size = maxMemory - 6<<20
	constants := script.main.Proto.Constants
	if i := slices.Index(constants, value(str("ballast"))); i >= 0 {
		constants[i] = builtin(func(m *machine) int {
			m.allocate(size)
			return m.results(str(unsafe.String(&make([]byte, size)[0], size)))
		}).function()
	}
}

func TestMemoryLimit(t *testing.T) {
	expectStop(t, &testHost{}, "local s = 'x' while true do s = s .. s end", errMemory)
	for _, source := range []string{
		"string.rep('abc', 2^30)",
		"local t = {} for i = 1, 1e9 do t[i] = i end",
		"local t while true do t = {t} end",
		"local f while true do local g = f f = function() return g end end",
		"local f while true do local s, g = '', f f = function() s = s .. ('x'):rep(1e4) return g end f() end",
		"local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(function() local s = ('x'):rep(1e5) coroutine.yield() end) t[i]() end",
		"local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e5):gmatch('') end",
		"local t = {} for i = 1, 1e9 do t[i] = loadstring('return \"' .. ('x'):rep(1e5) .. '\"') end",
		"local function f(...) f(('x'):rep(1e5)) end f()",
		"cjson.decode('[' .. ('{},'):rep(7e5) .. '1]')",
		"local t = {('x'):rep(1e4)} for i = 1, 15 do t = {t, t, t} end cmsgpack.pack(t)",
	} {
		expectStop(t, &testHost{}, ballast+source, errMemory)
	}
}

func TestReplyLimit(t *testing.T) {
	expectStop(t, &testHost{}, "local s = ('x'):rep(129 * 2^20) return {s, s}", errReply)
}

func TestGarbageDoesNotCount(t *testing.T) {
	for _, source := range []string{
		"local s = '' for i = 1, 1000 do s = s .. ('x'):rep(1000) end",
		"local s, t = ('x'):rep(1e6), {} for i = 1, 1000 do t[i] = s end for i = 1, 300 do t[i] = (s .. i):sub(-3) end",
		"local t = {} for i = 1, 1.5e5 do t['k' .. i] = {i} t['k' .. i - 1] = nil end",
		"for i = 1, 2000 do coroutine.wrap(function() coroutine.yield() end)() end",
	} {
		expectReply(t, &testHost{}, ballast+source+" return 1", ":1\r\n")
	}
}
