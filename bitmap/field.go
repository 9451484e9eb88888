package bitmap

import "encoding/binary"

// Field returns the width bits from offset, most significant first. Width is 1
// to 64. Bits past the end of the value read as 0.
func (b *Bitmap) Field(offset uint64, width uint) uint64 {
	var window [9]byte
	skip := uint(offset % 8)
	b.read(window[:(skip+width+7)/8], offset/8)
	field := binary.BigEndian.Uint64(window[:])<<skip | uint64(window[8])>>(8-skip)
	return field >> (64 - width)
}

// SetField stores the low width bits of value from offset, growing the value as needed.
func (b *Bitmap) SetField(offset uint64, width uint, value uint64) {
	var window [9]byte
	skip := uint(offset % 8)
	touched := window[:(skip+width+7)/8]
	b.read(touched, offset/8)

	field, mask := value<<(64-width), ^uint64(0)<<(64-width)
	head := binary.BigEndian.Uint64(window[:])
	binary.BigEndian.PutUint64(window[:], head&^(mask>>skip)|field>>skip)
	window[8] = window[8]&^byte(mask<<(8-skip)) | byte(field<<(8-skip))
	b.SetRange(offset/8, touched)
}

// FieldType is an integer type of BITFIELD: i1 to i64, or u1 to u63.
type FieldType struct {
	Width  uint
	Signed bool
}

// Overflow says what becomes of a number that does not fit its [FieldType].
type Overflow uint8

// The OVERFLOW modes of BITFIELD.
const (
	Wrap     Overflow = iota // keep the low bits
	Saturate                 // store the nearest limit
	Fail                     // store nothing
)

// Decode returns the number that the low bits of raw stand for.
func (t FieldType) Decode(raw uint64) int64 {
	spare := 64 - t.Width
	if t.Signed {
		return int64(raw<<spare) >> spare
	}
	return int64(raw << spare >> spare)
}

// Set returns what SET stores for value, or false if it fails.
func (t FieldType) Set(value int64, o Overflow) (result int64, ok bool) {
	if t.holds(value) {
		return value, true
	}
	// Redis reads a negative value for an unsigned field as a huge positive one.
	return t.overflow(value, value > 0 || !t.Signed, o)
}

// Add returns what INCRBY stores in a field that held old, or false if it fails.
func (t FieldType) Add(old, delta int64, o Overflow) (result int64, ok bool) {
	sum := old + delta
	if wrapped := (sum < old) != (delta < 0); !wrapped && t.holds(sum) {
		return sum, true
	}
	return t.overflow(sum, delta > 0, o)
}

func (t FieldType) holds(value int64) bool { return t.Decode(uint64(value)) == value }

func (t FieldType) overflow(value int64, tooHigh bool, o Overflow) (result int64, ok bool) {
	if o == Fail {
		return 0, false
	}
	if o == Wrap {
		return t.Decode(uint64(value)), true
	}
	lowest, highest := int64(0), int64(1)<<t.Width-1
	if t.Signed {
		lowest = -1 << (t.Width - 1)
		highest = ^lowest
	}
	if tooHigh {
		return highest, true
	}
	return lowest, true
}
