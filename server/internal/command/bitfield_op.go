package command

import (
	"bytes"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errFieldType    replyError = "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is."
	errOverflowMode replyError = "ERR Invalid OVERFLOW type specified"
)

// maxKeptFieldOps bounds the scratch space that one long BITFIELD leaves with its connection.
const maxKeptFieldOps = 512

// A fieldOp is one GET, SET or INCRBY of a BITFIELD command.
type fieldOp struct {
	typ      bitmap.FieldType
	offset   uint64
	operand  int64
	verb     fieldVerb
	overflow bitmap.Overflow
}

type fieldVerb uint8

const (
	fieldGet fieldVerb = iota
	fieldSet
	fieldIncrBy
)

func (op *fieldOp) lastBit() uint64 { return op.offset + uint64(op.typ.Width) - 1 }

// apply returns what the field becomes and what the client is told, unless it overflows under FAIL.
func (op *fieldOp) apply(old int64) (stored, answer int64, ok bool) {
	switch op.verb {
	case fieldSet:
		stored, ok = op.typ.Set(op.operand, op.overflow)
		return stored, old, ok
	case fieldIncrBy:
		stored, ok = op.typ.Add(old, op.operand, op.overflow)
		return stored, stored, ok
	default:
		return old, old, true
	}
}

// parseFieldOps reads what follows BITFIELD's key. The result is valid until the next command.
func (c *call) parseFieldOps(args [][]byte) (ops []fieldOp, err error) {
	ops = c.fieldOps[:0]
	overflow := bitmap.Wrap
	next := func(verb fieldVerb) *fieldOp { // in place, since copying one just written stalls the processor
		ops = append(ops, fieldOp{})
		op := &ops[len(ops)-1]
		op.verb, op.overflow = verb, overflow
		return op
	}
	for len(args) > 0 {
		switch {
		case is(args[0], "GET") && len(args) >= 3:
			err, args = next(fieldGet).parse(args[1:3]), args[3:]
		case is(args[0], "SET") && len(args) >= 4:
			err, args = next(fieldSet).parse(args[1:4]), args[4:]
		case is(args[0], "INCRBY") && len(args) >= 4:
			err, args = next(fieldIncrBy).parse(args[1:4]), args[4:]
		case is(args[0], "OVERFLOW") && len(args) >= 2:
			overflow, err = parseOverflow(args[1])
			args = args[2:]
		default:
			err = errSyntax
		}
		if err != nil {
			return nil, err
		}
	}
	if cap(ops) <= maxKeptFieldOps {
		c.fieldOps = ops
	}
	return ops, nil
}

// parse reads "encoding offset", and then the operand of a write.
func (op *fieldOp) parse(args [][]byte) (err error) {
	if op.typ, err = parseFieldType(args[0]); err != nil {
		return err
	}
	if op.offset, err = parseFieldOffset(args[1], uint64(op.typ.Width)); err != nil || op.verb == fieldGet {
		return err
	}
	if op.lastBit() > bitmap.MaxOffset {
		return errBitOffset
	}
	op.operand, err = parseInt(args[2])
	return err
}

func parseFieldType(arg []byte) (bitmap.FieldType, error) {
	if len(arg) > 0 {
		width, ok := resp.ParseInt(arg[1:])
		if ok && width >= 1 && ((arg[0] == 'i' && width <= 64) || (arg[0] == 'u' && width <= 63)) {
			return bitmap.FieldType{Width: uint(width), Signed: arg[0] == 'i'}, nil
		}
	}
	return bitmap.FieldType{}, errFieldType
}

// parseFieldOffset reads a bit offset, or #n for the nth field of that width.
// A product past the last offset is refused, where Redis lets it wrap around.
func parseFieldOffset(arg []byte, width uint64) (uint64, error) {
	digits, inFields := bytes.CutPrefix(arg, []byte("#"))
	n, err := parseOffset(digits)
	if err != nil || !inFields {
		return n, err
	}
	if n > bitmap.MaxOffset/width {
		return 0, errBitOffset
	}
	return n * width, nil
}

func parseOverflow(arg []byte) (bitmap.Overflow, error) {
	switch {
	case is(arg, "WRAP"):
		return bitmap.Wrap, nil
	case is(arg, "SAT"):
		return bitmap.Saturate, nil
	case is(arg, "FAIL"):
		return bitmap.Fail, nil
	}
	return 0, errOverflowMode
}
