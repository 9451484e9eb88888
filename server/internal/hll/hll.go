// Package hll counts distinct elements in the very bytes of Redis's HyperLogLog, so
// that a sketch goes on counting when it moves between the two.
//
// A sketch is a header and 16,384 registers. The header is "HYLL", the encoding, three
// unused bytes, and the last count in 8, whose highest bit says that it is stale. A dense
// sketch packs the registers into 6 bits each, from the lowest bit up. A sparse one
// holds runs of them.
package hll

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	indexBits     = 14
	registerCount = 1 << indexBits
	registerBits  = 6
	rankBits      = 64 - indexBits

	// HeaderSize is the length of a header, and DenseSize that of a whole dense sketch.
	HeaderSize = 16
	DenseSize  = HeaderSize + registerCount*registerBits/8

	magic      = "HYLL"
	encodingAt = 4
	countAt    = 8
	stale      = 1 << 63
)

// The encodings.
const (
	dense = iota
	sparse
)

// Sketch is the bytes of a HyperLogLog, or for some methods just its header.
type Sketch []byte

// AppendEmpty appends a sketch of no elements.
func AppendEmpty(dst []byte) Sketch {
	header := [HeaderSize]byte{encodingAt: sparse}
	copy(header[:], magic)
	return appendRun(append(dst, header[:]...), 0, registerCount)
}

// Valid reports whether a header can be that of a sketch of this length.
func (s Sketch) Valid(length uint64) bool {
	return len(s) >= HeaderSize && string(s[:len(magic)]) == magic && (s[encodingAt] == sparse || s.Dense() && length == DenseSize)
}

// Dense reports a header's encoding.
func (s Sketch) Dense() bool { return s[encodingAt] == dense }

// Remembered returns the count in a header, and whether it still holds.
func (s Sketch) Remembered() (count uint64, fresh bool) {
	count = binary.LittleEndian.Uint64(s[countAt:])
	return count, count&stale == 0
}

// Remember puts a count in a header.
func (s Sketch) Remember(count uint64) { binary.LittleEndian.PutUint64(s[countAt:], count) }

// Forget marks the count in a header as stale.
func (s Sketch) Forget() { s.Remember(binary.LittleEndian.Uint64(s[countAt:]) | stale) }

// Observation is the register that an element falls in, and the least that it holds from then on.
type Observation struct {
	register int
	rank     uint8
}

// Observe hashes an element.
func Observe(element []byte) Observation {
	hash := murmur(element)
	return Observation{int(hash % registerCount), uint8(bits.TrailingZeros64(hash>>indexBits|1<<rankBits) + 1)}
}

// Window returns where the two bytes that hold its register lie in a dense sketch.
func (o Observation) Window() int { return min(HeaderSize+o.register*registerBits/8, DenseSize-2) }

func (o Observation) shift() int { return o.register*registerBits - 8*(o.Window()-HeaderSize) }

func (o Observation) held(window []byte) uint8 {
	return uint8(binary.LittleEndian.Uint16(window)>>o.shift()) % (1 << registerBits)
}

// Raise notes the observation in the bytes of its Window, and reports whether they changed.
func (o Observation) Raise(window []byte) bool {
	held := o.held(window)
	if o.rank > held {
		binary.LittleEndian.PutUint16(window, binary.LittleEndian.Uint16(window)+uint16(o.rank-held)<<o.shift())
	}
	return o.rank > held
}

// Add notes an observation in a whole sketch, which may grow or become dense. It
// reports whether that changed anything, and false for ok if the sketch is damaged.
func (s *Sketch) Add(o Observation) (changed, ok bool) {
	if !s.Dense() {
		if changed, fits, ok := s.addSparse(o); fits || !ok {
			return changed, ok
		}
		if !s.MakeDense() {
			return false, false
		}
	}
	return o.Raise((*s)[o.Window():]), true
}

// MakeDense changes the encoding of a whole sketch, unless it is damaged.
func (s *Sketch) MakeDense() (ok bool) {
	var registers Registers
	if s.Dense() || !registers.Merge(*s) {
		return s.Dense()
	}
	*s = append((*s)[:HeaderSize], make([]byte, DenseSize-HeaderSize)...)
	(*s)[encodingAt] = dense
	return s.Merge(&registers)
}

// Merge raises the registers of a whole sketch to those given, unless it is damaged.
func (s *Sketch) Merge(registers *Registers) (ok bool) {
	for register, rank := range registers {
		if rank == 0 {
			continue
		}
		if _, ok := s.Add(Observation{register, rank}); !ok {
			return false
		}
	}
	return true
}

// Registers is the union of some sketches, with a byte for each register.
type Registers [registerCount]uint8

// Merge raises the registers to those of a whole sketch, unless that is damaged.
func (r *Registers) Merge(s Sketch) (ok bool) {
	if !s.Dense() {
		return r.mergeSparse(s[HeaderSize:])
	}
	for at, packed := 0, s[HeaderSize:]; at < registerCount; at, packed = at+4, packed[3:] {
		four := uint32(packed[0]) | uint32(packed[1])<<8 | uint32(packed[2])<<16
		for i := range 4 {
			r[at+i] = max(r[at+i], uint8(four>>(i*registerBits))%(1<<registerBits))
		}
	}
	return true
}

// Count estimates the number of distinct elements, by the method of Otmar Ertl's "New
// cardinality estimation algorithms for HyperLogLog sketches". The conversions keep the
// compiler from fusing operations, which would round otherwise than Redis.
func (r *Registers) Count() uint64 {
	const m, alpha = float64(registerCount), 0.5 / math.Ln2
	var histogram [1 << registerBits]float64
	for _, rank := range r {
		histogram[rank]++
	}
	z := m * tau((m-histogram[rankBits+1])/m)
	for rank := rankBits; rank >= 1; rank-- {
		z = (z + histogram[rank]) * 0.5
	}
	z += float64(m * sigma(histogram[0]/m))
	return uint64(math.Round(alpha * m * m / z))
}

func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + float64(x*weight)
		if next == sum {
			return sum
		}
		sum = next
	}
}

func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}

// murmur is MurmurHash64A with Redis's seed.
func murmur(p []byte) uint64 {
	const seed, factor, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	hash := seed ^ uint64(len(p))*factor
	for ; len(p) >= 8; p = p[8:] {
		word := binary.LittleEndian.Uint64(p) * factor
		hash = (hash ^ (word^word>>shift)*factor) * factor
	}
	if len(p) > 0 {
		var tail [8]byte
		copy(tail[:], p)
		hash = (hash ^ binary.LittleEndian.Uint64(tail[:])) * factor
	}
	hash = (hash ^ hash>>shift) * factor
	return hash ^ hash>>shift
}
