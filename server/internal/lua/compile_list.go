package lua

import (
	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// isOpen reports whether an expression at the end of a list gives all its values.
func isOpen(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// pushResults pushes so many values of a call or of "...".
func (c *compiler) pushResults(e ast.Expr, results int) {
	c.descend(e)
	if call, ok := e.(*ast.FuncCallExpr); ok {
		c.pushCall(call, results)
	} else {
		if c.usesDots = true; c.proto.IsVarArg == 0 {
			c.refuse("cannot use '...' outside a vararg function near '...'")
		}
		c.emit(gopher.OP_VARARG, c.reserve(max(results, 0)), results+1, 0)
	}
	c.depth--
}

// pushAll pushes a list and returns its length, or allValues.
func (c *compiler) pushAll(list []ast.Expr) int {
	for i, e := range list {
		if i == len(list)-1 && isOpen(e) {
			c.pushResults(e, allValues)
			return allValues
		}
		c.push(e)
	}
	return len(list)
}

// pushExactly pushes a list, cut or padded to n values, and returns the first's register.
func (c *compiler) pushExactly(list []ast.Expr, n int) int {
	first := c.free
	for i, e := range list {
		if i == len(list)-1 && isOpen(e) {
			c.pushResults(e, max(n-i, 0))
		} else {
			c.push(e)
		}
	}
	for c.free < first+n {
		c.pushConstant(gopher.LNil)
	}
	c.free = first + n
	return first
}

func (c *compiler) callsLibrary(e *ast.FuncCallExpr) bool {
	return e.Func != nil && c.constant(e.Func) != nil
}

func (c *compiler) pushCall(e *ast.FuncCallExpr, results int) {
	if !c.callsLibrary(e) {
		c.tick() // This may be recursion.
	}
	call, name := c.free, c.describe(e.Func)
	if e.Func != nil {
		c.push(e.Func)
	} else {
		c.reserve(1)
		receiver := &registerExpr{register: c.push(e.Receiver), name: c.describe(e.Receiver)}
		c.emit(gopher.OP_MOVE, call, c.push(&ast.AttrGetExpr{Object: receiver, Key: &ast.StringExpr{Value: e.Method}}), 0)
		c.free--
		name = quoteName("method", e.Method)
	}
	line := c.line
	args := c.pushAll(e.Args)
	if args != allValues {
		args = c.free - call - 1
	}
	line, c.line = c.line, line
	c.emitCall(call, args, results)
	c.note(name)
	c.line = line
}

func (c *compiler) pushClosure(e *ast.FunctionExpr) {
	f := c.compileFunction(e)
	call := c.pushConstant(library.newClosure)
	c.pushConstant(&gopher.LFunction{Proto: f.proto})
	for _, v := range f.upvalues {
		if holder := c.holder(v); v.owner == c.function {
			c.emit(gopher.OP_MOVE, c.reserve(1), holder, 0)
		}
	}
	c.emitCall(call, 1+len(f.upvalues), 1)
}

// pushTable stores named fields as they come and items in batches, as Lua does.
func (c *compiler) pushTable(fields []*ast.Field) {
	const batchSize = 50
	var open ast.Expr
	if last := len(fields) - 1; last >= 0 && fields[last].Key == nil && isOpen(fields[last].Value) {
		fields, open = fields[:last], fields[last].Value
	}
	items := 0
	for _, field := range fields {
		items += flagBit(field.Key == nil)
	}
	t := &registerExpr{register: c.free}
	c.operate(library.newTable, 1, roundedSize(items), roundedSize(len(fields)-items))

	call, stored, pending := c.free, 0, 0
	begin := func() {
		if pending == 0 {
			c.pushConstant(library.setItems)
			c.push(t)
			c.pushConstant(number(stored))
		}
	}
	flush := func() {
		c.emitCall(call, 2+pending, 0)
		stored, pending = stored+pending, 0
	}
	for _, field := range fields {
		if pending == batchSize {
			flush()
		}
		if field.Key != nil {
			c.operate(library.assign, 0, t, field.Key, field.Value)
			continue
		}
		begin()
		c.push(field.Value)
		pending++
	}
	if open != nil {
		begin()
		c.pushResults(open, allValues)
		c.emitCall(call, allValues, 0)
	} else if pending > 0 {
		flush()
	}
}

// roundedSize rounds up to four significant bits, which is all that Lua keeps of a
// constructor's size.
func roundedSize(n int) ast.Expr {
	shift := 0
	for ; n >= 16; shift++ {
		n = (n + 1) / 2
	}
	return &constantExpr{value: number(n << shift)}
}
