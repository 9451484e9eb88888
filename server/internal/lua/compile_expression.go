package lua

import (
	"slices"

	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// The compiler makes these expressions for itself.
type (
	constantExpr struct {
		ast.ExprBase
		value value
	}
	registerExpr struct {
		ast.ExprBase
		register int
		name     string // for error messages
	}
)

// constant returns an expression's value if it is known now, or else nil.
func (c *compiler) constant(e ast.Expr) value {
	c.reach(e)
	switch e := e.(type) {
	case *constantExpr:
		return e.value
	case *ast.NilExpr:
		return gopher.LNil
	case *ast.TrueExpr:
		return gopher.LTrue
	case *ast.FalseExpr:
		return gopher.LFalse
	case *ast.StringExpr:
		return str(e.Value)
	case *ast.NumberExpr:
		n, ok := parseNumber(e.Value)
		if !ok {
			c.refuse("malformed number near '%s'", e.Value)
		}
		return number(n)
	case *ast.UnaryMinusOpExpr:
		// Not -0, which the table of constants would take for 0.
		if literal, ok := e.Expr.(*ast.NumberExpr); ok && c.constant(literal) != number(0) {
			return -c.constant(literal).(number)
		}
	case *ast.IdentExpr:
		if v := c.constants.field(str(e.Value)); c.visible[e.Value] == nil && !isNil(v) {
			return v
		}
	case *ast.AttrGetExpr:
		name, isName := e.Object.(*ast.IdentExpr)
		key, isField := e.Key.(*ast.StringExpr)
		if isName && isField {
			if t, ok := c.constant(name).(*table); ok {
				return t.field(str(key.Value))
			}
		}
	}
	return nil
}

// describe names an expression as Lua's error messages do.
func (c *compiler) describe(e ast.Expr) string {
	switch e := e.(type) {
	case *registerExpr:
		return e.name
	case *ast.IdentExpr:
		switch v := c.visible[e.Value]; {
		case v == nil || v.isInput:
			return quoteName("global", e.Value)
		case v.owner == c.function:
			return quoteName("local", e.Value)
		}
		return quoteName("upvalue", e.Value)
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok {
			return quoteName("field", key.Value)
		}
		return quoteName("field", "?")
	}
	return ""
}

func quoteName(kind, name string) string { return kind + " '" + cString(name) + "'" }

func (c *compiler) noteOperands(operands ...ast.Expr) {
	names := make([]string, len(operands))
	for i, e := range operands {
		names[i] = c.describe(e)
	}
	c.note(names...)
}

// push evaluates an expression into a new register.
func (c *compiler) push(e ast.Expr) int {
	if v := c.constant(e); v != nil {
		return c.pushConstant(v)
	}
	c.descend(e)
	target := c.free
	switch e := e.(type) {
	case *registerExpr:
		c.emit(gopher.OP_MOVE, target, e.register, 0)
	case *ast.IdentExpr:
		if v := c.visible[e.Value]; v != nil {
			c.loadVariable(target, v)
		} else {
			c.operate(library.global, 1, &ast.StringExpr{Value: e.Value})
		}
	case *ast.AttrGetExpr:
		c.operate(library.index, 1, e.Object, e.Key)
		c.noteOperands(e.Object)
	case *ast.Comma3Expr, *ast.FuncCallExpr:
		c.pushResults(e, 1)
	case *ast.FunctionExpr:
		c.pushClosure(e)
	case *ast.TableExpr:
		c.pushTable(e.Fields)
	case *ast.ArithmeticOpExpr:
		c.arithmetic(target, e)
	case *ast.StringConcatOpExpr:
		c.pushConcat(e)
	case *ast.UnaryMinusOpExpr:
		c.emit(gopher.OP_UNM, target, c.register(e.Expr), 0)
		c.noteOperands(e.Expr)
	case *ast.UnaryNotOpExpr:
		c.emit(gopher.OP_NOT, target, c.register(e.Expr), 0)
	case *ast.UnaryLenOpExpr:
		c.operate(library.length, 1, e.Expr)
		c.noteOperands(e.Expr)
	case *ast.RelationalOpExpr:
		holds := c.branch(e, true)
		c.emit(gopher.OP_LOADBOOL, target, 0, 1) // false, and skip the next
		c.land(holds...)
		c.emit(gopher.OP_LOADBOOL, target, 1, 0)
	case *ast.LogicalOpExpr:
		decided := c.test(c.push(e.Lhs), e.Operator == "or")
		c.free = target
		c.push(e.Rhs)
		c.land(decided)
	}
	c.depth--
	c.free = target
	return c.reserve(1)
}

func (c *compiler) loadVariable(target int, v *variable) {
	free := c.free
	if holder := c.holder(v); v.isBoxed() {
		c.free = max(c.free, target+1)
		c.emit(gopher.OP_GETTABLE, target, holder, c.boxKey())
	} else if holder != target {
		c.emit(gopher.OP_MOVE, target, holder, 0)
	}
	c.free = free
}

// ownLocal returns the variable that e names, if it is the current function's.
func (c *compiler) ownLocal(e ast.Expr) *variable {
	if name, ok := e.(*ast.IdentExpr); ok {
		if v := c.visible[name.Value]; v != nil && v.owner == c.function {
			return v
		}
	}
	return nil
}

// register evaluates an expression, unless its value is in a register already.
func (c *compiler) register(e ast.Expr) int {
	c.reach(e)
	if e, ok := e.(*registerExpr); ok {
		return e.register
	}
	if v := c.ownLocal(e); v != nil && !v.isBoxed() {
		return c.holder(v)
	}
	return c.push(e)
}

// operand returns a register or a constant, for an instruction that takes either.
func (c *compiler) operand(e ast.Expr) int {
	if v := c.constant(e); v != nil {
		return c.constantOperand(v)
	}
	return c.register(e)
}

// evaluate places an operator's operands. Lua reads a local operand last, so in
// n + f() it sees what f has done to n.
func (c *compiler) evaluate(place func(ast.Expr) int, operands ...ast.Expr) []int {
	places := make([]int, len(operands))
	late := make([]*variable, len(operands))
	for i, e := range operands {
		if v := c.ownLocal(e); v != nil && v.isBoxed() {
			places[i], late[i] = c.reserve(1), v
		} else {
			places[i] = place(e)
		}
	}
	for i, v := range late {
		if v != nil {
			c.loadVariable(places[i], v)
		}
	}
	return places
}

// operate calls an operation, and pushes its results.
func (c *compiler) operate(operation *gopher.LFunction, results int, operands ...ast.Expr) {
	call := c.pushConstant(operation)
	c.evaluate(c.push, operands...)
	c.emitCall(call, len(operands), results)
}

func (c *compiler) isNonzero(e ast.Expr) bool {
	n, ok := c.constant(e).(number)
	return ok && n != 0
}

// arithmetic leaves to the VM only a sum that cannot be -0, which it would turn into 0.
// Its % and ^ differ from Redis's in other ways too.
func (c *compiler) arithmetic(target int, e *ast.ArithmeticOpExpr) {
	opcode, isSum := map[string]int{"+": gopher.OP_ADD, "-": gopher.OP_SUB}[e.Operator]
	if isSum && (c.isNonzero(e.Rhs) || c.isNonzero(e.Lhs)) {
		operands := c.evaluate(c.operand, e.Lhs, e.Rhs)
		c.emit(opcode, target, operands[0], operands[1])
	} else {
		c.operate(library.operators[e.Operator], 1, e.Lhs, e.Rhs)
	}
	c.noteOperands(e.Lhs, e.Rhs)
}

func (c *compiler) pushConcat(e *ast.StringConcatOpExpr) {
	parts := []ast.Expr{e.Lhs}
	for next, ok := e.Rhs.(*ast.StringConcatOpExpr); ok; next, ok = e.Rhs.(*ast.StringConcatOpExpr) {
		parts, e = append(parts, next.Lhs), next
	}
	parts = append(parts, e.Rhs)
	call := c.pushConstant(library.concat)
	for _, part := range parts {
		c.push(part)
	}
	c.emitCall(call, len(parts), 1)
	c.noteOperands(parts...)
}

// branch returns the jumps that are taken if the condition's truth is as given.
func (c *compiler) branch(condition ast.Expr, when bool) (jumps []int) {
	c.descend(condition)
	free := c.free
	switch e := condition.(type) {
	case *ast.UnaryNotOpExpr:
		jumps = c.branch(e.Expr, !when)
	case *ast.RelationalOpExpr:
		jumps = []int{c.compare(e, when)}
	case *ast.LogicalOpExpr:
		decisive := e.Operator == "or"
		decided := c.branch(e.Lhs, decisive)
		if jumps = c.branch(e.Rhs, when); when == decisive {
			jumps = append(jumps, decided...)
		} else {
			c.land(decided...)
		}
	default:
		jumps = []int{c.test(c.register(e), when)}
	}
	c.depth--
	c.free = free
	return jumps
}

func flagBit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (c *compiler) test(register int, when bool) (jump int) {
	c.emit(gopher.OP_TEST, register, 0, flagBit(when))
	return c.jump()
}

func (c *compiler) compare(e *ast.RelationalOpExpr, when bool) (jump int) {
	if c.constant(e.Lhs) == nil && c.constant(e.Rhs) == nil {
		c.tick() // These may be long strings.
	}
	operands := c.evaluate(c.operand, e.Lhs, e.Rhs)
	if e.Operator[0] == '>' {
		slices.Reverse(operands)
	}
	opcode := gopher.OP_EQ
	switch e.Operator {
	case "<", ">":
		opcode = gopher.OP_LT
	case "<=", ">=":
		opcode = gopher.OP_LE
	case "~=":
		when = !when
	}
	c.emit(opcode, flagBit(when), operands[0], operands[1])
	return c.jump()
}
