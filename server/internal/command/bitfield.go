package command

const errFieldReadOnly replyError = "ERR BITFIELD_RO only supports the GET subcommand"

func bitfieldCommands() []command {
	return []command{{
		name: "BITFIELD",
		syntax: "key [GET encoding offset|SET encoding offset value|INCRBY encoding offset increment" +
			"|OVERFLOW (WRAP|SAT|FAIL) ...]",
		summary:  "Reads, sets and increments integers of type i1 to i64 or u1 to u63. The offset #n is the nth field of that width.",
		arity:    -2,
		keys:     writesKey(1),
		flags:    write | instant,
		run:      bitfield,
		harmless: onlyGets,
		example: `
			> BITFIELD levels SET u8 #1 200 GET u4 8
			1) (integer) 0
			2) (integer) 12
			> BITFIELD levels OVERFLOW SAT INCRBY u8 #1 100 OVERFLOW FAIL INCRBY u8 #1 1
			1) (integer) 255
			2) (nil)`,
	}, {
		name:    "BITFIELD_RO",
		syntax:  "key [GET encoding offset ...]",
		summary: "Reads integers as BITFIELD does, and never writes.",
		arity:   -2,
		keys:    readsKey(1),
		flags:   readOnly | fast | instant,
		run:     bitfieldReadOnly,
		example: `
			> SET levels "\x01\xff"
			OK
			> BITFIELD_RO levels GET u8 0 GET i8 #1
			1) (integer) 1
			2) (integer) -1`,
	}}
}

func bitfield(c *call, args [][]byte) error {
	ops, err := c.parseFieldOps(args[1:])
	if err != nil {
		return err
	}
	// The string grows to hold every written field, even one that OVERFLOW FAIL then skips.
	if length := lengthWritten(ops); length > 0 {
		if err := c.tx.Grow(args[0], length); err != nil {
			return err
		}
	}
	return c.runFieldOps(args[0], ops)
}

func onlyGets(args [][]byte) bool {
	ops := args[1:]
	for len(ops) >= 3 && is(ops[0], "GET") {
		ops = ops[3:]
	}
	return len(ops) == 0
}

func bitfieldReadOnly(c *call, args [][]byte) error {
	ops, err := c.parseFieldOps(args[1:])
	if err != nil {
		return err
	}
	if lengthWritten(ops) > 0 {
		return errFieldReadOnly
	}
	return c.runFieldOps(args[0], ops)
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

func (c *call) runFieldOps(key []byte, ops []fieldOp) error {
	// A key of the wrong type is an error even with no operations.
	if _, _, err := c.tx.Bitmap(key); err != nil {
		return err
	}
	c.reply.Array(len(ops))
	for i := range ops {
		if err := c.runFieldOp(key, &ops[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) runFieldOp(key []byte, op *fieldOp) error {
	value, _, err := c.tx.Bitmap(key)
	if err != nil {
		return err
	}
	old := op.typ.Decode(value.Field(op.offset, op.typ.Width))
	stored, answer, ok := op.apply(old)
	if !ok {
		c.reply.Null()
		return nil
	}
	if stored != old {
		if err := c.tx.SetField(key, op.offset, op.typ.Width, uint64(stored)); err != nil {
			return err
		}
	}
	c.reply.Int(answer)
	return nil
}
