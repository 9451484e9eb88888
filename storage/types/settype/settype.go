// Package settype is the type of Redis sets: their operations, and how the log holds those.
package settype

import (
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/value"
)

// Kind is the number of the type.
const Kind value.Kind = 2

// The operations, with their arguments.
const (
	opAdd     value.Opcode = 14 // items of a member
	opRemove  value.Opcode = 15 // the same
	opCombine value.Opcode = 16 // operator, sources
)

// Type is the entry in the table of types.
var Type = &value.Type{
	Kind:       Kind,
	Name:       "set",
	Noun:       "set",
	Element:    "member",
	New:        func(seed uint64) piece.Value { return set.New(seed) },
	Operations: map[value.Opcode]value.Parser{opAdd: parseChange, opRemove: parseChange, opCombine: parseCombine},
	Collection: &value.Collection{
		Scan: func(v piece.Value, cursor uint64, count int, visit func(value.Element)) uint64 {
			return v.(*set.Set).Scan(cursor, count, func(member []byte) { visit(value.Element{Name: member}) })
		},
		Add:      func(k *value.Key, e value.Element) error { return value.Ignore(Add(k, [][]byte{e.Name})) },
		Commands: value.Commands{Count: "SCARD", Add: "SADD", All: "SMEMBERS", Scan: "SSCAN", Find: "SMISMEMBER"},
	},
}

// Get returns a key's set, or nil, which reads as an empty one.
func Get(k *value.Key) (*set.Set, error) {
	s, _ := k.Value().(*set.Set)
	return s, k.Expect(Kind)
}

// Add adds members to a set, which it creates if need be, and returns how many were new.
func Add(k *value.Key, members [][]byte) (added int, err error) { return change(opAdd, k, members) }

// Remove removes members from a set and returns how many were in it. The key goes
// with the last one.
func Remove(k *value.Key, members [][]byte) (removed int, err error) {
	return change(opRemove, k, members)
}

// change logs only the members that made a difference.
func change(op value.Opcode, k *value.Key, members [][]byte) (changed int, err error) {
	const few = 64 // They cannot change enough pieces to matter.
	s, err := Get(k)
	if err != nil || s == nil && op == opRemove {
		return 0, err
	}
	r := k.Record()
	if s == nil {
		s = set.New(r.Seed)
	}
	apply := func(member []byte) {
		if op == opAdd && !s.Add(member) || op == opRemove && !s.Remove(member) {
			return
		}
		changed++
		k.Change()
		k.Set(Kind, s)
		k.LogItem(op).AddBytes(member)
		r.EndItem()
	}
	if len(members) > few {
		s.EachInOrder(members, r.Scratch, apply)
	} else {
		for _, member := range members {
			apply(member)
		}
	}
	if s.Len() == 0 {
		k.Clear()
	}
	return changed, nil
}

func parseChange(r *wire.Reader, op *value.Operation) {
	code, members := op.Code, [][]byte(nil)
	for r.Bool() {
		members = append(members, r.Bytes())
	}
	op.Apply = func(k *value.Key, _ []*value.Key) error { return value.Ignore(change(code, k, members)) }
}

// Combine replaces dest with the result of a set operation, or deletes it if that
// is empty, and returns the result's size.
func Combine(op set.Op, dest *value.Key, sources []*value.Key) (size int, err error) {
	inputs := make([]*set.Set, 0, 8)
	for _, source := range sources {
		s, err := Get(source)
		if err != nil {
			return 0, err
		}
		inputs = append(inputs, s)
	}
	started := time.Now()
	result := set.Combine(op, inputs, dest.Record().Scratch)
	if result.Len() == 0 {
		dest.Delete()
		return 0, nil
	}
	dest.ClearForResult(opCombine, sources, started, uint64(op))
	dest.Set(Kind, result)
	return result.Len(), nil
}

func parseCombine(r *wire.Reader, op *value.Operation) {
	operator := set.Op(r.Number(uint64(set.Difference)))
	op.ReadSources(r)
	op.Apply = func(k *value.Key, sources []*value.Key) error { return value.Ignore(Combine(operator, k, sources)) }
}
