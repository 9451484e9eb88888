// Package journal makes records durable in order, many to a sync, and reads
// them back after a crash.
//
// The journal is two files, used in turn: [Journal.Rotate] moves to the other
// one when a checkpoint starts, and overwrites it from the top. Syncing bytes
// that a file already has is a third cheaper than syncing an append.
//
//	file    | header, padded to 4096 bytes | frame | frame | stale bytes or zeros
//	header  | magic 8 | database 8 | run 8 | salt 8 | synced 8 | crc 4 |
//	frame   | salt 8 | position 8 | synced 8 | length 8 | payload crc 4 | crc 4 | payload
//	payload | record length (uvarint) | record | ...
//
// Numbers are little-endian and checksums are CRC-32C. A position counts the
// bytes of all frames since the journal was created. The random salt and the
// position keep stale bytes, and users' values, from passing as a frame.
//
// A frame holds whole records and counts entirely or not at all. Frames and
// headers say how far the journal was known to be synced when they were
// written. Where the frames end below such a claim the journal is damaged;
// above every claim, the rest is a torn tail that nobody was promised.
package journal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/bitroll/bitroll/internal/wire"
)

const (
	magic           = "BITROLLJ"
	fileHeaderSize  = 44
	firstFrame      = 4096
	frameHeaderSize = 40
)

var (
	fileNames  = [2]string{"journal.0", "journal.1"}
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Position is a place in the journal.
type Position uint64

// Mark is a position at the top of one of the two files, where a replay can
// start. A new journal starts at position zero of file zero.
type Mark struct {
	File     int
	Position Position
	Index    Index // of the last record before it
}

// Identity ties a journal to one run of one database.
type Identity struct {
	Database uint64
	Run      uint64
}

type fileHeader struct {
	Identity
	salt   uint64
	synced Position
}

func (h fileHeader) encode() []byte {
	p := []byte(magic)
	for _, field := range []uint64{h.Database, h.Run, h.salt, uint64(h.synced)} {
		p = binary.LittleEndian.AppendUint64(p, field)
	}
	return seal(p)
}

func decodeFileHeader(p []byte) (h fileHeader, ok bool) {
	r := wire.NewReader(p)
	ok = string(r.Take(uint64(len(magic)))) == magic && sealed(p)
	return fileHeader{Identity{r.Uint64(), r.Uint64()}, r.Uint64(), Position(r.Uint64())}, ok
}

type frameHeader struct {
	salt     uint64
	position Position
	synced   Position
	length   uint64
	checksum uint32
}

// put writes the header into the first frameHeaderSize bytes of p.
func (h frameHeader) put(p []byte) {
	p = p[:0]
	for _, field := range [...]uint64{h.salt, uint64(h.position), uint64(h.synced), h.length} {
		p = binary.LittleEndian.AppendUint64(p, field)
	}
	seal(binary.LittleEndian.AppendUint32(p, h.checksum))
}

func decodeFrameHeader(p []byte) (h frameHeader, ok bool) {
	r := wire.NewReader(p)
	h = frameHeader{salt: r.Uint64(), position: Position(r.Uint64()), synced: Position(r.Uint64()), length: r.Uint64()}
	h.checksum = binary.LittleEndian.Uint32(r.Rest())
	return h, sealed(p)
}

func seal(p []byte) []byte {
	return binary.LittleEndian.AppendUint32(p, crc32.Checksum(p, castagnoli))
}

func sealed(p []byte) bool {
	n := len(p) - crc32.Size
	return crc32.Checksum(p[:n], castagnoli) == binary.LittleEndian.Uint32(p[n:])
}
