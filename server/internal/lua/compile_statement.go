package lua

import (
	"slices"

	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

func (c *compiler) block(statements []ast.Stmt) {
	c.scope(func() { c.statements(statements) })
}

func (c *compiler) statements(statements []ast.Stmt) {
	for _, s := range statements {
		c.descend(s)
		if local, ok := s.(*ast.LocalAssignStmt); ok {
			c.local(local)
		} else {
			c.scope(func() { c.statement(s) })
		}
		c.depth--
	}
}

func (c *compiler) statement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		c.assignAll(s.Lhs, s.Rhs)
	case *ast.FuncDefStmt:
		c.define(s.Name, s.Func)
	case *ast.FuncCallStmt:
		c.pushCall(s.Expr.(*ast.FuncCallExpr), 0)
	case *ast.DoBlockStmt:
		c.statements(s.Stmts)
	case *ast.IfStmt:
		c.choose(s)
	case *ast.WhileStmt:
		c.loop(func() { c.while(s) })
	case *ast.RepeatStmt:
		c.loop(func() { c.repeat(s) })
	case *ast.NumberForStmt:
		c.loop(func() { c.count(s) })
	case *ast.GenericForStmt:
		c.loop(func() { c.iterate(s) })
	case *ast.BreakStmt:
		if c.breaks == nil {
			c.refuse("no loop to break")
		}
		c.leaveLoop(c.jump())
	case *ast.ReturnStmt:
		c.leaveFunction(s.Exprs)
	default:
		c.refuse("Lua 5.1 has no goto and no labels")
	}
}

func (c *compiler) local(s *ast.LocalAssignStmt) {
	// The parser gives a last line only to "local function f", whose body can see f.
	if s.LastLine() == 0 {
		c.declareAll(s.Names, c.pushExactly(s.Exprs, len(s.Names)))
		return
	}
	v := c.declare(s.Names[0], c.pushConstant(gopher.LNil))
	c.box(v)
	closure := c.push(s.Exprs[0])
	v.assigned = v.assigned || v.used
	c.storeVariable(v, closure)
	c.free = closure
}

func (c *compiler) define(name *ast.FuncName, body *ast.FunctionExpr) {
	if name.Func != nil {
		c.assign(name.Func, body)
		return
	}
	method := *body
	method.ParList = &ast.ParList{Names: append([]string{"self"}, body.ParList.Names...), HasVargs: body.ParList.HasVargs}
	c.assign(&ast.AttrGetExpr{Object: name.Receiver, Key: &ast.StringExpr{Value: name.Method}}, &method)
}

// assignAll evaluates both sides before it stores anything, and stores from the right.
func (c *compiler) assignAll(targets, sources []ast.Expr) {
	if len(targets) == 1 && len(sources) == 1 {
		c.assign(targets[0], sources[0])
		return
	}
	targets = slices.Clone(targets)
	for i, target := range targets {
		if e, ok := target.(*ast.AttrGetExpr); ok {
			object := &registerExpr{register: c.push(e.Object), name: c.describe(e.Object)}
			targets[i] = &ast.AttrGetExpr{Object: object, Key: &registerExpr{register: c.push(e.Key)}}
		}
	}
	first := c.pushExactly(sources, len(targets))
	for i, target := range slices.Backward(targets) {
		c.assign(target, &registerExpr{register: first + i})
	}
}

func (c *compiler) assign(target, source ast.Expr) {
	free := c.free
	switch target := target.(type) {
	case *ast.AttrGetExpr:
		c.operate(library.assign, 0, target.Object, target.Key, source)
		c.note(c.describe(target.Object))
	case *ast.IdentExpr:
		if v := c.visible[target.Value]; v != nil && !v.isInput {
			v.assigned = true
			c.storeVariable(v, c.register(source))
		} else {
			c.operate(library.assignGlobal, 0, source)
		}
	}
	c.free = free
}

func (c *compiler) storeVariable(v *variable, source int) {
	if holder := c.holder(v); v.isBoxed() {
		c.emit(gopher.OP_SETTABLE, holder, c.boxKey(), source)
	} else {
		c.emit(gopher.OP_MOVE, holder, source, 0)
	}
}

