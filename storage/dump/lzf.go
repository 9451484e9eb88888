package dump

import (
	"encoding/binary"
	"slices"

	"github.com/bitroll/bitroll/internal/wire"
)

// LZF is a series of literals and copies. The three highest bits of a step's first byte
// are zero for literals, whose number less one is in the other five. Otherwise they are
// the length of a copy less two, and at 7 the next byte is added to them. The five bits
// and one more byte say how far back the copy starts, less one.
const (
	maxLiterals = 32
	minCopy     = 3
	maxCopy     = 2 + 7 + 255
	maxDistance = 1 << 13
)

// compress reports false if that would save less than an eighth.
func compress(text []byte) (compressed []byte, ok bool) {
	const tableBits = 12
	var seen [1 << tableBits]int32 // where each hash of four bytes was last, plus one
	limit, pending := len(text)-len(text)/8, 0
	flush := func(end int) {
		for literals := range slices.Chunk(text[pending:end], maxLiterals) {
			compressed = append(append(compressed, byte(len(literals)-1)), literals...)
		}
	}
	for at := 0; at+4 <= len(text); {
		slot := &seen[binary.LittleEndian.Uint32(text[at:])*0x9E3779B1>>(32-tableBits)]
		from, length := int(*slot)-1, 0
		for *slot = int32(at + 1); from >= 0 && at-from <= maxDistance && length < min(maxCopy, len(text)-at) && text[from+length] == text[at+length]; {
			length++
		}
		if length < minCopy {
			if at++; len(compressed)+at-pending > limit {
				return nil, false
			}
			continue
		}
		flush(at)
		distance := at - from - 1
		if compressed = append(compressed, byte(min(length-2, 7)<<5|distance>>8)); length-2 >= 7 {
			compressed = append(compressed, byte(length-2-7))
		}
		compressed, at, pending = append(compressed, byte(distance)), at+length, at+length
	}
	flush(len(text))
	return compressed, len(compressed) <= limit
}

// decompress reports false unless compressed stands for exactly length bytes.
func decompress(compressed []byte, length uint64) (text []byte, ok bool) {
	if length > min(maxPayload, uint64(len(compressed))*maxCopy/3) {
		return nil, false
	}
	text = make([]byte, 0, length)
	r := wire.NewReader(compressed)
	for r.More() && uint64(len(text)) < length {
		first := int(r.Byte())
		n := first >> 5
		if n == 0 {
			text = append(text, r.Take(uint64(first+1))...)
			continue
		} else if n == 7 {
			n += int(r.Byte())
		}
		from := len(text) - (first&31<<8 | int(r.Byte())) - 1
		if from < 0 {
			return nil, false
		}
		for end := len(text) + n + 2; len(text) < end; { // A copy may reach into itself.
			text = append(text, text[from:min(len(text), from+end-len(text))]...)
		}
	}
	return text, r.End() == nil && uint64(len(text)) == length
}
