package stringtype

import (
	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/value"
)

// The operations, with their arguments.
const (
	opPut         value.Opcode = 3  // deadline, value
	opClearBit    value.Opcode = 4  // offset
	opSetBit      value.Opcode = 5  // offset
	opSetField    value.Opcode = 6  // offset, width, value
	opGrow        value.Opcode = 7  // length
	opSetRange    value.Opcode = 8  // start, bytes
	opCombine     value.Opcode = 9  // operator, sources
	opImport      value.Opcode = 18 // format, payload
	opMergeImport value.Opcode = 19 // format, payload
	opSetBits     value.Opcode = 20 // bit, count, the gaps between ascending offsets
	opFill        value.Opcode = 21 // first, last, bit
)

var operations = map[value.Opcode]value.Parser{
	opPut: func(r *wire.Reader, op *value.Operation) {
		deadline, text := int64(r.Uvarint()), r.Bytes()
		op.Apply = func(k *value.Key, _ []*value.Key) error { Put(k, text, deadline); return nil }
	},
	opClearBit: parseBit,
	opSetBit:   parseBit,
	opSetField: func(r *wire.Reader, op *value.Operation) {
		offset, width, field := r.Number(bitmap.MaxOffset), uint(r.Number(64)), r.Uvarint()
		op.Apply = func(k *value.Key, _ []*value.Key) error { return SetField(k, offset, width, field) }
	},
	opGrow: func(r *wire.Reader, op *value.Operation) {
		length := r.Uvarint()
		op.Apply = func(k *value.Key, _ []*value.Key) error { return Grow(k, length) }
	},
	opSetRange: func(r *wire.Reader, op *value.Operation) {
		start, p := r.Uvarint(), r.Bytes()
		op.Apply = func(k *value.Key, _ []*value.Key) error { return SetRange(k, start, p) }
	},
	opCombine: func(r *wire.Reader, op *value.Operation) {
		operator := bitmap.Op(r.Number(uint64(bitmap.One)))
		op.ReadSources(r)
		op.Apply = func(k *value.Key, sources []*value.Key) error { return value.Ignore(Combine(operator, k, sources)) }
	},
	opImport:      parseImport,
	opMergeImport: parseImport,
	opSetBits: func(r *wire.Reader, op *value.Operation) {
		bit, offsets := r.Number(1) == 1, make([]uint64, r.Count())
		var offset uint64
		for i := range offsets {
			offset += r.Number(bitmap.MaxOffset - offset)
			offsets[i] = offset
		}
		op.Apply = func(k *value.Key, _ []*value.Key) error { return value.Ignore(SetBits(k, offsets, bit)) }
	},
	opFill: func(r *wire.Reader, op *value.Operation) {
		first, last, bit := r.Number(bitmap.MaxOffset), r.Number(bitmap.MaxOffset), r.Number(1) == 1
		op.Apply = func(k *value.Key, _ []*value.Key) error { return value.Ignore(Fill(k, first, last, bit)) }
	},
}

func parseBit(r *wire.Reader, op *value.Operation) {
	offset, bit := r.Number(bitmap.MaxOffset), op.Code == opSetBit
	op.Apply = func(k *value.Key, _ []*value.Key) error { return value.Ignore(SetBit(k, offset, bit)) }
}

func parseImport(r *wire.Reader, op *value.Operation) {
	code, format, payload := op.Code, bitmap.Format(r.Uvarint()), r.Bytes()
	op.Apply = func(k *value.Key, _ []*value.Key) error { return value.Ignore(importPayload(code, k, payload, format)) }
}
