package bitmap

import (
	"encoding/binary"
	"sort"

	"github.com/bitroll/bitroll/internal/piece"
)

// peekBit reads one bit of a saved piece without loading it.
func peekBit(c *cell, offset uint64) (bit bool) {
	saved, flips := c.Patch()
	piece.Read(saved, func(data []byte) (err error) {
		bit, err = encodedBit(data, offset)
		return err
	})
	return bit != (findFlip(flips, uint16(offset&chunkMask)) >= 0)
}

// encodedBit is content.bit on the output of content.Encode.
func encodedBit(data []byte, offset uint64) (bool, error) {
	if len(data) < 2 {
		return false, errBadPiece
	}
	le, body, inChunk := binary.LittleEndian, data[1:], offset&chunkMask
	// last returns the last item of that size which starts at or before want.
	last := func(size int, want uint64, start func([]byte) uint64) []byte {
		i := sort.Search(len(body)/size, func(i int) bool { return start(body[i*size:]) > want })
		return body[max(i-1, 0)*size : i*size]
	}
	short := func(p []byte) uint64 { return uint64(le.Uint16(p)) }
	switch data[0] {
	case tagDense:
		return dense(body).bit(inChunk), nil
	case tagList:
		item := last(8, offset, le.Uint64)
		return len(item) > 0 && le.Uint64(item) == offset, nil
	case tagArray:
		item := last(2, inChunk, short)
		return len(item) > 0 && short(item) == inChunk, nil
	case tagRuns:
		run := last(4, inChunk, short)
		return len(run) > 0 && inChunk <= short(run)+short(run[2:]), nil
	}
	return false, errBadPiece
}
