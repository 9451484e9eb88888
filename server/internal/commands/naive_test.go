package commands_test

import (
	"math/big"
	"math/bits"
)

// A naive is a string as plain bytes, handled a bit at a time. Nil is a missing key.
type naive []byte

func (v naive) bit(offset int64) int {
	if offset/8 >= int64(len(v)) {
		return 0
	}
	return int(v[offset/8] >> (7 - offset%8) & 1)
}

func (v *naive) grow(lastBit int64) {
	if missing := int(lastBit/8) + 1 - len(*v); missing > 0 {
		*v = append(*v, make(naive, missing)...)
	}
}

func (v *naive) setBit(offset int64, bit int) {
	v.grow(offset)
	(*v)[offset/8] &^= 0x80 >> (offset % 8)
	(*v)[offset/8] |= byte(bit) << (7 - offset%8)
}

// bounds turns a range in units of 1 or 8 bits into bit offsets.
func (v naive) bounds(start, end, unit int64) (first, last int64) {
	total := int64(len(v)) * 8 / unit
	if start < 0 {
		start = max(total+start, 0)
	}
	if end < 0 {
		end = max(total+end, 0)
	}
	return start * unit, min(end+1, total)*unit - 1
}

func (v naive) count(start, end, unit int64) (n int) {
	if start < 0 && end < 0 && start > end {
		return 0
	}
	first, last := v.bounds(start, end, unit)
	for offset := first; offset <= last; offset++ {
		if offset%8 == 0 && offset+7 <= last { // whole bytes, to keep the test quick
			n += bits.OnesCount8(v[offset/8])
			offset += 7
		} else {
			n += v.bit(offset)
		}
	}
	return n
}

func (v naive) position(bit int, start, end, unit int64, endGiven bool) int64 {
	if v == nil {
		return int64(-bit)
	}
	first, last := v.bounds(start, end, unit)
	for offset := first; offset <= last; offset++ {
		if v.bit(offset) == bit {
			return offset
		}
	}
	if bit == 0 && !endGiven && first <= last {
		return last + 1
	}
	return -1
}

// A naiveField is an integer of unlimited precision somewhere in a string.
type naiveField struct {
	offset, width int64
	signed        bool
}

// limits returns the field's least and greatest value, and how many values it has.
func (f naiveField) limits() (least, greatest, size *big.Int) {
	one := big.NewInt(1)
	least, size = new(big.Int), new(big.Int).Lsh(one, uint(f.width))
	if f.signed {
		least.Neg(least.Rsh(size, 1))
	}
	greatest = new(big.Int).Add(least, size)
	return least, greatest.Sub(greatest, one), size
}

// fit applies an overflow rule to n. It returns nil for a failure.
func (f naiveField) fit(n *big.Int, overflow string) *big.Int {
	least, greatest, size := f.limits()
	switch {
	case n.Cmp(least) >= 0 && n.Cmp(greatest) <= 0:
		return n
	case overflow == "FAIL":
		return nil
	case overflow == "WRAP":
		wrapped := new(big.Int).Sub(n, least)
		return wrapped.Add(wrapped.Mod(wrapped, size), least)
	case n.Cmp(least) < 0:
		return least
	}
	return greatest
}

func (v naive) field(f naiveField) *big.Int {
	n := new(big.Int)
	for i := range f.width {
		n.SetBit(n, int(f.width-1-i), uint(v.bit(f.offset+i)))
	}
	return f.fit(n, "WRAP")
}

func (v *naive) setField(f naiveField, n *big.Int) {
	for i := range f.width {
		v.setBit(f.offset+i, int(n.Bit(int(f.width-1-i))))
	}
}

// keeps reports whether a BITOP sets a bit that its first source has (1) or
// lacks (0), and that so many of all its sources have.
func keeps(op string, first, having, sources int) bool {
	switch op {
	case "AND":
		return having == sources
	case "OR":
		return having > 0
	case "XOR":
		return having%2 == 1
	case "NOT":
		return first == 0
	case "DIFF":
		return first == 1 && having == 1
	case "DIFF1":
		return first == 0 && having > 0
	case "ANDOR":
		return first == 1 && having > 1
	case "ONE":
		return having == 1
	}
	panic("unknown operation " + op)
}

func combine(op string, sources []naive) (result naive) {
	var occupied naive // the bits that any source has
	for _, source := range sources {
		if len(source) > 0 {
			occupied.grow(int64(len(source))*8 - 1)
		}
		for i, b := range source {
			occupied[i] |= b
		}
	}
	for i, b := range occupied {
		result = append(result, 0)
		if b == 0 && op != "NOT" {
			continue
		}
		for offset := int64(i) * 8; offset < int64(i+1)*8; offset++ {
			having := 0
			for _, source := range sources {
				having += source.bit(offset)
			}
			if keeps(op, sources[0].bit(offset), having, len(sources)) {
				result[i] |= 0x80 >> (offset % 8)
			}
		}
	}
	return result
}
