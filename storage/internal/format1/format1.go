// Package format1 is all that is left of the first file format. It translates what
// that wrote as it is read, so a folder needs no migration: a key is saved in the
// present format at its next change. Pieces, short strings and the operations of
// the log are the same in both formats.
//
// Format 1 had no trees. A record held a head, which described all of a value's
// pieces, and listed every one of them.
package format1

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/disk"
)

// Operations returns the operations of a record in the journal of a folder with this
// state, or none if the database file has them already.
//
// A record of format 1 starts with the low byte of its epoch. One with the epoch of
// the last checkpoint ended after that checkpoint's mark, but was waited for.
func Operations(state *disk.State, record []byte) []byte {
	switch {
	case !state.Format1.Journal:
		return record
	case len(record) == 0 || record[0] == state.Format1.Epoch:
		return nil
	}
	return record[1:]
}

// The type of a record is a kind in its low four bits, and one of these.
const (
	formHead     = 0x10 // the value is a head
	formEmbedded = 0x20 // the value is a head after its length, then its only piece
)

// translators has a function for each kind, which reads a head with that many
// pieces and appends the fields of a manifest.
var translators = map[byte]func(fields []byte, head *wire.Reader, pieces int) []byte{1: bitmap, 2: set, 3: board}

// Manifest returns the manifest of the value in a record.
func Manifest(r *disk.Record, source piece.Source) (fields []byte, refs []piece.Ref, err error) {
	head, translate := wire.NewReader(r.Value), translators[r.Type&0x0f]
	switch form := r.Type &^ 0x0f; {
	case translate != nil && form == formHead:
		refs = r.Pieces.Refs(source)
	case translate != nil && form == formEmbedded:
		whole := head
		head = wire.NewReader(whole.Bytes())
		refs = []piece.Ref{{Source: piece.Uncached(func(_ piece.ID, decode func([]byte) error) error { return decode(whole.Rest()) })}}
	default:
		return nil, nil, wire.ErrMalformed
	}
	fields = translate(nil, &head, len(refs))
	return fields, refs, head.End()
}

// A bitmap's head starts with 1 if its bytes follow. After a 2 come varints: its
// length, then for each piece the chunks since the last piece, its count, and the
// chunks that it spans if it is a list or else zero. Last come the patches: the
// piece's index, the number of flipped bits, and their offsets in the chunk.
func bitmap(fields []byte, head *wire.Reader, pieces int) []byte {
	const maxShort, chunkBits, maxFlips = 128, 1 << 16, 32
	if head.Number(2) == 1 && pieces == 0 && len(head.Rest()) <= maxShort {
		return wire.AppendBytes(fields, head.Take(uint64(len(head.Rest()))))
	}
	length := head.Number(1 << 60)
	if length <= maxShort {
		head.Fail()
	}
	entries := make([]struct {
		first, end    uint64
		count, listed uint32
		patch         []byte
	}, pieces)
	chunks, end := (length*8+chunkBits-1)/chunkBits, uint64(0)
	for i := range entries {
		e := &entries[i]
		e.first, e.count = end+head.Number(chunks), uint32(head.Number(chunkBits))
		span := head.Number(chunks)
		if end = e.first + max(span, 1); end > chunks || e.count == 0 {
			head.Fail()
		}
		e.end, e.listed = end, uint32(min(span, 1))
	}
	for head.More() && pieces > 0 {
		e := &entries[head.Number(uint64(pieces-1))]
		for range head.Number(maxFlips) {
			e.patch = binary.LittleEndian.AppendUint16(e.patch, uint16(head.Number(chunkBits-1)))
		}
	}
	root := piece.NewRootWriter(wire.AppendNumbers(fields, length), pieces)
	for _, e := range entries {
		root.Add(e.first*chunkBits, e.end*chunkBits-1, e.count, e.listed, e.patch)
	}
	return root.Fields
}

const hashes = 1 << 32

// A set's head is the seed in 8 bytes, then three varints for each piece: the width
// of its range of hashes, its count and its size.
func set(fields []byte, head *wire.Reader, pieces int) []byte {
	seed, root := head.Uint64(), piece.NewRootWriter(nil, pieces)
	var first, total uint64
	for range pieces {
		width, count, size := head.Number(hashes-first), head.Number(math.MaxUint32), head.Number(math.MaxUint32)
		if width == 0 || count == 0 {
			head.Fail()
		}
		root.Add(first, first+width-1, uint32(count), uint32(size), nil)
		first, total = first+width, total+size
	}
	if first != hashes {
		head.Fail()
	}
	return append(wire.AppendNumbers(fields, seed, total), root.Fields...)
}

// A board's head starts with the same rules as its manifest. The number of rolls
// follows, and for each its day and two bitmaps: the number of pieces, and the head
// after its length. The board's pieces are its buckets, its pages, then those of the rolls.
func board(fields []byte, head *wire.Reader, pieces int) []byte {
	const bucketUsers, pageUsers = 384, 64
	whole := head.Rest()
	joined := skipRules(head)
	fields = append(fields, whole[:len(whole)-len(head.Rest())]...)
	buckets, pages := joined/bucketUsers+1, (joined+pageUsers-1)/pageUsers
	if buckets+pages > uint64(pieces) {
		head.Fail()
		return nil
	}
	root := piece.NewRootWriter(appendIndex(fields, int(buckets)), int(pages))
	for page := range pages {
		root.Add(page, page, 0, 0, nil)
	}
	left, rolls := uint64(pieces)-buckets-pages, head.Count()
	fields = wire.AppendNumbers(root.Fields, uint64(rolls))
	for range rolls {
		fields = wire.AppendNumbers(fields, head.Uvarint())
		for range 2 {
			own, users := head.Number(left), wire.NewReader(head.Bytes())
			if fields, left = bitmap(fields, &users, int(own)), left-own; users.End() != nil {
				head.Fail()
			}
		}
	}
	return fields
}

func skipRules(head *wire.Reader) (joined uint64) {
	const laterNumbers = 5 // the users now, and four settings
	_, joined = head.Uvarint(), head.Number(math.MaxUint32)
	for range laterNumbers {
		head.Uvarint()
	}
	head.Bytes()                        // the zone
	head.Take(8 * uint64(head.Count())) // the holidays
	return joined
}

// appendIndex describes buckets that grew by linear hashing: they split in turn,
// from first to last, so their number tells the range of each.
func appendIndex(fields []byte, buckets int) []byte {
	depth := bits.Len(uint(buckets)) - 1
	halves, root := 2*(buckets-1<<depth), piece.NewRootWriter(fields, buckets)
	var first uint64
	for i := range buckets {
		width := uint64(hashes) >> depth
		if i < halves {
			width /= 2
		}
		root.Add(first, first+width-1, 0, 0, nil)
		first += width
	}
	return root.Fields
}
