package lua

import (
	"fmt"
	"iter"
	"strings"
	"sync"

	gopher "github.com/yuin/gopher-lua"
)

type (
	value  = gopher.LValue
	number = gopher.LNumber
	str    = gopher.LString
)

// A machine runs one script at a time.
type machine struct {
	vm   *gopher.LState // the thread that is running
	main thread

	keys, args table
	scratch    []byte   // strings being built, the innermost last
	request    [][]byte // of the latest redis.call

	run
}

// A run is the part of a machine that starts afresh for each script.
type run struct {
	meter
	host      Host
	stop      error      // once set, no error is caught
	nesting   int        // calls from Go into Lua that are under way
	coroutine *coroutine // nil on the main thread
	globals   *table     // made when a script asks for _G
	json      jsonSettings
	random    rand48
	protocol  int // set by redis.setresp
}

var idleMachines sync.Pool

func takeMachine(host Host) *machine {
	m, ok := idleMachines.Get().(*machine)
	if !ok {
		m = newMachine()
	}
	m.run = run{meter: newMeter(), host: host, json: defaultJSONSettings(), protocol: 2}
	return m
}

func newMachine() *machine {
	vm := gopher.NewState(gopher.Options{
		SkipOpenLibs:        true,
		MinimizeStackMemory: true,
		CallStackSize:       maxCalls,
		RegistrySize:        128,
		RegistryGrowStep:    4096,
		RegistryMaxSize:     maxRegisters,
	})
	m := &machine{vm: vm, main: newThread(vm)}
	// The default adds a traceback, which takes time and memory without bound.
	vm.Panic = func(vm *gopher.LState) { panic(vm.Get(-1)) }
	// Go functions are shared, so they find their machine here.
	vm.G.Registry.Metatable = &gopher.LUserData{Value: m}
	for _, sample := range []value{gopher.LNil, gopher.LTrue, number(0), str(""), library.enter, &table{}, &coroutine{}, jsonNull{}} {
		vm.SetMetatable(sample, library.hooks)
	}
	return m
}

// release keeps the machine for another script, unless it may hold much memory. A
// machine whose script failed never comes here, and so needs no repair.
func (m *machine) release() {
	const maxIdleBytes = 1 << 20
	if m.allocated+m.main.size() > maxIdleBytes {
		return
	}
	m.vm.SetTop(0)
	m.keys.reset()
	m.args.reset()
	m.run = run{}
	idleMachines.Put(m)
}

// fill makes an empty table the list of words.
func (m *machine) fill(t *table, words [][]byte) {
	total := 0
	for _, word := range words {
		m.allocateString(len(word))
		total += len(word)
	}
	if len(words) > cap(t.array) {
		m.resize(t, len(words), 0)
	}
	t.array = t.array[:len(words)]
	var all strings.Builder
	all.Grow(total)
	for i, word := range words {
		all.Write(word)
		t.array[i] = str(all.String()[all.Len()-len(word):])
	}
}

// A builtin is a Go function that Lua can call. It finds its arguments on the
// stack, pushes its results and returns their number.
type builtin func(*machine) int

func (f builtin) function() *gopher.LFunction {
	return &gopher.LFunction{IsG: true, GFunction: func(vm *gopher.LState) int {
		m := vm.G.Registry.Metatable.(*gopher.LUserData).Value.(*machine)
		m.work(m.stride)
		return f(m)
	}}
}

// closure returns a function that keeps values alive, where measure can see them.
func (m *machine) closure(f builtin, kept ...value) *gopher.LFunction {
	fn := f.function()
	m.allocate(functionBytes)
	for _, v := range kept {
		fn.Upvalues = append(fn.Upvalues, m.newUpvalue(v))
	}
	return fn
}

func (m *machine) newUpvalue(v value) *gopher.Upvalue {
	m.allocate(upvalueBytes)
	upvalue := new(gopher.Upvalue)
	upvalue.SetValue(m.detach(v))
	return upvalue
}

// results pushes values and returns their number.
func (m *machine) results(values ...value) int {
	for _, v := range values {
		m.vm.Push(v)
	}
	return len(values)
}

func (m *machine) pop() value {
	v := m.vm.Get(-1)
	m.vm.Pop(1)
	return v
}

