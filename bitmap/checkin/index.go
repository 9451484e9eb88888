package checkin

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
)

const (
	// maxBucket is the number of users from which a bucket of the index splits.
	maxBucket = 512
	// maxBucketPatch holds 32 new users.
	maxBucketPatch = 32 * 8
)

var errBadIndex = errors.New("checkin: damaged index of users")

// entry is the hash of a name above the user's number.
type entry uint64

func newEntry(hash, number uint32) entry { return entry(hash)<<32 | entry(number) }

func (e entry) hash() uint32   { return uint32(e >> 32) }
func (e entry) number() uint32 { return uint32(e) }

// bucket holds the entries of a range of hashes, ascending. Its patch is more entries.
type bucket struct {
	entries []entry
}

// A bucket's keys are its range: the hashes that share some leading bits. The
// ranges leave no gaps.
type bucketEntry = piece.Entry[bucket, *bucket]

// index finds a user's number by the hash of the name.
type index struct {
	buckets piece.Tree[bucket, *bucket]
}

func newIndex() index {
	return index{piece.Build([]bucketEntry{{Last: math.MaxUint32, Cell: piece.New(new(bucket))}})}
}

// locate returns the bucket of a hash, and its position.
func (x *index) locate(hash uint32) (i int, e *bucketEntry) {
	if i, e = x.buckets.Find(uint64(hash)); e == nil {
		panic(piece.Fault{Err: errBadIndex})
	}
	return i, e
}

// from returns the entries of hash's bucket, from the first with that hash on.
func (x *index) from(hash uint32) []entry {
	_, e := x.locate(hash)
	b := e.Cell.Get()
	return b.entries[b.search(hash, e):]
}

// add enters a user with the next number.
func (x *index) add(hash, number uint32) {
	i, e := x.locate(hash)
	added := newEntry(hash, number)
	if _, earlier := e.Cell.Patch(); e.Cell.Patchable() && len(earlier) < maxBucketPatch {
		changes := slices.Concat(earlier, appendWords(nil, []entry{added}))
		x.buckets.Update(i, func(e *bucketEntry) { e.Cell = e.Cell.Patched(changes) })
		return
	}
	var halves []bucketEntry
	x.buckets.Update(i, func(e *bucketEntry) {
		b := piece.Edit(&e.Cell)
		if b.insert(b.search(hash, e), added); len(b.entries) >= maxBucket && e.First < e.Last {
			middle := (e.First + e.Last + 1) / 2
			at := b.search(uint32(middle), e)
			halves = []bucketEntry{
				{First: e.First, Last: middle - 1, Cell: piece.New(&bucket{slices.Clone(b.entries[:at])})},
				{First: middle, Last: e.Last, Cell: piece.New(&bucket{slices.Clone(b.entries[at:])})},
			}
		}
	})
	if halves != nil {
		x.buckets.Replace(i, i+1, halves...)
	}
}

// remove takes out an entry that add made. It leaves no trace in a patch.
func (x *index) remove(hash, number uint32) {
	i, _ := x.locate(hash)
	x.buckets.Update(i, func(e *bucketEntry) {
		b := piece.Edit(&e.Cell)
		b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return e == newEntry(hash, number) })
	})
}

// insert puts an entry in its place, which is not before from.
func (b *bucket) insert(from int, added entry) {
	for from < len(b.entries) && b.entries[from] < added {
		from++
	}
	b.entries = slices.Insert(withRoom(b.entries, 1), from, added)
}

// search returns the position of the first entry with at least this hash.
// Hashes are spread evenly, so the bucket's range points to within a cache line or
// two of it, where a binary search would miss the cache six times.
func (b *bucket) search(hash uint32, within *bucketEntry) int {
	i := b.guess(hash, within)
	for i > 0 && b.entries[i-1].hash() >= hash {
		i--
	}
	for i < len(b.entries) && b.entries[i].hash() < hash {
		i++
	}
	return i
}

func (b *bucket) guess(hash uint32, within *bucketEntry) int {
	lowBits := within.Last - within.First
	return int(uint64(hash) & lowBits * uint64(len(b.entries)) >> bits.Len64(lowBits))
}

// Patch implements [piece.Content].
func (b *bucket) Patch(changes []byte) error {
	for _, added := range decodeWords[entry](changes) {
		at, _ := slices.BinarySearch(b.entries, added)
		b.insert(at, added)
	}
	return nil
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
