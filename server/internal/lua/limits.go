package lua

import (
	"reflect"
	"strings"
	"unsafe"

	gopher "github.com/yuin/gopher-lua"
)

const (
	maxMemory    = 256 << 20 // bytes that a script can reach, and bytes in its reply
	maxCalls     = 20_000    // calls under way on one thread
	maxRegisters = 250_000   // their variables and arguments
	maxNesting   = 200       // calls through Go, which use Go's stack
	maxDepth     = 1000      // levels of a reply, an encoded value or a syntax tree
	maxSource    = 16 << 20
	maxTokens    = 250_000 // the parser's stack can take 250 bytes for each
	maxResults   = 8000    // of one library call, as in Redis

	stepsPerPoll = 4096
)

// A limit is the stop for a script that asks for too much.
type limit string

func (l limit) Error() string { return string(l) }

const (
	errMemory  limit = "script exceeded the memory limit of 256 MB"
	errStack   limit = "script exceeded the stack limit of 20000 calls or 250000 values"
	errNesting limit = "script exceeded the limit of 200 nested pcalls, metamethods, callbacks and coroutines"
	errDepth   limit = "script exceeded the limit of 1000 nested tables in a reply or an encoded value"
	errReply   limit = "script exceeded the reply limit of 256 MB"
)

// The bytes that each thing takes on Go's heap, roughly.
const (
	slotBytes        = 16
	numberBytes      = 16
	stringBytes      = 24 // besides its contents
	nodeBytes        = 40
	tableBytes       = 80
	functionBytes    = 112
	upvalueBytes     = 72
	boxBytes         = 368 // with the block of numbers that its value may keep alive
	instructionBytes = 32
	threadBytes      = 28 << 10
	registerBytes    = 64 // with a share of a call frame
)

// A meter counts a script's steps and allocations.
type meter struct {
	steps  int // left until the next Poll
	stride int // steps for one operation, which may have to read the longest string

	allocated int    // bytes so far, garbage included
	measureAt int    // the value of allocated from which the limit might be passed
	censuses  uint32 // taken so far
}

func newMeter() meter { return meter{steps: stepsPerPoll, stride: 1, measureAt: maxMemory} }

func (m *machine) work(steps int) {
	if m.steps -= steps; m.steps < 0 {
		m.poll()
	}
}

func (m *machine) poll() {
	m.steps = stepsPerPoll
	if stop := m.host.Poll(); stop != nil {
		m.halt(stop)
	}
}

// allocate is called before memory is taken. Nothing reports memory that is freed,
// so once the sum could pass the limit, a census finds what is still in use.
func (m *machine) allocate(bytes int) {
	m.work(bytes >> 8)
	if m.allocated += bytes; m.allocated <= m.measureAt {
		return
	}
	room := maxMemory - m.measure() - bytes
	if room < 0 {
		m.halt(errMemory)
	}
	// The slack keeps a script near the limit from being measured at every step.
	m.measureAt = m.allocated + max(room, maxMemory/8)
}

func (m *machine) allocateString(length int) {
	m.stride = max(m.stride, length>>12)
	m.allocate(stringBytes + length)
}

func (m *machine) checkDepth(depth int) {
	if m.work(1); depth > maxDepth {
		m.halt(errDepth)
	}
}

// detach prepares a value for keeping. The VM allocates numbers in blocks, so that
// one which is kept would hold on to 31 others.
func (m *machine) detach(v value) value {
	if n, ok := v.(number); ok {
		m.allocate(numberBytes)
		return numberValue(float64(n))
	}
	return v
}

// join returns its parts as a new string. It always copies, so that a part of a
// long string does not keep the whole alive.
func (m *machine) join(parts ...string) value {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	m.allocateString(length)
	var joined strings.Builder
	joined.Grow(length)
	for _, part := range parts {
		joined.WriteString(part)
	}
	return str(joined.String())
}

func (m *machine) newString(p []byte) value {
	m.allocateString(len(p))
	return str(p)
}

// reserve makes room for n more bytes in scratch.
func (m *machine) reserve(n int) {
	if need := len(m.scratch) + n; need > cap(m.scratch) {
		size := max(need, cap(m.scratch)*3/2, 1024)
		m.allocate(size)
		m.scratch = append(make([]byte, 0, size), m.scratch...)
	}
}

