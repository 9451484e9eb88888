package dump

import (
	"math/bits"
	"strconv"

	"github.com/bitroll/bitroll/internal/wire"
)

// This file reads the forms in which Redis packs small values into one string. Each
// starts with sizes that only a random access needs. visit must not keep a word.

// endOfPack follows the last entry of a ziplist or a listpack.
const endOfPack = 0xFF

func eachInIntset(packed []byte, visit func(word []byte) error) (err error) {
	var digits [20]byte
	r := wire.NewReader(packed)
	width, count := signed(r.Take(4)), signed(r.Take(4))
	if width != 2 && width != 4 && width != 8 || count*width != int64(len(r.Rest())) {
		return ErrDamaged
	}
	for r.More() && err == nil {
		err = visit(strconv.AppendInt(digits[:0], signed(r.Take(uint64(width))), 10))
	}
	return err
}

// eachEntry checks a pack's length, and visits what entry reads after each first byte.
func eachEntry(packed []byte, headerSize uint64, visit func(word []byte) error, entry func(r *wire.Reader, first byte, digits []byte) []byte) error {
	var digits [20]byte
	r := wire.NewReader(packed)
	if signed(r.Take(4)) != int64(len(packed)) {
		return ErrDamaged
	}
	r.Take(headerSize - 4)
	for first := r.Byte(); first != endOfPack; first = r.Byte() {
		word := entry(&r, first, digits[:0])
		if r.Err() != nil {
			return ErrDamaged
		}
		if err := visit(word); err != nil {
			return err
		}
	}
	return r.End()
}

// eachInListpack reads what Redis writes from version 7 on. An entry is a form, its
// data, and then the length of those two in 7 bits to a byte.
func eachInListpack(packed []byte, visit func(word []byte) error) error {
	return eachEntry(packed, 6, visit, func(r *wire.Reader, form byte, digits []byte) (word []byte) {
		before := len(r.Rest()) + 1
		switch {
		case form < 0x80:
			word = strconv.AppendInt(digits, int64(form), 10)
		case form < 0xC0:
			word = r.Take(uint64(form & 0x3F))
		case form < 0xE0: // a number of 13 bits
			word = strconv.AppendInt(digits, int64(int16(uint16(form)<<11|uint16(r.Byte())<<3)>>3), 10)
		case form < 0xF0:
			word = r.Take(uint64(form&0x0F)<<8 | uint64(r.Byte()))
		case form == 0xF0:
			word = r.Take(uint64(signed(r.Take(4))))
		case form <= 0xF4:
			word = strconv.AppendInt(digits, signed(r.Take([...]uint64{2, 3, 4, 8}[form-0xF1])), 10)
		default:
			r.Fail()
		}
		length := uint(before - len(r.Rest()))
		if length > 127 { // From here on, Redis takes one byte more for a length of all ones.
			length++
		}
		r.Take(uint64(bits.Len(length)+6) / 7)
		return word
	})
}

// eachInZiplist reads what Redis wrote before version 7. An entry is the length of the
// one before, a form, and its data.
func eachInZiplist(packed []byte, visit func(word []byte) error) error {
	return eachEntry(packed, 10, visit, func(r *wire.Reader, previous byte, digits []byte) []byte {
		const longPrevious = 0xFE
		if previous == longPrevious {
			r.Take(4)
		}
		form := r.Byte()
		switch width := ziplistIntegerWidths[form]; {
		case form < 0x40:
			return r.Take(uint64(form))
		case form < 0x80:
			return r.Take(uint64(form&0x3F)<<8 | uint64(r.Byte()))
		case form == 0x80:
			return r.Take(bigEndian(r.Take(4)))
		case width > 0:
			return strconv.AppendInt(digits, signed(r.Take(uint64(width))), 10)
		case 0xF1 <= form && form <= 0xFD:
			return strconv.AppendInt(digits, int64(form-0xF1), 10)
		}
		r.Fail()
		return nil
	})
}

var ziplistIntegerWidths = [256]uint8{0xFE: 1, 0xC0: 2, 0xF0: 3, 0xD0: 4, 0xE0: 8}
