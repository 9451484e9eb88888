package lua

import (
	"math"

	gopher "github.com/yuin/gopher-lua"
)

// operations are the parts of the language that run in Go. The compiler calls the
// named ones. The VM turns to hooks, the metatable of every type, when it meets
// operands that it has no rule for.
type operations struct {
	tick, loopBounds, newClosure, packVarargs *gopher.LFunction
	newTable, setItems, index, assign, length *gopher.LFunction
	global, assignGlobal, concat              *gopher.LFunction

	operators map[string]*gopher.LFunction // of arithmetic
	hooks     *gopher.LTable
}

// operation returns a function that stays out of the levels that errors count. Its
// environment, which has no other use, marks it.
func (o *operations) operation(f builtin) *gopher.LFunction {
	fn := f.function()
	fn.Env = o.hooks
	return fn
}

func isOperation(fn value) bool { return fn.(*gopher.LFunction).Env == library.hooks }

func (o *operations) load() {
	o.hooks = &gopher.LTable{Metatable: gopher.LNil}
	o.operators = map[string]*gopher.LFunction{
		"+": o.operation(arithmetic("__add", func(a, b float64) float64 { return a + b })),
		"-": o.operation(arithmetic("__sub", func(a, b float64) float64 { return a - b })),
		"*": o.operation(arithmetic("__mul", func(a, b float64) float64 { return a * b })),
		"/": o.operation(arithmetic("__div", func(a, b float64) float64 { return a / b })),
		// The conversion keeps the product from being fused with the subtraction.
		"%": o.operation(arithmetic("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) })),
		"^": o.operation(arithmetic("__pow", power)),
	}
	o.hooks.RawSetString("__add", o.operators["+"])
	o.hooks.RawSetString("__sub", o.operators["-"])
	for event, hook := range map[string]builtin{
		"__unm":  arithmetic("__unm", func(a, _ float64) float64 { return -a }),
		"__eq":   comparison((*machine).equal),
		"__lt":   comparison((*machine).less),
		"__le":   comparison((*machine).lessOrEqual),
		"__call": (*machine).callObject,
	} {
		o.hooks.RawSetString(event, o.operation(hook))
	}

	o.tick = o.operation(func(*machine) int { return 0 })
	o.loopBounds = o.operation((*machine).loopBounds)
	o.newClosure = o.operation((*machine).newClosure)
	o.packVarargs = o.operation((*machine).packVarargs)
	o.newTable = o.operation(func(m *machine) int { return m.results(m.newTable(m.intArg(1), m.intArg(2))) })
	o.setItems = o.operation((*machine).setItems)
	o.index = o.operation(func(m *machine) int { return m.results(m.index(m.arg(1), m.arg(2))) })
	o.assign = o.operation((*machine).assign)
	o.length = o.operation((*machine).length)
	o.global = o.operation(func(m *machine) int { return m.results(m.index(m.globalTable(), m.arg(1))) })
	o.assignGlobal = o.operation(func(m *machine) int { m.checkWritable(library.globals); return 0 })
	o.concat = o.operation((*machine).concat)
}

// noOperand stands for a value that has no name in the source.
const noOperand = math.MaxInt

func (m *machine) refuseOperand(action string, v value, operand int) {
	if name := m.operandName(operand); name != "" {
		m.fault("attempt to %s %s (a %s value)", action, name, v.Type())
	}
	m.fault("attempt to %s a %s value", action, v.Type())
}

func metatable(v value) *table {
	switch v := v.(type) {
	case *table:
		return v.meta
	case str:
		return library.stringMeta
	}
	return nil
}

// metamethod returns the handler of the first operand that has one, or nil.
func metamethod(event str, operands ...value) value {
	for _, v := range operands {
		if meta := metatable(v); meta != nil {
			if handler := meta.field(event); !isNil(handler) {
				return handler
			}
		}
	}
	return nil
}

// maxDelegations bounds a chain of __index or __newindex tables.
const maxDelegations = 100

func (m *machine) index(object, key value) value {
	operand := 0
	for range maxDelegations {
		t, isTable := object.(*table)
		if isTable {
			if v := t.get(key); t.meta == nil || !isNil(v) {
				return v
			}
		}
		switch handler := metamethod("__index", object).(type) {
		case nil:
			if !isTable {
				m.refuseOperand("index", object, operand)
			}
			return gopher.LNil
		case *gopher.LFunction:
			return m.apply(handler, object, key)
		default:
			m.work(m.stride)
			object, operand = handler, noOperand
		}
	}
	m.fault("loop in gettable")
	return nil
}

func (m *machine) assign() int {
	object, key, v := m.arg(1), m.arg(2), m.arg(3)
	operand := 0
	for range maxDelegations {
		handler := metamethod("__newindex", object)
		if t, ok := object.(*table); ok {
			m.checkWritable(t)
			if slot := m.slot(t, key); *slot != nil || handler == nil {
				m.store(slot, v)
				return 0
			}
		}
		switch handler.(type) {
		case nil:
			m.refuseOperand("index", object, operand)
		case *gopher.LFunction:
			m.apply(handler, object, key, v)
			return 0
		}
		m.work(m.stride)
		object, operand = handler, noOperand
	}
	m.fault("loop in settable")
	return 0
}

func (m *machine) length() int {
	switch v := m.arg(1).(type) {
	case str:
		return m.integers(len(v))
	case *table:
		return m.integers(v.length())
	default:
		m.refuseOperand("get length of", v, 0)
		return 0
	}
}

// setItems takes a table, the number of items that it has so far, and more items.
func (m *machine) setItems() int {
	m.appendArgs(m.tableArg(1), m.intArg(2), 3)
	return 0
}

func (m *machine) appendArgs(t *table, stored, first int) {
	count := m.argCount() - first + 1
	if stored+count > len(t.array) {
		m.resize(t, stored+count, len(t.nodes))
	}
	for i := range count {
		m.store(&t.array[stored+i], m.arg(first+i))
	}
}

func (m *machine) packVarargs() int {
	t := m.record("n", number(m.argCount()))
	m.appendArgs(t, 0, 1)
	return m.results(t)
}

// newClosure takes a function without upvalues, and the values for them.
func (m *machine) newClosure() int {
	m.allocate(functionBytes)
	fn := &gopher.LFunction{Proto: m.arg(1).(*gopher.LFunction).Proto, Upvalues: make([]*gopher.Upvalue, m.argCount()-1)}
	for i := range fn.Upvalues {
		v := m.arg(i + 2)
		if _, isBox := v.(*gopher.LTable); isBox {
			m.allocate(boxBytes)
		}
		fn.Upvalues[i] = m.newUpvalue(v)
	}
	return m.results(fn)
}

func (m *machine) loopBounds() int {
	for i, role := range [...]string{"initial value", "limit", "step"} {
		v := m.arg(i + 1)
		if _, ok := v.(number); !ok {
			n, ok := toNumber(v)
			if !ok {
				m.fault("'for' %s must be a number", role)
			}
			m.vm.Replace(i+1, number(n))
		}
	}
	return m.argCount()
}

func (m *machine) callObject() int {
	handler, ok := metamethod("__call", m.arg(1)).(*gopher.LFunction)
	if !ok {
		m.refuseOperand("call", m.arg(1), 0)
	}
	m.vm.Insert(handler, 1)
	m.call(m.argCount()-1, gopher.MultRet)
	return m.argCount()
}

// arithmetic makes an operator. One that has a single operand gets it twice.
func arithmetic(event str, compute func(a, b float64) float64) builtin {
	return func(m *machine) int {
		left, right := m.arg(1), m.arg(-1)
		a, leftIsNumber := toNumber(left)
		b, rightIsNumber := toNumber(right)
		if leftIsNumber && rightIsNumber {
			return m.results(numberValue(compute(a, b)))
		}
		handler := metamethod(event, left, right)
		if handler == nil {
			culprit := flagBit(leftIsNumber)
			m.refuseOperand("perform arithmetic on", m.arg(1+culprit), culprit)
		}
		return m.results(m.apply(handler, left, right))
	}
}

// concat works from the right, and joins each run of strings and numbers at once.
func (m *machine) concat() int {
	for last := m.argCount(); last > 1; last = m.argCount() {
		first := last + 1
		for first > 1 && gopher.LVCanConvToString(m.arg(first-1)) {
			first--
		}
		var joined value
		if first < last {
			parts := make([]string, 0, 8)
			for i := first; i <= last; i++ {
				part, _ := toString(m.arg(i))
				parts = append(parts, part)
			}
			joined = m.join(parts...)
		} else {
			first = last - 1
			handler := metamethod("__concat", m.arg(first), m.arg(last))
			if handler == nil {
				culprit := first + flagBit(gopher.LVCanConvToString(m.arg(first)))
				m.refuseOperand("concatenate", m.arg(culprit), culprit-1)
			}
			joined = m.apply(handler, m.arg(first), m.arg(last))
		}
		m.vm.Replace(first, joined)
		m.vm.SetTop(first)
	}
	return 1
}

func comparison(holds func(m *machine, a, b value) bool) builtin {
	return func(m *machine) int { return m.results(gopher.LBool(holds(m, m.arg(1), m.arg(2)))) }
}

// compareBy asks the metamethod that two values share, if they do.
func (m *machine) compareBy(event str, a, b value) (holds, ok bool) {
	handler := metamethod(event, a)
	if handler == nil || handler != metamethod(event, b) {
		return false, false
	}
	return gopher.LVAsBool(m.apply(handler, a, b)), true
}

// equal is for two distinct tables.
func (m *machine) equal(a, b value) bool {
	holds, _ := m.compareBy("__eq", a, b)
	return holds
}

func (m *machine) less(a, b value) bool {
	if a.Type() != b.Type() {
		m.fault("attempt to compare %s with %s", a.Type(), b.Type())
	}
	switch a := a.(type) {
	case number:
		return a < b.(number)
	case str:
		return a < b.(str)
	}
	holds, ok := m.compareBy("__lt", a, b)
	if !ok {
		m.fault("attempt to compare two %s values", a.Type())
	}
	return holds
}

// lessOrEqual is for two values of one type that has no order of its own.
func (m *machine) lessOrEqual(a, b value) bool {
	if holds, ok := m.compareBy("__le", a, b); ok {
		return holds
	}
	return !m.less(b, a)
}
