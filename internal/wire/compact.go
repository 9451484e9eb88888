package wire

import (
	"encoding/binary"
	"strconv"
)

// A compact text starts with a varint. An odd one is a text that spells a number, as
// twice that plus one. An even one is twice the length of a text whose bytes follow.

// CompactHeader returns the varint with which a compact text starts.
func CompactHeader(text []byte) uint64 {
	const maxDigits = 18
	plain := uint64(len(text)) << 1
	if len(text) == 0 || len(text) > maxDigits || text[0] == '0' && len(text) > 1 {
		return plain
	}
	var number uint64
	for _, digit := range text {
		if digit -= '0'; digit > 9 {
			return plain
		}
		number = 10*number + uint64(digit)
	}
	return number<<1 | 1
}

// AppendCompact appends a text, in fewer bytes if it spells a number.
func AppendCompact(dst, text []byte) []byte {
	header := CompactHeader(text)
	if dst = binary.AppendUvarint(dst, header); header&1 == 0 {
		dst = append(dst, text...)
	}
	return dst
}

// Compact reads a compact text's header, and its bytes unless it is a number.
func (r *Reader) Compact() (header uint64, text []byte) {
	if p := r.data; len(p) > 0 && p[0] < 0x80 && p[0]&1 == 0 && int(p[0]>>1) < len(p) {
		end := 1 + int(p[0]>>1) // A short text, as most are.
		r.data = p[end:]
		return uint64(p[0]), p[1:end:end]
	}
	if header = r.Uvarint(); header&1 == 0 {
		text = r.Take(header >> 1)
	}
	return header, text
}

// Expand reads a compact text and appends it to dst.
func (r *Reader) Expand(dst []byte) []byte {
	header, text := r.Compact()
	if header&1 == 1 {
		return strconv.AppendUint(dst, header>>1, 10)
	}
	return append(dst, text...)
}

// AppendPair appends two texts, for [Pair].
func AppendPair(dst, first, second []byte) []byte { return append(AppendBytes(dst, first), second...) }

// Pair splits the whole of what [AppendPair] wrote.
func Pair(p []byte) (first, second []byte) {
	if len(p) > 0 && p[0] < 0x80 && int(p[0]) < len(p) {
		return p[1 : 1+p[0]], p[1+p[0]:]
	}
	r := NewReader(p)
	first = r.Bytes()
	return first, r.Rest()
}
