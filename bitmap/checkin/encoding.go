package checkin

import "encoding/binary"

// reader takes fields off encoded data. After a bad field it yields zeros, so
// a decoder needs to check only once, with finished.
type reader struct {
	rest   []byte
	failed bool
}

// number reads a varint of at most limit.
func (r *reader) number(limit uint64) uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > limit {
		*r = reader{failed: true}
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) day() Day { return Day(r.number(uint64(MaxDay))) }

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		*r = reader{failed: true}
		return nil
	}
	field := r.rest[:n]
	r.rest = r.rest[n:]
	return field
}

// sized reads what appendSized wrote.
func (r *reader) sized() []byte { return r.bytes(int(r.number(uint64(len(r.rest))))) }

// finished reports whether every field was good and no data is left.
func (r *reader) finished() bool { return !r.failed && len(r.rest) == 0 }

func appendSized(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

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
