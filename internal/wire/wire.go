// Package wire holds the field encodings that journal records and the database
// file share.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports fields that end early or make no sense.
var ErrMalformed = errors.New("malformed record")

// AppendBytes appends p, prefixed with its length.
func AppendBytes(dst, p []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(p))), p...)
}

// AppendNumbers appends unsigned varints.
func AppendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

// AppendBool appends one byte, 0 or 1.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// Reader takes fields off the front of a byte slice. After a field that does
// not fit, it returns zeros and Err reports ErrMalformed.
type Reader struct {
	data []byte
	bad  bool
}

// NewReader returns a reader whose results alias data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Err reports whether any field so far was malformed.
func (r *Reader) Err() error {
	if r.bad {
		return ErrMalformed
	}
	return nil
}

// More reports whether any bytes are left.
func (r *Reader) More() bool { return len(r.data) > 0 }

// Rest returns the bytes that are left, without taking them.
func (r *Reader) Rest() []byte { return r.data }

// Take reads n bytes.
func (r *Reader) Take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.Fail()
		return nil
	}
	p := r.data[:n:n]
	r.data = r.data[n:]
	return p
}

// Bytes reads what [AppendBytes] wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Uvarint()) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if p := r.Take(1); p != nil {
		return p[0]
	}
	return 0
}

// Bool reads what [AppendBool] wrote.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Uint64 reads eight bytes, least significant first.
func (r *Reader) Uint64() uint64 {
	if p := r.Take(8); p != nil {
		return binary.LittleEndian.Uint64(p)
	}
	return 0
}

// Uvarint reads an unsigned varint.
func (r *Reader) Uvarint() uint64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.data = r.data[n:]
	return v
}

// Varint reads a signed varint.
func (r *Reader) Varint() int64 {
	u := r.Uvarint()
	return int64(u>>1) ^ -int64(u&1)
}

// Count reads how many items follow, each of which takes at least a byte.
func (r *Reader) Count() int {
	n := r.Uvarint()
	if n > uint64(len(r.data)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Number reads an unsigned varint of at most limit.
func (r *Reader) Number(limit uint64) uint64 {
	n := r.Uvarint()
	if n > limit {
		r.Fail()
		return 0
	}
	return n
}

// End is Err for data that must have no more fields.
func (r *Reader) End() error {
	if r.More() {
		r.Fail()
	}
	return r.Err()
}

// Fail reports that a field makes no sense.
func (r *Reader) Fail() { r.data, r.bad = nil, true }
