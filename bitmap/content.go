package bitmap

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
)

// content is the bits of one piece, in exactly one of three forms. It is a
// struct and not an interface so that callers' buffers stay on their stacks.
//
// Its methods take offsets in the bitmap, within the piece's extent. The forms
// for one chunk do not know which it is, so one cell can serve many chunks.
type content struct {
	list   list
	dense  dense
	sparse *sparse
}

type cell = piece.Cell[content, *content]

// The first byte of an encoded piece. Numbers are little-endian.
const (
	tagList  = 1 + iota // offsets, 8 bytes each
	tagArray            // offsets in the chunk, 2 bytes each
	tagRuns             // start and length less one, 2 bytes each
	tagDense            // the chunk's bytes
)

var errBadPiece = errors.New("bitmap: malformed piece")

func (c *content) isList() bool { return c.dense == nil && c.sparse == nil }

func (c *content) bit(offset uint64) bool {
	switch {
	case c.dense != nil:
		return c.dense.bit(offset & chunkMask)
	case c.sparse != nil:
		return c.sparse.bits.Contains(uint32(offset & chunkMask))
	}
	return c.list.bit(offset)
}

func (c *content) countRange(first, last uint64) uint64 {
	switch {
	case c.dense != nil:
		return c.dense.countRange(first&chunkMask, last&chunkMask)
	case c.sparse != nil:
		return c.sparse.bits.CardinalityInRange(first&chunkMask, last&chunkMask+1)
	}
	return uint64(len(c.list.within(first, last)))
}

// next returns the first offset at or after from that holds bit. If the piece
// has none, the result lies past its extent.
func (c *content) next(bit bool, from uint64) uint64 {
	var at uint64
	switch {
	case c.dense != nil:
		at = c.dense.next(bit, from&chunkMask)
	case c.sparse != nil:
		at = c.sparse.next(bit, from&chunkMask)
	default:
		return c.list.next(bit, from)
	}
	return chunkStart(from) + min(at, chunkBits)
}

// read fills dst with the bytes from start.
func (c *content) read(dst []byte, start uint64) {
	switch {
	case c.dense != nil:
		c.dense.read(dst, start%chunkBytes)
	case c.sparse != nil:
		c.sparse.read(dst, start%chunkBytes)
	default:
		c.list.read(dst, start)
	}
}

// flip inverts a bit, which leaves count set, and reports whether the piece
// should be packed anew.
func (c *content) flip(offset uint64, count int) (unfit bool) {
	switch {
	case c.dense != nil:
		offset &= chunkMask
		c.dense.grow(int(offset/8) + 1)
		c.dense.flip(offset)
		return denseUnfit(len(c.dense), count)
	case c.sparse != nil:
		return c.sparse.flip(offset & chunkMask)
	}
	return c.list.flip(offset) || count == 0
}

// denseUnfit reports whether another form is far smaller than that many plain
// bytes. The margin keeps a chunk from changing form back and forth.
func denseUnfit(length, count int) bool {
	return count == 0 || count == chunkBits || length > 2*(sparseOverhead+2*count)
}

// Size implements [piece.Content].
func (c *content) Size() int {
	size := int(unsafe.Sizeof(*c)) + 8*cap(c.list) + cap(c.dense)
	if c.sparse != nil {
		size += sparseOverhead + c.sparse.room
	}
	return size
}

// Clone implements [piece.Content].
func (c *content) Clone() *content {
	if c.sparse != nil {
		return &content{sparse: c.sparse.clone()}
	}
	return &content{list: slices.Clone(c.list), dense: slices.Clone(c.dense)}
}

// Encode implements [piece.Content].
func (c *content) Encode(dst []byte) []byte {
	switch {
	case c.dense != nil:
		return append(append(dst, tagDense), c.dense...)
	case c.sparse != nil:
		return c.sparse.encode(dst)
	}
	return c.list.encode(append(dst, tagList))
}

// Decode implements [piece.Content].
func (c *content) Decode(data []byte) error {
	if len(data) < 2 {
		return errBadPiece
	}
	var ok bool
	switch tag, body := data[0], data[1:]; tag {
	case tagList:
		c.list, ok = decodeList(body)
	case tagArray:
		c.sparse, ok = decodeArray(body)
	case tagRuns:
		c.sparse, ok = decodeRuns(body)
	case tagDense:
		if ok = len(body) <= chunkBytes; ok {
			c.dense = slices.Clone(body)
		}
	}
	if !ok {
		return errBadPiece
	}
	return nil
}
