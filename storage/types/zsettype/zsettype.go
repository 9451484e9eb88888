// Package zsettype is the type of Redis sorted sets: their operations, and how the log
// holds those.
package zsettype

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/internal/zset"
	"github.com/bitroll/bitroll/storage/value"
)

// Kind is the number of the type.
const Kind value.Kind = 5

// The operations, with their arguments.
const (
	opPut         value.Opcode = 25 // items of a score in 8 bytes and a member
	opRemove      value.Opcode = 26 // items of a member
	opRemoveRange value.Opcode = 27 // the first rank, and the one after the last
)

// Type is the entry in the table of types.
var Type = &value.Type{
	Kind:    Kind,
	Name:    "zset",
	Noun:    "sorted set",
	Element: "member",
	New:     func(seed uint64) piece.Value { return zset.New(seed) },
	Operations: map[value.Opcode]value.Parser{
		opPut: value.ParseItems(func(r *wire.Reader) value.Element {
			return value.Element{Score: math.Float64frombits(r.Uint64()), Name: r.Bytes()}
		}, add),
		opRemove: value.ParseItems((*wire.Reader).Bytes, func(k *value.Key, member []byte) error {
			return value.Ignore(Remove(k, member))
		}),
		opRemoveRange: func(r *wire.Reader, op *value.Operation) {
			from, to := int(r.Number(math.MaxInt)), int(r.Number(math.MaxInt))
			op.Apply = func(k *value.Key, _ []*value.Key) error { return RemoveRange(k, from, to) }
		},
	},
	Collection: &value.Collection{
		Detail: value.WithScore,
		Scan: func(v piece.Value, cursor uint64, count int, visit func(value.Element)) uint64 {
			from, to, next := value.ScanRanks(int(v.Count()), cursor, count)
			v.(*zset.Set).Each(from, to, false, func(member []byte, score float64) { visit(value.Element{Name: member, Score: score}) })
			return next
		},
		Add:      add,
		Commands: value.Commands{Count: "ZCARD", Add: "ZADD", All: "ZRANGE 0 -1 WITHSCORES", Scan: "ZSCAN", Find: "ZMSCORE"},
	},
}

// ErrNotANumber refuses a score that has no place in the order.
var ErrNotANumber = errors.New("resulting score is not a number (NaN)")

func add(k *value.Key, e value.Element) error { return value.Ignore(Put(k, e.Name, e.Score)) }

// Get returns a key's sorted set, or nil, which reads as an empty one.
func Get(k *value.Key) (*zset.Set, error) {
	z, _ := k.Value().(*zset.Set)
	return z, k.Expect(Kind)
}

// Put gives a member a score, creating the set if need be, and reports whether that
// changed anything.
func Put(k *value.Key, member []byte, score float64) (changed bool, err error) {
	z, err := Get(k)
	switch {
	case err != nil:
		return false, err
	case math.IsNaN(score):
		return false, ErrNotANumber
	case z == nil:
		z = zset.New(k.Record().Seed)
	}
	z.Put(member, score, k.Record().Scratch, func() { k.Change(); changed = true })
	if changed {
		k.Set(Kind, z)
		r := k.LogItem(opPut)
		r.Bytes = binary.LittleEndian.AppendUint64(r.Bytes, math.Float64bits(score))
		r.AddBytes(member)
		r.EndItem()
	}
	return changed, nil
}

// Remove deletes a member and reports whether it was there. The key goes with the last one.
func Remove(k *value.Key, member []byte) (removed bool, err error) {
	z, err := Get(k)
	z.Remove(member, k.Record().Scratch, func() { k.Change(); removed = true })
	if removed {
		r := k.LogItem(opRemove)
		r.AddBytes(member)
		r.EndItem()
		k.ClearIfEmpty()
	}
	return removed, err
}

// RemoveRange deletes the members of the ranks from one up to another.
func RemoveRange(k *value.Key, from, to int) error {
	z, err := Get(k)
	switch {
	case err != nil || from >= to:
		return err
	case to > z.Len():
		return wire.ErrMalformed
	case to-from == z.Len():
		k.Delete()
		return nil
	}
	started := time.Now()
	z.RemoveRange(from, to, k.Record().Scratch, k.Change)
	k.Log(opRemoveRange, uint64(from), uint64(to)).ReplayTime += time.Since(started)
	return nil
}
