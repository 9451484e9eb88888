// Package listtype is the type of Redis lists: their operations, and how the log holds those.
package listtype

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/sequence"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/value"
)

// Kind is the number of the type.
const Kind value.Kind = 6

// The operations, with their arguments. A range is its first index, and the one after its last.
const (
	opInsert      value.Opcode = 28 // items of an index and an element
	opSet         value.Opcode = 29 // the same
	opRemove      value.Opcode = 30 // range
	opRemoveEqual value.Opcode = 31 // range, element
)

// Type is the entry in the table of types.
var Type = &value.Type{
	Kind:    Kind,
	Name:    "list",
	Noun:    "list",
	Element: "element",
	New:     func(uint64) piece.Value { return sequence.New(sequence.Texts) },
	Operations: map[value.Opcode]value.Parser{
		opInsert: parseIndexed(Insert),
		opSet:    parseIndexed(Set),
		opRemove: func(r *wire.Reader, op *value.Operation) {
			from, to := readIndex(r), readIndex(r)
			op.Apply = func(k *value.Key, _ []*value.Key) error { return Remove(k, from, to) }
		},
		opRemoveEqual: func(r *wire.Reader, op *value.Operation) {
			from, to, element := readIndex(r), readIndex(r), r.Bytes()
			op.Apply = func(k *value.Key, _ []*value.Key) error { return RemoveEqual(k, from, to, element) }
		},
	},
	Collection: &value.Collection{
		Scan: func(v piece.Value, cursor uint64, count int, visit func(value.Element)) uint64 {
			from, to, next := value.ScanRanks(int(v.Count()), cursor, count)
			for _, element := range v.(*sequence.Sequence).Range(from, to, false) {
				visit(value.Element{Name: element})
			}
			return next
		},
		Add: func(k *value.Key, e value.Element) error {
			list, _ := Get(k) // Insert reports another type.
			return Insert(k, list.Len(), e.Name)
		},
		Commands: value.Commands{Count: "LLEN", Add: "RPUSH", All: "LRANGE 0 -1", Range: "LRANGE"},
	},
}

func readIndex(r *wire.Reader) int { return int(r.Number(math.MaxInt - 1)) }

func parseIndexed(apply func(k *value.Key, index int, element []byte) error) value.Parser {
	type item struct {
		index   int
		element []byte
	}
	return value.ParseItems(func(r *wire.Reader) item { return item{readIndex(r), r.Bytes()} },
		func(k *value.Key, it item) error { return apply(k, it.index, it.element) })
}

func logIndexed(k *value.Key, op value.Opcode, index int, element []byte) {
	r := k.LogItem(op)
	r.Bytes = binary.AppendUvarint(r.Bytes, uint64(index))
	r.AddBytes(element)
	r.EndItem()
}

// Get returns a key's list, or nil, which reads as an empty one.
func Get(k *value.Key) (*sequence.Sequence, error) {
	list, _ := k.Value().(*sequence.Sequence)
	return list, k.Expect(Kind)
}

// edit returns a list for changing a range, which must lie within it. It loads both
// ends first, so that a damaged piece cannot leave a write half done.
func edit(k *value.Key, from, to int) (*sequence.Sequence, error) {
	list, err := Get(k)
	switch {
	case err != nil:
		return nil, err
	case from > to || to > list.Len():
		return nil, wire.ErrMalformed
	case list == nil:
		list = sequence.New(sequence.Texts)
	default:
		if list.At(min(from, list.Len()-1)); to > from+1 {
			list.At(to - 1)
		}
	}
	k.Change()
	k.Set(Kind, list)
	return list, nil
}

// Insert puts an element at an index, creating the list if need be.
func Insert(k *value.Key, index int, element []byte) error {
	list, err := edit(k, index, index)
	if err == nil {
		list.Insert(index, element, k.Record().Scratch)
		logIndexed(k, opInsert, index, element)
	}
	return err
}

// Set replaces the element at an index.
func Set(k *value.Key, index int, element []byte) error {
	list, err := edit(k, index, index+1)
	if err == nil {
		list.Set(index, element, k.Record().Scratch)
		logIndexed(k, opSet, index, element)
	}
	return err
}

// Remove deletes the indexes from one up to another. The key goes with the last element.
func Remove(k *value.Key, from, to int) error {
	list, err := edit(k, from, to)
	if err == nil {
		list.Remove(from, to, k.Record().Scratch)
		k.Log(opRemove, uint64(from), uint64(to))
		k.ClearIfEmpty()
	}
	return err
}

// RemoveEqual is Remove for those of the elements that equal one.
func RemoveEqual(k *value.Key, from, to int, element []byte) error {
	started := time.Now()
	list, err := edit(k, from, to)
	if err == nil {
		list.RemoveEqual(from, to, element, k.Record().Scratch)
		r := k.Log(opRemoveEqual, uint64(from), uint64(to))
		r.AddBytes(element)
		r.ReplayTime += time.Since(started)
		k.ClearIfEmpty()
	}
	return err
}
