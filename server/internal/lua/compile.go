package lua

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// A chunk is source code, and what it needs to become a function.
type chunk struct {
	name      string // in error messages
	source    []byte
	constants *table   // globals whose values are known
	inputs    []string // globals that arrive as the first arguments
}

// A syntaxError is thrown by the compiler, and caught by compile.
type syntaxError struct{ error }

// compile turns a chunk into instructions for gopher-lua's VM.
func compile(ch chunk) (fn *gopher.LFunction, err error) {
	c := &compiler{chunk: ch, visible: map[string]*variable{}, line: 1}
	defer func() {
		switch panicked := recover().(type) {
		case nil:
		case syntaxError:
			err = panicked.error
		default:
			err = fmt.Errorf("%s: internal error: %v", ch.name, panicked)
		}
	}()
	main := &ast.FunctionExpr{ParList: &ast.ParList{Names: ch.inputs, HasVargs: true}, Stmts: c.parse()}
	compiled := c.compileFunction(main)
	// How a variable is declared depends on its uses, which the first pass has found.
	if slices.ContainsFunc(c.usages, func(u *usage) bool { return u.isBoxed() || u.holdsVarargs }) {
		c.declared = 0
		compiled = c.compileFunction(main)
	}
	return &gopher.LFunction{Proto: compiled.proto}, nil
}

type compiler struct {
	chunk
	*function // the innermost

	visible  map[string]*variable
	usages   []*usage // in order of declaration, kept between passes
	declared int
	depth    int
	line     int
}

// A function is one that is being compiled. Its registers are used as a stack:
// after a call, the VM drops all that lie above the results.
type function struct {
	proto    *gopher.FunctionProto
	outer    *function
	locals   []*variable
	upvalues []*variable
	indexes  map[value]int // of its constants
	free     int           // the first unused register
	breaks   *[]int        // the jumps out of the innermost loop
	usesDots bool
}

// A variable is a local. Closures copy the variables that they use, because the VM
// loses track of shared ones when an error is caught. A variable that changes after
// it is copied therefore lives in a box: a gopher-lua table with one item.
type variable struct {
	*usage
	name     string
	owner    *function
	register int
	shadowed *variable
	isInput  bool
	used     bool // so far
}

type usage struct {
	captured, assigned bool
	holdsVarargs       bool // it is the old-style arg table
}

func (u *usage) isBoxed() bool { return u.captured && u.assigned }

func (c *compiler) refuse(format string, args ...any) {
	panic(syntaxError{fmt.Errorf("%s:%d: %s", c.name, c.line, fmt.Sprintf(format, args...))})
}

func (c *compiler) parse() []ast.Stmt {
	if len(c.source) > maxSource || len(c.source) > maxTokens && countTokens(c.source) > maxTokens {
		c.refuse("script exceeds the limit of %d MB or %d tokens", maxSource>>20, maxTokens)
	}
	statements, err := parse.Parse(bytes.NewReader(c.source), c.name)
	if e, ok := errors.AsType[*parse.Error](err); ok {
		const maxShown = 80
		if c.line = e.Pos.Line; c.line == parse.EOF {
			c.line, e.Token = 1+bytes.Count(c.source, []byte("\n")), "<eof>"
		}
		c.refuse("%s near '%s'", e.Message, e.Token[:min(len(e.Token), maxShown)])
	} else if err != nil {
		c.refuse("%v", err)
	}
	return statements
}

// countTokens gives up at an error, as the parser will, and once there are too many.
func countTokens(source []byte) int {
	scanner := parse.NewScanner(bytes.NewReader(source), "")
	var lexer parse.Lexer
	count := 0
	for ; count <= maxTokens; count++ {
		if token, err := scanner.Scan(&lexer); err != nil || token.Type == parse.EOF {
			break
		}
	}
	return count
}

func (c *compiler) compileFunction(e *ast.FunctionExpr) *function {
	f := &function{proto: &gopher.FunctionProto{SourceName: c.name}, outer: c.function, indexes: map[value]int{}}
	c.function = f
	parameters := e.ParList.Names
	c.declareAll(parameters, c.reserve(len(parameters)))
	f.proto.NumParameters = uint8(len(parameters))
	if e.ParList.HasVargs {
		f.proto.IsVarArg = gopher.VarArgIsVarArg
	}
	for _, v := range f.locals {
		v.isInput = f.outer == nil
	}

	var arg *variable
	if e.ParList.HasVargs && f.outer != nil {
		arg = c.declareArg()
	}
	c.statements(e.Stmts)
	c.emit(gopher.OP_RETURN, 0, 1, 0)
	if arg != nil {
		arg.holdsVarargs = arg.used && !f.usesDots
	}

	// A tail call loses the last register, so that one is a spare.
	f.proto.NumUsedRegisters++
	c.forget(0)
	c.function = f.outer
	return f
}

// declareArg declares the table in which a function that never says ... finds its
// extra arguments.
func (c *compiler) declareArg() *variable {
	arg := c.declare("arg", c.free)
	if arg.holdsVarargs {
		call := c.pushConstant(library.packVarargs)
		c.emit(gopher.OP_VARARG, c.reserve(1), 0, 0)
		c.emitCall(call, allValues, 1)
	} else {
		c.pushConstant(gopher.LNil)
	}
	c.box(arg)
	return arg
}