// call calls the function that lies on the stack under its arguments.
func (m *machine) call(args, results int) {
	m.nest()
	m.vm.Call(args, results)
	m.nesting--
}

func (m *machine) nest() {
	m.work(m.stride)
	if m.nesting++; m.nesting > maxNesting {
		m.halt(errNesting)
	}
}

// apply returns the first result of a call.
func (m *machine) apply(fn value, args ...value) value {
	m.vm.Push(fn)
	m.call(m.results(args...), 1)
	return m.pop()
}

// try makes a call of the top n values on the stack: a function and its arguments.
// It leaves the results in their place, or returns what was thrown.
func (m *machine) try(n int) (thrown value, ok bool) {
	nesting, built := m.nesting, len(m.scratch)
	m.vm.Insert(library.enter, -n)
	err := m.vm.PCall(n, gopher.MultRet, nil)
	if err == nil {
		return nil, true
	}
	m.nesting, m.scratch = nesting, m.scratch[:built]
	return m.catch(err), false
}

// enter calls its first argument with the rest. Whatever goes wrong leaves it as a
// throw, for which PCall builds no traceback.
func (m *machine) enter() int {
	defer func() {
		if panicked := recover(); panicked != nil {
			m.throw(m.caught(panicked))
		}
	}()
	m.call(m.argCount()-1, gopher.MultRet)
	return m.argCount()
}

// An exception tells a value thrown by this package from an error of the VM.
type exception struct{ value }

func (m *machine) throw(v value) {
	panic(&gopher.ApiError{Object: exception{v}, StackTrace: "none"})
}

// halt ends the script.
func (m *machine) halt(stop error) {
	m.stop = stop
	m.throw(gopher.LNil)
}

// caught returns the Lua value of a panic. One that is not the script's to handle sets stop.
func (m *machine) caught(panicked any) value {
	if e, ok := panicked.(*gopher.ApiError); ok {
		panicked = e.Object
	}
	if e, ok := panicked.(exception); ok {
		return e.value
	}
	switch text := fmt.Sprint(panicked); {
	// The VM trips over its own line table if the stack fills in a tail call.
	case strings.HasSuffix(text, " overflow"), strings.HasSuffix(text, "index out of range [-1]"):
		m.stop = errStack
	case strings.Contains(text, ": attempt to compare "):
		return str(text)
	default:
		m.stop = fmt.Errorf("script met an internal error: %s", text)
	}
	return gopher.LNil
}

// catch returns the value that a script may handle, and passes a stop on.
func (m *machine) catch(err error) value {
	thrown := m.caught(err)
	if m.stop != nil {
		m.halt(m.stop)
	}
	return thrown
}

// fail throws a library function's error, which names the line that called it.
func (m *machine) fail(format string, args ...any) {
	m.throw(m.join(m.position(1), fmt.Sprintf(format, args...)))
}

// fault throws an operator's error, which names a line only if Lua code is running.
func (m *machine) fault(format string, args ...any) {
	m.throw(m.join(m.position(0), fmt.Sprintf(format, args...)))
}

// position returns the prefix for an error so many calls up the stack.
func (m *machine) position(level int) string {
	for call := range m.calls() {
		if m.work(1); level == 0 && call.Source != "" {
			return fmt.Sprintf("%s:%d: ", call.Source, call.CurrentLine)
		}
		if level--; level < 0 {
			break
		}
	}
	return ""
}

// calls yields the innermost calls under way, without operations. Only those in a
// script's own code have a Source.
func (m *machine) calls() iter.Seq[*gopher.Debug] {
	return func(yield func(*gopher.Debug) bool) {
		for level := range maxNesting {
			call, ok := m.vm.GetStack(level)
			if !ok {
				return
			}
			fn, _ := m.vm.GetInfo("Slf", call, nil)
			if !isOperation(fn) && !yield(call) {
				return
			}
		}
	}
}

// operandName returns what the compiler noted about an operand of the instruction
// that called the running Go function, such as "local 'x'", or else "".
func (m *machine) operandName(i int) string {
	call, _ := m.vm.GetStack(0)
	_, _ = m.vm.GetInfo("n", call, nil)
	if names := strings.Split(call.Name, nameEnd); i < len(names)-1 {
		return names[i]
	}
	return ""
}