func (m *machine) write(s string) {
	m.reserve(len(s))
	m.scratch = append(m.scratch, s...)
}

func (m *machine) writeBytes(p ...byte) {
	m.reserve(len(p))
	m.scratch = append(m.scratch, p...)
}

// finish returns what was written since scratch had the length start.
func (m *machine) finish(start int) value {
	s := m.newString(m.scratch[start:])
	m.discard(start)
	return s
}

func (m *machine) discard(start int) {
	const maxKept = 1 << 20
	if m.scratch = m.scratch[:start]; start == 0 && cap(m.scratch) > maxKept {
		m.scratch = nil
	}
}

// A thread is a stack of the VM.
type thread struct {
	vm        *gopher.LState
	registers *[]value
}

// newThread reaches into the VM, which shows only the running function's registers.
func newThread(vm *gopher.LState) thread {
	array := reflect.ValueOf(vm).Elem().FieldByName("reg").Elem().FieldByName("array")
	return thread{vm, reflect.NewAt(array.Type(), array.Addr().UnsafePointer()).Interface().(*[]value)}
}

func (t thread) size() int { return threadBytes + registerBytes*len(*t.registers) }

// A census adds up the memory that a script can reach. A Go function that builds
// something large keeps it on the stack meanwhile, so that it is counted.
type census struct {
	bytes   int
	mark    uint32                      // on the tables that were seen
	seen    map[unsafe.Pointer]struct{} // everything else
	pending []value                     // seen, but not yet looked into
}

func (m *machine) measure() int {
	m.censuses++
	c := census{bytes: cap(m.scratch), mark: m.censuses, seen: map[unsafe.Pointer]struct{}{}}
	c.addThread(m.main)
	c.add(&m.keys, &m.args)
	for len(c.pending) > 0 {
		m.work(1)
		last := len(c.pending) - 1
		v := c.pending[last]
		c.pending = c.pending[:last]
		c.open(v)
	}
	m.work(c.bytes >> 8)
	return c.bytes
}

func (c *census) isNew(p unsafe.Pointer) bool {
	known := len(c.seen)
	c.seen[p] = struct{}{}
	return len(c.seen) > known
}

func (c *census) addThread(t thread) {
	c.bytes += t.size()
	c.add(*t.registers...)
}

func (c *census) add(values ...value) {
	const shortString = 64 // cheaper to count each time than to remember
	for _, v := range values {
		switch v := v.(type) {
		case number:
			c.bytes += numberBytes
		case str:
			if len(v) < shortString || c.isNew(unsafe.Pointer(unsafe.StringData(string(v)))) {
				c.bytes += stringBytes + len(v)
			}
		case *table:
			if v != nil && !v.readonly && v.mark != c.mark {
				v.mark = c.mark
				c.pending = append(c.pending, v)
			}
		case *gopher.LFunction, *gopher.LTable, *coroutine:
			if c.isNew(reflect.ValueOf(v).UnsafePointer()) {
				c.pending = append(c.pending, v)
			}
		}
	}
}

func (c *census) open(v value) {
	switch v := v.(type) {
	case *table:
		c.bytes += tableBytes + slotBytes*cap(v.array) + nodeBytes*len(v.nodes)
		c.add(v.meta)
		c.add(v.array...)
		for _, n := range v.nodes {
			c.add(n.key, n.value)
		}
	case *gopher.LFunction:
		c.bytes += functionBytes + upvalueBytes*len(v.Upvalues)
		for _, upvalue := range v.Upvalues {
			c.add(upvalue.Value())
		}
		if !v.IsG && c.isNew(unsafe.Pointer(v.Proto)) {
			c.bytes += codeSize(v.Proto)
			c.add(v.Proto.Constants...)
		}
	case *gopher.LTable:
		c.bytes += boxBytes
		c.add(v.RawGetInt(1))
	case *coroutine:
		c.bytes += tableBytes
		c.add(v.body)
		if v.vm != nil {
			c.addThread(v.thread)
		}
	}
}

func codeSize(proto *gopher.FunctionProto) int {
	bytes := int(unsafe.Sizeof(*proto)) + instructionBytes*len(proto.Code) + slotBytes*len(proto.Constants)
	for _, call := range proto.DbgCalls {
		bytes += stringBytes + len(call.Name)
	}
	return bytes
}
