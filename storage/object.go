package storage

import (
	"encoding/binary"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/table"
)

const (
	// recordOverhead is about what a record takes beyond its key and value.
	recordOverhead = 20
	// objectOverhead is about what an object takes beyond what it says it holds.
	objectOverhead = 96
)

// object is a value that is too large to lie in its record.
type object struct {
	value piece.Value
	held  int
}

func newObject(value piece.Value) object { return object{value, objectOverhead + value.Held()} }

// object returns the object to which a record's value refers.
func (sec *section) object(index []byte) *object {
	return &sec.objects[binary.LittleEndian.Uint32(index)]
}

func (sec *section) addObject(o object) (index uint32) {
	sec.objectBytes += o.held
	if n := len(sec.vacant); n > 0 {
		index, sec.vacant = sec.vacant[n-1], sec.vacant[:n-1]
		sec.objects[index] = o
		return index
	}
	sec.objects = append(sec.objects, o)
	return uint32(len(sec.objects) - 1)
}

// removeObject forgets a record's object and returns the bytes that it held.
func (sec *section) removeObject(r table.Record) (held int) {
	_, index := r.Contents()
	o := sec.object(index)
	held, *o = o.held, object{}
	sec.objectBytes -= held
	sec.vacant = append(sec.vacant, binary.LittleEndian.Uint32(index))
	return held
}
