// Package hashtype is the type of Redis hashes: their operations, and how the log holds those.
package hashtype

import (
	"github.com/bitroll/bitroll/internal/hash"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/value"
)

// Kind is the number of the type.
const Kind value.Kind = 4

// The operations, with the arguments of each of their items.
const (
	opPut    value.Opcode = 23 // field, value
	opDelete value.Opcode = 24 // field
)

// Type is the entry in the table of types.
var Type = &value.Type{
	Kind:    Kind,
	Name:    "hash",
	Noun:    "hash",
	Element: "field",
	New:     func(seed uint64) piece.Value { return hash.New(seed) },
	Operations: map[value.Opcode]value.Parser{
		opPut: value.ParseItems(func(r *wire.Reader) value.Element { return value.Element{Name: r.Bytes(), Value: r.Bytes()} }, add),
		opDelete: value.ParseItems((*wire.Reader).Bytes, func(k *value.Key, field []byte) error {
			return value.Ignore(Delete(k, field))
		}),
	},
	Collection: &value.Collection{
		Detail: value.WithValue,
		Scan: func(v piece.Value, cursor uint64, count int, visit func(value.Element)) uint64 {
			return v.(*hash.Hash).Scan(cursor, count, func(field, text []byte) { visit(value.Element{Name: field, Value: text}) })
		},
		Add:      add,
		Commands: value.Commands{Count: "HLEN", Add: "HSET", All: "HGETALL", Scan: "HSCAN", Find: "HMGET", Lifetimes: "HPTTL"},
	},
}

func add(k *value.Key, e value.Element) error { return value.Ignore(Put(k, e.Name, e.Value)) }

// Get returns a key's hash, or nil, which reads as an empty one.
func Get(k *value.Key) (*hash.Hash, error) {
	h, _ := k.Value().(*hash.Hash)
	return h, k.Expect(Kind)
}

// Put gives a field a value, creating the hash if need be, and reports whether the field is new.
func Put(k *value.Key, field, text []byte) (added bool, err error) {
	h, err := Get(k)
	if err != nil {
		return false, err
	}
	_, found := h.Get(field)
	if h == nil {
		h = hash.New(k.Record().Seed)
	}
	k.Change()
	h.Put(field, text, k.Record().Scratch)
	k.Set(Kind, h)
	r := k.LogItem(opPut)
	r.AddBytes(field)
	r.AddBytes(text)
	r.EndItem()
	return !found, nil
}

// Delete removes a field and reports whether it was there. The key goes with the last one.
func Delete(k *value.Key, field []byte) (removed bool, err error) {
	h, err := Get(k)
	if _, found := h.Get(field); !found {
		return false, err
	}
	h.Delete(field, k.Record().Scratch)
	k.Change()
	k.ClearIfEmpty()
	r := k.LogItem(opDelete)
	r.AddBytes(field)
	r.EndItem()
	return true, nil
}
