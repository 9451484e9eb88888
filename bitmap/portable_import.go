package bitmap

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// Import returns the bitmap that a payload holds, which ends with the byte of
// its highest bit. It checks the whole payload, in linear time, before it builds
// anything, and keeps no reference to it.
func Import(payload []byte, format Format) (Bitmap, error) {
	if err := checkPayload(payload, format); err != nil {
		if errors.Is(err, ErrDamagedPayload) && checkPayload(payload, Portable32+Portable64-format) == nil {
			return Bitmap{}, ErrOtherFormat
		}
		return Bitmap{}, err
	}
	w := borrowWorkspace()
	defer w.release()
	var last container
	err := scanPayload(payload, format, func(c container) error {
		w.addContainer(c)
		last = c
		return nil
	})
	if err != nil || last.count == 0 {
		return Bitmap{}, err
	}
	long := w.result(last.highest()/8 + 1)
	if long.length > MaxShort {
		return Bitmap{long: long}, nil
	}
	short := make(dense, long.length)
	long.read(short, 0)
	return Bitmap{short: short}, nil
}

func checkPayload(payload []byte, format Format) error {
	var count uint64
	return scanPayload(payload, format, func(c container) error {
		if count += uint64(c.count); count > maxImportedBits {
			return ErrPayloadTooFull
		}
		return c.check()
	})
}

func (w *workspace) addContainer(c container) {
	switch {
	case c.isRuns:
		e := w.left[:0]
		for i := range len(c.body) / 4 {
			first, extra := pairAt(c.body, i)
			if n := len(e); n > 0 && e[n-1] == first { // the format lets runs touch
				e[n-1] += extra + 1
			} else {
				e = append(e, first, first+extra+1)
			}
		}
		w.left = e
		w.addRuns(c.first, e)
	case c.count > maxArray:
		copy(w.block[:], c.body)
		mirrorBytes(w.block[:])
		w.addBytes(c.first, w.block[:])
	default:
		values := w.values[:c.count]
		for i := range values {
			values[i] = uint32(binary.LittleEndian.Uint16(c.body[2*i:]))
		}
		w.addValues(c.first, values)
	}
}

// highest returns the container's last offset.
func (c container) highest() uint64 {
	switch {
	case c.isRuns:
		first, extra := pairAt(c.body, len(c.body)/4-1)
		return c.first + uint64(first+extra)
	case c.count > maxArray:
		used := dense(c.body).trimmed()
		return c.first + uint64(8*len(used)-1-bits.LeadingZeros8(used[len(used)-1]))
	}
	return c.first + uint64(binary.LittleEndian.Uint16(c.body[len(c.body)-2:]))
}

// mirrorBytes turns a chunk from Roaring's bit order into Redis's, or back.
func mirrorBytes(chunk []byte) {
	for ; len(chunk) >= 8; chunk = chunk[8:] {
		binary.BigEndian.PutUint64(chunk, bits.Reverse64(binary.LittleEndian.Uint64(chunk)))
	}
}
