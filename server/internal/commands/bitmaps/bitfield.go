package bitmaps

import (
	"bytes"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const errFieldReadOnly engine.Error = "ERR BITFIELD_RO only supports the GET subcommand"

func bitfieldCommands() []engine.Command {
	return []engine.Command{{
		Name: "BITFIELD",
		Syntax: "key [GET encoding offset|SET encoding offset value|INCRBY encoding offset increment" +
			"|OVERFLOW (WRAP|SAT|FAIL) ...]",
		Summary:  "Reads, sets and increments integers of type i1 to i64 or u1 to u63. The offset #n is the nth field of that width.",
		Arity:    -2,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Instant,
		Run:      bitfield,
		Harmless: onlyGets,
		Example: `
			> BITFIELD levels SET u8 #1 200 GET u4 8
			1) (integer) 0
			2) (integer) 12
			> BITFIELD levels OVERFLOW SAT INCRBY u8 #1 100 OVERFLOW FAIL INCRBY u8 #1 1
			1) (integer) 255
			2) (nil)`,
	}, {
		Name:    "BITFIELD_RO",
		Syntax:  "key [GET encoding offset ...]",
		Summary: "Reads integers as BITFIELD does, and never writes.",
		Arity:   -2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast | engine.Instant,
		Run:     bitfieldReadOnly,
		Example: `
			> SET levels "\x01\xff"
			OK
			> BITFIELD_RO levels GET u8 0 GET i8 #1
			1) (integer) 1
			2) (integer) -1`,
	}}
}

func bitfield(c *engine.Call, args [][]byte) error {
	ops, err := parseFieldOps(c, args[1:])
	if err != nil {
		return err
	}
	// The string grows to hold every written field, even one that OVERFLOW FAIL then skips.
	if length := lengthWritten(ops); length > 0 {
		if err := stringtype.Grow(c.Tx.Key(args[0]), length); err != nil {
			return err
		}
	}
	return runFieldOps(c, args[0], ops)
}

func onlyGets(args [][]byte) bool {
	ops := args[1:]
	for len(ops) >= 3 && engine.Is(ops[0], "GET") {
		ops = ops[3:]
	}
	return len(ops) == 0
}

func bitfieldReadOnly(c *engine.Call, args [][]byte) error {
	ops, err := parseFieldOps(c, args[1:])
	if err != nil {
		return err
	}
	if lengthWritten(ops) > 0 {
		return errFieldReadOnly
	}
	return runFieldOps(c, args[0], ops)
}

// lengthWritten is the length in bytes that holds every field that ops write.
func lengthWritten(ops []fieldOp) (length uint64) {
	for i := range ops {
		if op := &ops[i]; op.verb != fieldGet {
			length = max(length, op.lastBit()/8+1)
		}
	}
	return length
}

func runFieldOps(c *engine.Call, key []byte, ops []fieldOp) error {
	// A key of the wrong type is an error even with no operations.
	if _, _, err := stringtype.Get(c.Tx.Key(key)); err != nil {
		return err
	}
	c.Reply.Array(len(ops))
	for i := range ops {
		if err := runFieldOp(c, key, &ops[i]); err != nil {
			return err
		}
	}
	return nil
}

func runFieldOp(c *engine.Call, key []byte, op *fieldOp) error {
	value, _, err := stringtype.Get(c.Tx.Key(key))
	if err != nil {
		return err
	}
	old := op.typ.Decode(value.Field(op.offset, op.typ.Width))
	stored, answer, ok := op.apply(old)
	if !ok {
		c.Reply.Null()
		return nil
	}
	if stored != old {
		if err := stringtype.SetField(c.Tx.Key(key), op.offset, op.typ.Width, uint64(stored)); err != nil {
			return err
		}
	}
	c.Reply.Int(answer)
	return nil
}

const (
	errFieldType    engine.Error = "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is."
	errOverflowMode engine.Error = "ERR Invalid OVERFLOW type specified"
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
func parseFieldOps(c *engine.Call, args [][]byte) (ops []fieldOp, err error) {
	ops = engine.Scratch[scratch](c).fieldOps[:0]
	overflow := bitmap.Wrap
	next := func(verb fieldVerb) *fieldOp { // in place, since copying one just written stalls the processor
		ops = append(ops, fieldOp{})
		op := &ops[len(ops)-1]
		op.verb, op.overflow = verb, overflow
		return op
	}
	for len(args) > 0 {
		switch {
		case engine.Is(args[0], "GET") && len(args) >= 3:
			err, args = next(fieldGet).parse(args[1:3]), args[3:]
		case engine.Is(args[0], "SET") && len(args) >= 4:
			err, args = next(fieldSet).parse(args[1:4]), args[4:]
		case engine.Is(args[0], "INCRBY") && len(args) >= 4:
			err, args = next(fieldIncrBy).parse(args[1:4]), args[4:]
		case engine.Is(args[0], "OVERFLOW") && len(args) >= 2:
			overflow, err = parseOverflow(args[1])
			args = args[2:]
		default:
			err = engine.ErrSyntax
		}
		if err != nil {
			return nil, err
		}
	}
	if cap(ops) <= maxKeptFieldOps {
		engine.Scratch[scratch](c).fieldOps = ops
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
	op.operand, err = engine.ParseInt(args[2])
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
	case engine.Is(arg, "WRAP"):
		return bitmap.Wrap, nil
	case engine.Is(arg, "SAT"):
		return bitmap.Saturate, nil
	case engine.Is(arg, "FAIL"):
		return bitmap.Fail, nil
	}
	return 0, errOverflowMode
}
