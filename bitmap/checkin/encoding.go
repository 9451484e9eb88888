package checkin

import (
	"encoding/binary"

	"github.com/bitroll/bitroll/internal/wire"
)

func readDay(r *wire.Reader) Day { return Day(r.Number(uint64(MaxDay))) }

func appendWords[W ~uint64](dst []byte, words []W) []byte {
	for _, w := range words {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(w))
	}
	return dst
}

func decodeWords[W ~uint64](data []byte) []W {
	words := withRoom([]W(nil), len(data)/8)[:len(data)/8]
	for i := range words {
		words[i] = W(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return words
}