// declare brings a variable into scope.
func (c *compiler) declare(name string, register int) *variable {
	if c.declared == len(c.usages) {
		c.usages = append(c.usages, new(usage))
	}
	v := &variable{usage: c.usages[c.declared], name: name, owner: c.function, register: register, shadowed: c.visible[name]}
	c.declared++
	c.visible[name], c.locals = v, append(c.locals, v)
	return v
}

// declareAll declares variables whose values lie in the registers from first up.
func (c *compiler) declareAll(names []string, first int) {
	for i, name := range names {
		c.box(c.declare(name, first+i))
	}
}

// box moves a new variable's value into a box, if it needs one.
func (c *compiler) box(v *variable) {
	if v.isBoxed() {
		box := c.reserve(1)
		c.emit(gopher.OP_NEWTABLE, box, 1, 0)
		c.emit(gopher.OP_SETTABLE, box, c.boxKey(), v.register)
		c.emit(gopher.OP_MOVE, v.register, box, 0)
		c.free = box
	}
}

func (c *compiler) boxKey() int { return c.constantOperand(number(1)) }

// forget takes all but the function's first locals out of scope.
func (c *compiler) forget(kept int) {
	for _, v := range slices.Backward(c.locals[kept:]) {
		c.visible[v.name] = v.shadowed
	}
	c.locals = c.locals[:kept]
}

// scope ends the variables and registers that body brings into use.
func (c *compiler) scope(body func()) {
	locals, free := len(c.locals), c.free
	body()
	c.forget(locals)
	c.free = free
}

// holder returns a register with the variable's value or box.
func (c *compiler) holder(v *variable) int {
	if v.used = true; v.owner == c.function {
		return v.register
	}
	register := c.reserve(1)
	c.emit(gopher.OP_GETUPVAL, register, c.upvalueIndex(v), 0)
	return register
}

func (c *compiler) upvalueIndex(v *variable) int {
	v.captured = true
	if i := slices.Index(c.upvalues, v); i >= 0 {
		return i
	}
	if len(c.upvalues) == maxFrame {
		c.refuse("function has more than %d upvalues", maxFrame)
	}
	c.upvalues = append(c.upvalues, v)
	return len(c.upvalues) - 1
}

// descend notes the way down the syntax tree. The caller takes depth back.
func (c *compiler) descend(node ast.PositionHolder) {
	c.reach(node)
	if c.depth++; c.depth > maxDepth {
		c.refuse("chunk has too many syntax levels")
	}
}

func (c *compiler) reach(node ast.PositionHolder) {
	if node.Line() > 0 {
		c.line = node.Line()
	}
}

// An instruction has 6 bits of opcode, 8 of A, 9 of C and 9 of B. C and B together
// can hold one wide operand.
const (
	maxFrame     = 250
	opcodeShift  = 26
	wideBits     = 18
	jumpBias     = 1<<(wideBits-1) - 1
	constantFlag = 1 << 8 // in B or C: the rest is a constant's index, not a register

	// allValues stands for a count known only at run time. Instructions hold a count plus one.
	allValues = -1
	// nameEnd follows each of the operands' names that note keeps.
	nameEnd = "\x00"
)

// emit adds an instruction and returns its address.
func (c *compiler) emit(opcode, a, b, third int) int {
	p := c.proto
	p.Code = append(p.Code, uint32(opcode<<opcodeShift|a<<wideBits|third<<9|b))
	p.DbgSourcePositions = append(p.DbgSourcePositions, c.line)
	return len(p.Code) - 1
}

// emitCall calls the function in a register, and leaves the results from there up.
func (c *compiler) emitCall(register, args, results int) {
	c.emit(gopher.OP_CALL, register, args+1, results+1)
	c.free = register
	c.reserve(max(results, 0))
}

// note keeps the names of the last instruction's operands, for error messages.
func (c *compiler) note(names ...string) {
	if slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		call := gopher.DbgCall{Name: strings.Join(names, nameEnd) + nameEnd, Pc: c.here() - 1}
		c.proto.DbgCalls = append(c.proto.DbgCalls, call)
	}
}

func (c *compiler) here() int { return len(c.proto.Code) }

// jump adds a jump that has yet to be aimed.
func (c *compiler) jump() int { return c.emit(gopher.OP_JMP, 0, 0, 0) }

func (c *compiler) aim(target int, jumps ...int) {
	for _, from := range jumps {
		distance := target - from - 1
		if distance < -jumpBias || distance > jumpBias {
			c.refuse("control structure too long")
		}
		c.proto.Code[from] |= uint32(distance + jumpBias)
	}
}

// land aims jumps at the next instruction.
func (c *compiler) land(jumps ...int) { c.aim(c.here(), jumps...) }

// reserve returns the first of n new registers.
func (c *compiler) reserve(n int) int {
	if c.free += n; c.free > maxFrame {
		c.refuse("function or expression too complex")
	}
	c.proto.NumUsedRegisters = max(c.proto.NumUsedRegisters, uint8(c.free))
	return c.free - n
}

func (c *compiler) constantIndex(v value) int {
	i, ok := c.indexes[v]
	if !ok {
		if i = len(c.proto.Constants); i == 1<<wideBits {
			c.refuse("constant table overflow")
		}
		c.indexes[v], c.proto.Constants = i, append(c.proto.Constants, v)
	}
	return i
}

func (c *compiler) pushConstant(v value) int {
	register := c.reserve(1)
	c.emit(gopher.OP_LOADK, register, c.constantIndex(v), 0)
	return register
}

func (c *compiler) constantOperand(v value) int {
	if i := c.constantIndex(v); i < constantFlag {
		return i | constantFlag
	}
	return c.pushConstant(v)
}
