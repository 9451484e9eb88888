package bitmap

import (
	"encoding/binary"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

const (
	// maxArray is the most values in a Roaring array container.
	maxArray = 4096
	// maxRuns is the most runs for which a run container is chosen. Each change
	// to one scans all its runs.
	maxRuns = 1024
	// sparseOverhead is the heap that a sparse chunk takes beside its values.
	// GetSizeInBytes leaves it out.
	sparseOverhead = 160
)

// sparse is one chunk as a Roaring array or run container. Offsets are relative
// to the chunk. Copy-on-write stays off, as it makes readers write.
type sparse struct {
	bits  roaring.Bitmap
	array array // an array container's own memory, until its first change moves it
	room  int   // bytes of heap behind the container
}

// Roaring has no constructor from sorted values that is as fast as reading its
// portable format in place, so containers are built in that format: a header
// from arrayHeader or runHeader, then the values or runs, then viewSparse.
const (
	cookieWithoutRuns = 12346
	cookieWithRuns    = 12347
	headerBytes       = 16
	runHeaderBytes    = 9 // before the count of runs
	runHeaderPadding  = 5 // keeps the runs aligned
)

func arrayHeader(count int) []byte {
	buf := withRoom([]byte(nil), headerBytes+2*count)[:headerBytes]
	binary.LittleEndian.PutUint32(buf, cookieWithoutRuns)
	buf[4] = 1 // containers
	binary.LittleEndian.PutUint16(buf[10:], uint16(count-1))
	buf[12] = headerBytes // where the values start
	return buf
}

func runHeader(count, runs int) []byte {
	buf := withRoom([]byte(nil), headerBytes+4*runs)[:headerBytes]
	header := buf[runHeaderPadding:]
	binary.LittleEndian.PutUint32(header, cookieWithRuns)
	header[4] = 1 // the container holds runs
	binary.LittleEndian.PutUint16(header[7:], uint16(count-1))
	binary.LittleEndian.PutUint16(header[runHeaderBytes:], uint16(runs))
	return buf
}

func appendRun(dst []byte, first, last uint32) []byte {
	return binary.LittleEndian.AppendUint32(dst, first|(last-first)<<16)
}

func viewSparse(buf []byte) *sparse {
	s := &sparse{room: cap(buf)}
	if buf[0] == 0 {
		buf = buf[runHeaderPadding:]
	} else {
		s.array = buf[headerBytes:]
	}
	if _, err := s.bits.FromBuffer(buf); err != nil {
		panic("bitmap: built a malformed container: " + err.Error())
	}
	return s
}

// sparseArray returns a copy of a as an array container.
func sparseArray(a array) *sparse { return viewSparse(append(arrayHeader(a.count()), a...)) }

// sparseRuns returns the sorted values, which form that many runs, as a run container.
func sparseRuns(values []uint32, runs int) *sparse {
	buf := runHeader(len(values), runs)
	first, last := values[0], values[0]
	for _, value := range values[1:] {
		if value != last+1 {
			buf, first = appendRun(buf, first, last), value
		}
		last = value
	}
	return viewSparse(appendRun(buf, first, last))
}

func (s *sparse) hasRuns() bool { return s.array == nil && s.bits.HasRunCompression() }

// payload returns the bytes that the values or runs need.
func (s *sparse) payload() int { return int(s.bits.GetSizeInBytes()) }

func (s *sparse) clone() *sparse { return &sparse{bits: *s.bits.Clone(), room: s.payload()} }

// next returns the first offset at or after from that holds bit, or nowhere.
func (s *sparse) next(bit bool, from uint64) uint64 {
	if bit {
		return uint64(s.bits.NextValue(uint32(from))) // -1 is nowhere
	}
	return uint64(s.bits.NextAbsentValue(uint32(from)))
}

// values writes the set offsets to dst, which must have room, and returns them.
func (s *sparse) values(dst []uint32) []uint32 {
	return (*s.bits.ToExistingArray(&dst))[:s.bits.GetCardinality()]
}

// asArray returns an array container's values, in room if they have to be copied.
func (s *sparse) asArray(room *block, w *workspace) array {
	if s.array != nil {
		return s.array
	}
	return packArray(room, s.values(w.values[:]))
}

// mark sets the chunk's bits in dst.
func (s *sparse) mark(dst *block, w *workspace) {
	if s.array != nil {
		s.array.mark(dst)
		return
	}
	if !s.hasRuns() {
		mark(dst, s.values(w.values[:]))
		return
	}
	for first, end := range s.bits.Ranges() {
		dense(dst[:]).fill(first, uint32(end-1))
	}
}

// read fills dst with the bytes from start.
func (s *sparse) read(dst []byte, start uint64) {
	const fewBytes = 16 // too few to be worth laying out the whole chunk
	if len(dst) > fewBytes {
		w := borrowWorkspace()
		clear(w.spare[:])
		s.mark(&w.spare, w)
		copy(dst, w.spare[start:])
		w.release()
		return
	}
	clear(dst)
	first, end := start*8, (start+uint64(len(dst)))*8
	for at := s.next(true, first); at < end; at = s.next(true, at+1) {
		dense(dst).flip(at - first)
	}
}

// flip adds or removes offset, and reports whether the container has outgrown
// plain bytes or wastes most of its room.
func (s *sparse) flip(offset uint64) (unfit bool) {
	s.array = nil
	if !s.bits.CheckedAdd(uint32(offset)) {
		s.bits.Remove(uint32(offset))
	}
	if s.bits.IsEmpty() {
		return true
	}
	payload := s.payload()
	if payload > s.room {
		s.room = payload + min(payload, payload/4+128) // roaring grows by append, and hides the capacity
	}
	return payload > int(s.bits.Maximum()/8) || 4*payload < s.room
}

func (s *sparse) encode(dst []byte) []byte {
	if s.hasRuns() {
		dst = append(dst, tagRuns)
		for first, end := range s.bits.Ranges() {
			dst = appendRun(dst, first, uint32(end-1))
		}
		return dst
	}
	dst = append(dst, tagArray)
	if s.array != nil {
		return append(dst, s.array...)
	}
	s.bits.Iterate(func(value uint32) bool {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(value))
		return true
	})
	return dst
}

// The decoders check the order themselves: roaring trusts what it reads, and
// its Validate is quadratic in runs.

func decodeArray(data []byte) (*sparse, bool) {
	count := len(data) / 2
	if count == 0 || count > maxArray || len(data)%2 != 0 || !array(data).ascending() {
		return nil, false
	}
	return sparseArray(data), true
}

func decodeRuns(data []byte) (*sparse, bool) {
	if len(data) == 0 || len(data) > chunkBytes || len(data)%4 != 0 {
		return nil, false
	}
	count, end := 0, -1
	for rest := data; len(rest) >= 4; rest = rest[4:] {
		first, length := int(binary.LittleEndian.Uint16(rest)), int(binary.LittleEndian.Uint16(rest[2:]))+1
		if first <= end || first+length > chunkBits {
			return nil, false
		}
		count, end = count+length, first+length
	}
	return viewSparse(append(runHeader(count, len(data)/4), data...)), true
}

// sift keeps those of values whose bit in s is want.
func (s *sparse) sift(values []uint32, want bool) []uint32 {
	return slices.DeleteFunc(values, func(value uint32) bool { return s.bits.Contains(value) != want })
}
