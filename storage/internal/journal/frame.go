package journal

import (
	"encoding/binary"
	"hash/crc32"
)

// LargeRecord is the size from which [Journal.Append] keeps a record instead
// of copying it, so that a huge value does not hold up other writers.
const LargeRecord = 1 << 20

// frame gathers the records that will be written together.
type frame struct {
	parts [][]byte // finished parts; only large records cause any
	tail  []byte
	size  int
}

// add appends a record and returns by how much the frame grew.
func (f *frame) add(record []byte) int {
	before := len(f.tail)
	if f.size == 0 {
		f.tail = append(f.tail, make([]byte, frameHeaderSize)...)
	}
	f.tail = binary.AppendUvarint(f.tail, uint64(len(record)))
	grown := len(f.tail) - before + len(record)
	if len(record) < LargeRecord {
		f.tail = append(f.tail, record...)
	} else {
		f.parts, f.tail = append(f.parts, f.tail, record), nil
	}
	f.size += grown
	return grown
}

// finish fills in the header and returns the frame's bytes.
func (f *frame) finish(h frameHeader) [][]byte {
	f.parts = append(f.parts, f.tail)
	h.length = uint64(f.size - frameHeaderSize)
	h.checksum = crc32.Checksum(f.parts[0][frameHeaderSize:], castagnoli)
	for _, part := range f.parts[1:] {
		h.checksum = crc32.Update(h.checksum, castagnoli, part)
	}
	h.put(f.parts[0])
	return f.parts
}

func (f *frame) reset() {
	clear(f.parts)
	f.parts, f.tail, f.size = f.parts[:0], f.tail[:0], 0
	if cap(f.tail) > 4*LargeRecord {
		f.tail = nil
	}
}
