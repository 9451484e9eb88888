package table

import (
	"encoding/binary"
	"math/bits"
)

const (
	alignment = 4
	// long in place of a value's length says that two bytes before the value have it.
	long = 0xff

	// The table's own flags.
	moved       = 1 << 7
	hasDeadline = 1 << 6
	ownFlags    = moved | hasDeadline
)

// Flags are six bits that the table's user may keep with each record.
type Flags byte

// Record is a view of one key's record, inside its table.
type Record []byte

// Flags returns the record's flags.
func (r Record) Flags() Flags { return Flags(r[0] &^ ownFlags) }

// SetFlags replaces the record's flags.
func (r Record) SetFlags(f Flags) { r[0] = r[0]&ownFlags | byte(f) }

// Key returns the record's key.
func (r Record) Key() []byte {
	start, end := r.keyBounds()
	return r[start:end]
}

// Contents returns the record's deadline and its value, which may be overwritten.
func (r Record) Contents() (deadline int64, value []byte) {
	_, at := r.keyBounds()
	if r[0]&hasDeadline != 0 {
		deadline = int64(binary.LittleEndian.Uint64(r[at:]))
		at += 8
	}
	if r[1] == long {
		return deadline, r[at+2:][:binary.LittleEndian.Uint16(r[at:])]
	}
	return deadline, r[at : at+int(r[1])]
}

func (r Record) keyBounds() (start, end int) {
	if r[2] < 0x80 {
		return 3, 3 + int(r[2])
	}
	length, n := binary.Uvarint(r[2:])
	return 2 + n, 2 + n + int(length)
}

func (r Record) size() int {
	start, end := r.keyBounds()
	length := int(r[1])
	if length == long {
		_, value := r.Contents()
		length = len(value)
	}
	return recordSize(end-start, length, r[0]&hasDeadline != 0)
}

func recordSize(keyLength, valueLength int, expires bool) int {
	size := 2 + (bits.Len(uint(keyLength|1))+6)/7 + keyLength
	// A month of days grows to four bytes without moving.
	if size += max(valueLength, 4); valueLength >= long {
		size += 2
	}
	if expires {
		size += 8
	}
	return (size + alignment - 1) &^ (alignment - 1)
}

func (r Record) setKey(key []byte) {
	copy(r[2+binary.PutUvarint(r[2:], uint64(len(key))):], key)
}

// Update replaces the record's deadline and value, if they take the same room.
func (r Record) Update(deadline int64, value []byte) bool {
	start, end := r.keyBounds()
	fits := recordSize(end-start, len(value), deadline != 0) == r.size()
	if fits {
		r.set(deadline, value)
	}
	return fits
}

func (r Record) set(deadline int64, value []byte) {
	_, at := r.keyBounds()
	r[0] &^= hasDeadline
	if deadline != 0 {
		r[0] |= hasDeadline
		binary.LittleEndian.PutUint64(r[at:], uint64(deadline))
		at += 8
	}
	if r[1] = byte(min(len(value), long)); r[1] == long {
		binary.LittleEndian.PutUint16(r[at:], uint16(len(value)))
		at += 2
	}
	copy(r[at:], value)
}
