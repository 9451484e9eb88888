// Package types is the one table of value types. Whatever must work for every type
// goes through it: loading a record, reading the log, checking a folder, DUMP, the
// dashboard, import and export.
//
// Each type has a package below this one, with its operations and their encodings.
// Those may touch only the keys that they are handed. To add a type, write such a
// package and list it here.
package types

import (
	"fmt"
	"math"

	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/hashtype"
	"github.com/bitroll/bitroll/storage/types/listtype"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/types/zsettype"
	"github.com/bitroll/bitroll/storage/value"
)

// All lists the types.
var All = []*value.Type{stringtype.Type, settype.Type, boardtype.Type, hashtype.Type, zsettype.Type, listtype.Type}

var (
	byKind  [math.MaxUint8 + 1]*value.Type
	parsers [math.MaxUint8 + 1]value.Parser
)

func init() {
	addParsers(value.Common)
	for _, t := range All {
		if byKind[t.Kind] != nil || t.Kind == value.None || t.Kind > kindMask {
			panic(fmt.Sprint("types: ", t.Name, " cannot have kind ", t.Kind))
		}
		byKind[t.Kind] = t
		addParsers(t.Operations)
	}
}

func addParsers(operations map[value.Opcode]value.Parser) {
	for code, parse := range operations {
		if parsers[code] != nil {
			panic(fmt.Sprint("types: two operations have code ", code))
		}
		parsers[code] = parse
	}
}

// Of returns the type of a kind, or nil if there is none.
func Of(kind value.Kind) *value.Type { return byKind[kind] }

// Named returns the type that Redis's TYPE command calls so, or nil.
func Named(name string) *value.Type {
	for _, t := range All {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Name returns a kind as Redis's TYPE command names it.
func Name(kind value.Kind) string {
	if t := Of(kind); t != nil {
		return t.Name
	}
	return "none"
}

// Opcodes returns the codes of all operations, in order.
func Opcodes() (codes []value.Opcode) {
	for code, parse := range parsers {
		if parse != nil {
			codes = append(codes, value.Opcode(code))
		}
	}
	return codes
}

// Parser reads the records of the log. The zero value is ready for use.
type Parser struct {
	reader     wire.Reader
	operations []value.Operation
}

// Parse returns the operations of a record. They refer to it, and are valid until
// the next call.
func (p *Parser) Parse(record []byte) ([]value.Operation, error) {
	const keep = 1024
	if clear(p.operations); cap(p.operations) > keep {
		p.operations = nil
	}
	p.reader, p.operations = wire.NewReader(record), p.operations[:0]
	for r := &p.reader; r.More(); {
		code := value.Opcode(r.Byte())
		if parsers[code] == nil {
			return nil, wire.ErrMalformed
		}
		p.operations = append(p.operations, value.Operation{Code: code, DB: int(r.Number(math.MaxInt32)), Name: r.Bytes()})
		parsers[code](r, &p.operations[len(p.operations)-1])
	}
	return p.operations, p.reader.Err()
}

// Databases returns how many databases a store needs to apply the operations. A
// flush needs none: anything in its database would have been refused already.
func Databases(operations []value.Operation) (needed int) {
	for i := range operations {
		op := &operations[i]
		if op.Apply != nil {
			needed = max(needed, op.DB+1)
		}
		for _, other := range op.Others {
			needed = max(needed, other.DB+1)
		}
	}
	return needed
}
