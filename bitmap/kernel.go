package bitmap

import (
	"crypto/subtle"
	"encoding/binary"
	"math/bits"
)

// The loops over plain bytes. They take a stride at a time as an array, which
// spares them all bounds checks. Where lengths differ, the source is the shorter
// and reads as if padded with zeros.

const strideBytes = 32

type stride [strideBytes]byte

func (s *stride) get(i int) uint64       { return binary.NativeEndian.Uint64(s[8*i:]) }
func (s *stride) put(i int, word uint64) { binary.NativeEndian.PutUint64(s[8*i:], word) }

func countOnes(p []byte) int {
	n, done := vectorCountCommon(p, p)
	for p = p[done:]; len(p) >= strideBytes; p = p[strideBytes:] {
		s := (*stride)(p)
		n += bits.OnesCount64(s.get(0)) + bits.OnesCount64(s.get(1)) +
			bits.OnesCount64(s.get(2)) + bits.OnesCount64(s.get(3))
	}
	for _, b := range p {
		n += bits.OnesCount8(b)
	}
	return n
}

// countCommon returns the number of bits set in both p and q.
func countCommon(p, q []byte) int {
	n, done := vectorCountCommon(p, q)
	p, q = p[done:], q[done:]
	for ; len(p) >= strideBytes && len(q) >= strideBytes; p, q = p[strideBytes:], q[strideBytes:] {
		s, t := (*stride)(p), (*stride)(q)
		n += bits.OnesCount64(s.get(0)&t.get(0)) + bits.OnesCount64(s.get(1)&t.get(1)) +
			bits.OnesCount64(s.get(2)&t.get(2)) + bits.OnesCount64(s.get(3)&t.get(3))
	}
	for i := range min(len(p), len(q)) {
		n += bits.OnesCount8(p[i] & q[i])
	}
	return n
}

// applyBytes writes r over a and b to dst, as far as the shortest of them reaches.
func applyBytes(r rule, dst, a, b []byte) {
	left, right, cross := r.masks()
	apply := func(x, y uint64) uint64 { return x&left ^ y&(right^x&cross) }
	i, n := vectorApply(r, dst, a, b), min(len(dst), len(a), len(b))
	for ; i+strideBytes <= n; i += strideBytes {
		d, s, t := (*stride)(dst[i:]), (*stride)(a[i:]), (*stride)(b[i:])
		d.put(0, apply(s.get(0), t.get(0)))
		d.put(1, apply(s.get(1), t.get(1)))
		d.put(2, apply(s.get(2), t.get(2)))
		d.put(3, apply(s.get(3), t.get(3)))
	}
	for ; i < n; i++ {
		dst[i] = byte(apply(uint64(a[i]), uint64(b[i])))
	}
}

func andBytes(dst, src []byte) {
	clear(dst[len(src):])
	applyBytes(rule{both: true}, dst, dst, src)
}

func andNotBytes(dst, src []byte) { applyBytes(rule{left: true}, dst, dst, src) }

func orBytes(dst, src []byte) { applyBytes(rule{left: true, both: true, right: true}, dst, dst, src) }

// orFour reads its sources side by side, which overlaps their waits for memory.
func orFour(dst []byte, sources *[4][]byte) {
	done := vectorOrFour(dst, sources[0], sources[1], sources[2], sources[3])
	for _, src := range sources {
		orBytes(dst[done:], src[done:])
	}
}

func xorBytes(dst, src []byte) { subtle.XORBytes(dst, dst, src) }

func invertBytes(p []byte) {
	for ; len(p) >= strideBytes; p = p[strideBytes:] {
		s := (*stride)(p)
		s.put(0, ^s.get(0))
		s.put(1, ^s.get(1))
		s.put(2, ^s.get(2))
		s.put(3, ^s.get(3))
	}
	for i := range p {
		p[i] = ^p[i]
	}
}

// mark sets the bits at the given positions, which lie in one chunk.
func mark[T position](dst *block, positions []T) {
	for _, at := range positions {
		dst.set(uint16(at))
	}
}

// sift keeps those of values whose bit in d is want.
func sift(values []uint32, d dense, want bool) []uint32 {
	n, drop := 0, byte(1)
	if want {
		drop = 0
	}
	for _, at := range values {
		var b byte
		if int(at/8) < len(d) {
			b = d[at/8]
		}
		values[n] = at
		n += int(b>>(^at%8)&1 ^ drop)
	}
	return values[:n]
}

// tallyBytes adds src to seen, and to repeats the bits that were there already.
func tallyBytes(seen, repeats, src []byte) {
	i := 0
	for ; i+strideBytes <= len(src); i += strideBytes {
		d, r, s := (*stride)(seen[i:]), (*stride)(repeats[i:]), (*stride)(src[i:])
		r.put(0, r.get(0)|d.get(0)&s.get(0))
		r.put(1, r.get(1)|d.get(1)&s.get(1))
		r.put(2, r.get(2)|d.get(2)&s.get(2))
		r.put(3, r.get(3)|d.get(3)&s.get(3))
	}
	for ; i < len(src); i++ {
		repeats[i] |= seen[i] & src[i]
	}
	orBytes(seen, src)
}
