package checkin

import (
	"errors"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
)

// bucketUsers is the mean number of users in a bucket of the index.
const bucketUsers = 384

var errBadIndex = errors.New("checkin: damaged index of users")

// entry is the hash of a name above the user's number.
type entry uint64

func newEntry(hash, number uint32) entry { return entry(hash)<<32 | entry(number) }

func (e entry) hash() uint32   { return uint32(e >> 32) }
func (e entry) number() uint32 { return uint32(e) }

// bucket holds the entries whose hashes share some leading bits, ascending.
type bucket struct {
	entries []entry
}

type bucketCell = piece.Cell[bucket, *bucket]

// index is the buckets in hash order. It grows by linear hashing: buckets split
// in turn from first to last, one for every 384 new users. Their number alone
// thus tells where a hash belongs, with no directory to search or to save.
type index []*bucketCell

func bucketsFor(users int) int { return users/bucketUsers + 1 }

// round returns how many hash bits select a bucket that has not split in this
// round, and how many buckets have.
func (x index) round() (depth, split int) {
	depth = bits.Len(uint(len(x))) - 1
	return depth, len(x) - 1<<depth
}

// locate returns the bucket of a hash, and the number of bits that select it.
func (x index) locate(hash uint32) (i, depth int) {
	depth, split := x.round()
	if i = int(hash >> (32 - depth)); i >= split {
		return i + split, depth
	}
	return int(hash >> (31 - depth)), depth + 1
}

// from returns the entries of hash's bucket, from the first with that hash on.
func (x index) from(hash uint32) []entry {
	i, depth := x.locate(hash)
	b := x[i].Get()
	return b.entries[b.search(hash, depth):]
}

// add enters a user with the next number, and adds to *dirty the bytes that it
// leaves unsaved.
func (x *index) add(hash, number uint32, dirty *int) {
	if len(*x) < bucketsFor(int(number)+1) {
		x.split(dirty)
	}
	i, depth := x.locate(hash)
	edit(&(*x)[i], dirty, func(b *bucket) {
		at := b.search(hash, depth)
		for at < len(b.entries) && b.entries[at].hash() == hash {
			at++
		}
		b.entries = slices.Insert(withRoom(b.entries, 1), at, newEntry(hash, number))
	})
}

// remove takes out an entry that add made.
func (x index) remove(hash, number uint32, dirty *int) {
	i, _ := x.locate(hash)
	edit(&x[i], dirty, func(b *bucket) {
		b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return e == newEntry(hash, number) })
	})
}

// nextToSplit returns the position of the bucket whose turn it is.
func (x index) nextToSplit() int {
	_, split := x.round()
	return 2 * split
}

func (x *index) split(dirty *int) {
	depth, split := x.round()
	middle := uint32(2*split+1) << (31 - depth)
	i := x.nextToSplit()
	upper := new(bucket)
	edit(&(*x)[i], dirty, func(b *bucket) {
		at := b.search(middle, depth)
		b.entries, upper.entries = slices.Clone(b.entries[:at]), slices.Clone(b.entries[at:])
	})
	*x = slices.Insert(*x, i+1, piece.New(upper))
	*dirty += upper.Size()
}

// search returns the position of the first entry with at least this hash.
// Hashes are spread evenly, so the bits after the first depth point to within a
// cache line or two of it, where a binary search would miss the cache six times.
func (b *bucket) search(hash uint32, depth int) int {
	i := b.guess(hash, depth)
	for i > 0 && b.entries[i-1].hash() >= hash {
		i--
	}
	for i < len(b.entries) && b.entries[i].hash() < hash {
		i++
	}
	return i
}

func (b *bucket) guess(hash uint32, depth int) int {
	return int(uint64(hash<<depth) * uint64(len(b.entries)) >> 32)
}

// Size implements [piece.Content].
func (b *bucket) Size() int { return int(unsafe.Sizeof(*b)) + 8*cap(b.entries) }

// Clone implements [piece.Content].
func (b *bucket) Clone() *bucket { return &bucket{entries: slices.Clone(b.entries)} }

// Encode implements [piece.Content].
func (b *bucket) Encode(dst []byte) []byte { return appendWords(dst, b.entries) }

// Decode implements [piece.Content].
func (b *bucket) Decode(data []byte) error {
	b.entries = decodeWords[entry](data)
	if len(data)%8 != 0 || !slices.IsSorted(b.entries) {
		return errBadIndex
	}
	return nil
}