func (c *compiler) choose(s *ast.IfStmt) {
	otherwise := c.branch(s.Condition, false)
	c.block(s.Then)
	if len(s.Else) == 0 {
		c.land(otherwise...)
		return
	}
	end := c.jump()
	c.land(otherwise...)
	c.block(s.Else)
	c.land(end)
}

// loop compiles a loop and lands the jumps that leave it.
func (c *compiler) loop(body func()) {
	outer := c.breaks
	c.breaks = new([]int)
	body()
	c.land(*c.breaks...)
	c.breaks = outer
}

func (c *compiler) leaveLoop(jumps ...int) { *c.breaks = append(*c.breaks, jumps...) }

// tick counts a step where the VM could otherwise run for long without calling Go.
func (c *compiler) tick() { c.operate(library.tick, 0) }

// beginRound starts the code that a loop repeats, and returns its address.
func (c *compiler) beginRound() int {
	c.tick()
	return c.here()
}

// repeatFrom aims jumps back at a round. They skip its tick if the round is sure to
// make a call, since any call counts a step.
func (c *compiler) repeatFrom(round int, jumps ...int) {
	const tickLength = 2
	for _, instruction := range c.proto.Code[round:] {
		opcode := int(instruction >> opcodeShift)
		if opcode == gopher.OP_CALL {
			c.aim(round, jumps...)
			return
		}
		if opcode == gopher.OP_JMP || opcode == gopher.OP_FORPREP {
			break
		}
	}
	c.aim(round-tickLength, jumps...)
}

func (c *compiler) while(s *ast.WhileStmt) {
	round := c.beginRound()
	c.leaveLoop(c.branch(s.Condition, false)...)
	c.statements(s.Stmts)
	c.repeatFrom(round, c.jump())
}

func (c *compiler) repeat(s *ast.RepeatStmt) {
	round := c.beginRound()
	c.statements(s.Stmts)
	c.repeatFrom(round, c.branch(s.Condition, false)...)
}

func (c *compiler) count(s *ast.NumberForStmt) {
	bounds := []ast.Expr{s.Init, s.Limit, s.Step}
	if s.Step == nil {
		bounds[2] = &constantExpr{value: number(1)}
	}
	state := c.free
	if slices.ContainsFunc(bounds, func(e ast.Expr) bool { _, ok := c.constant(e).(number); return !ok }) {
		c.operate(library.loopBounds, len(bounds), bounds...)
	} else {
		c.pushExactly(bounds, len(bounds))
	}
	prepare := c.emit(gopher.OP_FORPREP, state, 0, 0)
	counter := c.reserve(1)
	round := c.beginRound()
	c.declareAll([]string{s.Name}, counter)
	c.statements(s.Stmts)
	c.land(prepare)
	c.repeatFrom(round, c.emit(gopher.OP_FORLOOP, state, 0, 0))
}

// iterate uses a plain call. The VM's own instruction for this loop would recurse in Go.
func (c *compiler) iterate(s *ast.GenericForStmt) {
	const stateSize = 3 // the iterator, its subject, and the previous key
	state := c.pushExactly(s.Exprs, stateSize)
	start := c.here()
	c.tick() // The iterator may be Lua code that calls nothing.
	key := c.reserve(stateSize)
	for i := range stateSize {
		c.emit(gopher.OP_MOVE, key+i, state+i, 0)
	}
	c.emitCall(key, stateSize-1, len(s.Names))
	c.leaveLoop(c.branch(&ast.RelationalOpExpr{Operator: "==", Lhs: &registerExpr{register: key}, Rhs: &ast.NilExpr{}}, true)...)
	c.emit(gopher.OP_MOVE, state+stateSize-1, key, 0)
	c.declareAll(s.Names, key)
	c.statements(s.Stmts)
	c.aim(start, c.jump())
}

func (c *compiler) leaveFunction(results []ast.Expr) {
	first := c.free
	count := c.pushAll(results)
	if len(results) == 1 && count == allValues {
		// A library function cannot recurse, and its errors need the caller's line.
		if e, ok := results[0].(*ast.FuncCallExpr); ok && !c.callsLibrary(e) {
			call := &c.proto.Code[c.here()-1]
			*call = *call&(1<<opcodeShift-1) | uint32(gopher.OP_TAILCALL)<<opcodeShift
		}
	}
	c.emit(gopher.OP_RETURN, first, count+1, 0)
}
