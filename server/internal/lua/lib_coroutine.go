package lua

import (
	"fmt"

	gopher "github.com/yuin/gopher-lua"
)

type coroutine struct {
	thread  // from its first resume until it is dead
	body    *gopher.LFunction
	status  coroutineStatus
	nesting int // the machine's when it was resumed; from deeper it cannot yield
	charged int // the size of its thread that allocate knows of
}

type coroutineStatus string

const (
	suspended coroutineStatus = "suspended"
	running   coroutineStatus = "running"
	normal    coroutineStatus = "normal" // it has resumed another
	dead      coroutineStatus = "dead"
)

func (co *coroutine) String() string          { return fmt.Sprintf("thread: %p", co) }
func (co *coroutine) Type() gopher.LValueType { return gopher.LTThread }

// coroutineTable wraps the VM's coroutines in a little Lua. The VM turns no results
// into one nil, so a marker leads them. And it hands a resume's values over properly
// only to a call that takes all results and is no tail call.
func (l *shared) coroutineTable() *table {
	helpers := constantTable(functions{"suspend": suspend, "pass": (*machine).argCount}, nil)
	glue := func(source string, inputs ...string) *gopher.LFunction {
		fn, err := compile(chunk{source: []byte(source), constants: helpers, inputs: inputs})
		if err != nil {
			panic(err)
		}
		return fn
	}
	l.coroutineBody = glue("return true, body(...)", "body")
	return constantTable(functions{
		"create":  func(m *machine) int { return m.results(m.newCoroutine()) },
		"resume":  coroutineResume,
		"running": coroutineRunning,
		"status":  func(m *machine) int { return m.results(str(m.coroutineArg().status)) },
		"wrap":    coroutineWrap,
	}, fields{"yield": glue("return pass(suspend(true, ...))")})
}

func (m *machine) newCoroutine() *coroutine {
	body, ok := m.arg(1).(*gopher.LFunction)
	m.checkArg(ok && !body.IsG, 1, "Lua function expected")
	m.allocate(tableBytes)
	return &coroutine{body: body, status: suspended}
}

func (m *machine) coroutineArg() *coroutine {
	co, ok := m.arg(1).(*coroutine)
	m.checkArg(ok, 1, "coroutine expected")
	return co
}

func suspend(m *machine) int {
	if m.coroutine == nil || m.coroutine.nesting != m.nesting {
		m.fault("attempt to yield across metamethod/C-call boundary")
	}
	return -1 // asks the VM to yield the arguments
}

func coroutineRunning(m *machine) int {
	if m.coroutine == nil {
		return m.results(gopher.LNil)
	}
	return m.results(m.coroutine)
}

func coroutineResume(m *machine) int {
	results, thrown := m.resume(m.coroutineArg(), 2)
	if thrown != nil {
		return m.results(gopher.LFalse, thrown)
	}
	return m.results(gopher.LTrue) + m.results(results...)
}

func coroutineWrap(m *machine) int {
	co := m.newCoroutine()
	return m.results(m.closure(func(m *machine) int {
		results, thrown := m.resume(co, 1)
		if message, ok := toString(thrown); ok {
			thrown = m.join(m.position(1), message)
		}
		if thrown != nil {
			m.throw(thrown)
		}
		return m.results(results...)
	}, co))
}

// resume runs a coroutine with the arguments from first on.
func (m *machine) resume(co *coroutine, first int) (results []value, thrown value) {
	if co.status != suspended {
		return nil, m.join("cannot resume ", string(co.status), " coroutine")
	}
	var args []value
	if co.vm == nil {
		vm, _ := m.vm.NewThread()
		co.thread, args = newThread(vm), append(args, co.body)
	}
	for i := first; i <= m.argCount(); i++ {
		args = append(args, m.arg(i))
	}

	vm, resumer, nesting, built := m.vm, m.coroutine, m.nesting, len(m.scratch)
	m.leave(resumer, normal)
	m.nest()
	m.vm, m.coroutine, co.status, co.nesting = co.vm, co, running, m.nesting
	state, err, results := vm.Resume(co.vm, library.coroutineBody, args...)
	m.vm, m.coroutine, m.nesting, m.scratch = vm, resumer, nesting, m.scratch[:built]
	if resumer != nil {
		resumer.status = running
	}

	if err != nil {
		thrown = m.catch(err)
	} else {
		results = results[1:]
	}
	if m.leave(co, suspended); state != gopher.ResumeYield {
		*co = coroutine{body: co.body, status: dead}
	}
	return results, thrown
}

// leave accounts for the growth of a coroutine's stack, which the VM does not report.
func (m *machine) leave(co *coroutine, status coroutineStatus) {
	if co != nil {
		grown := co.size() - co.charged
		co.status, co.charged = status, co.size()
		m.allocate(grown)
	}
}
