package disk

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// Hash returns the hash that orders keys, in memory and on disk.
func Hash(key []byte, seed uint64) uint64 { return xxh3.HashSeed(key, seed) }

// Record is one key and its value. Those that the package hands out are valid
// only during the call.
type Record struct {
	Hash uint64
	Key  []byte
	// Type tells the caller how to read Value. It is below 64, and zero only in
	// a staged record that deletes its key.
	Type     byte
	Deadline int64 // Unix milliseconds, or zero
	Pieces   piece.List
	Value    []byte
}

const (
	hasDeadline = 0x80
	hasPieces   = 0x40
	typeMask    = 0x3f
)

// entry is an encoded record:
//
//	hash 8 | length of the rest | key | type and flags 1 | [deadline] | [pieces] | value
type entry []byte

func (r *Record) appendEntry(dst []byte) []byte {
	var buffer [1 + 2*binary.MaxVarintLen64]byte
	middle := append(buffer[:0], r.Type)
	if r.Deadline != 0 {
		middle[0] |= hasDeadline
		middle = binary.AppendVarint(middle, r.Deadline)
	}
	if len(r.Pieces) > 0 {
		middle[0] |= hasPieces
		middle = binary.AppendUvarint(middle, uint64(len(r.Pieces)))
	}
	var keyLength [binary.MaxVarintLen64]byte
	length := binary.PutUvarint(keyLength[:], uint64(len(r.Key))) + len(r.Key) + len(middle) + len(r.Pieces) + len(r.Value)

	dst = binary.LittleEndian.AppendUint64(dst, r.Hash)
	dst = binary.AppendUvarint(dst, uint64(length))
	dst = append(wire.AppendBytes(dst, r.Key), middle...)
	return append(append(dst, r.Pieces...), r.Value...)
}

// firstEntry splits the first entry off a series whose checksum was verified.
func firstEntry(entries []byte) (e entry, rest []byte) {
	size := 9 + int(entries[8])
	if entries[8] >= 0x80 {
		length, n := binary.Uvarint(entries[8:])
		size = 8 + n + int(length)
	}
	return entries[:size], entries[size:]
}

func (e entry) hash() uint64 { return binary.LittleEndian.Uint64(e) }

// split returns the key, and the rest from the type and flags on.
func (e entry) split() (key, rest []byte) {
	if e[8] < 0x80 { // The usual short record: both lengths take one byte.
		end := 10 + int(e[9])
		return e[10:end], e[end:]
	}
	fields := wire.NewReader(e[8:])
	fields.Uvarint()
	return fields.Bytes(), fields.Rest()
}

// tag returns the type and flags.
func (e entry) tag() byte {
	if e == nil {
		return 0
	}
	_, rest := e.split()
	return rest[0]
}

func (e entry) pieces() piece.List {
	if e.tag()&hasPieces == 0 {
		return nil
	}
	return e.record().Pieces
}

func (e entry) record() Record {
	key, rest := e.split()
	r := Record{Hash: e.hash(), Key: key, Type: rest[0] & typeMask}
	fields := wire.NewReader(rest[1:])
	if rest[0]&hasDeadline != 0 {
		r.Deadline = fields.Varint()
	}
	if rest[0]&hasPieces != 0 {
		r.Pieces = fields.Bytes()
	}
	r.Value = fields.Rest()
	return r
}

func compareEntries(a, b entry) int {
	if order := cmp.Compare(a.hash(), b.hash()); order != 0 {
		return order
	}
	keyA, _ := a.split()
	keyB, _ := b.split()
	return bytes.Compare(keyA, keyB)
}
