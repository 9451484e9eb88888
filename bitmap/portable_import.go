package bitmap

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
)

// Import returns the bitmap that a payload holds, which ends with the byte of
// its highest bit. It checks the whole payload, in linear time, before it builds
// anything, and keeps no reference to it.
func Import(payload []byte, format Format) (Bitmap, error) {
	return importSpilling(payload, format, nil)
}

func importSpilling(payload []byte, format Format, spill piece.Scratch) (Bitmap, error) {
	if err := checkPayload(payload, format); err != nil {
		if errors.Is(err, ErrDamagedPayload) {
			err = cmp.Or(otherLayout(payload, format), err)
		}
		return Bitmap{}, err
	}
	w := borrowWorkspace()
	defer w.release()
	w.spill = spill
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
	if long.length > maxShort {
		return Bitmap{long: long}, nil
	}
	short := make(dense, long.length)
	long.read(short, 0)
	return Bitmap{short: short}, nil
}

func checkPayload(payload []byte, format Format) error {
	var size uint64
	var previous container
	return scanPayload(payload, format, func(c container) error {
		if err := c.check(); err != nil {
			return err
		}
		if size += uint64(c.footprint(previous)); size > maxImportedBytes {
			return ErrImportTooLarge
		}
		previous = c
		return nil
	})
}

// footprint estimates the memory that a sound container takes once it is imported.
func (c container) footprint(previous container) int {
	const entrySize, contentSize = int(unsafe.Sizeof(entry{})), int(unsafe.Sizeof(content{}))
	switch {
	case c.count < crowd:
		return 8 * c.count
	case c.count == chunkBits && previous.count == chunkBits:
		return entrySize
	}
	asSparse, asDense := sparseOverhead+2*min(c.count, len(c.body)), int(c.highest()-c.first)/8+1
	return entrySize + piece.CellSize + contentSize + min(asSparse, asDense)
}

func (w *workspace) addContainer(c container) {
	switch {
	case c.count == chunkBits:
		w.addFull(c.first)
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
		w.addValues(c.first, array(c.body).values(w.values[:]))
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
	return c.first + uint64(array(c.body).at(c.count-1))
}

// mirrorBytes turns a chunk from Roaring's bit order into Redis's, or back.
func mirrorBytes(chunk []byte) {
	for ; len(chunk) >= 8; chunk = chunk[8:] {
		binary.BigEndian.PutUint64(chunk, bits.Reverse64(binary.LittleEndian.Uint64(chunk)))
	}
}
