package set

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/internal/wire"
)

const (
	// maxSize bounds a block's size, unless all its members have the same hash.
	maxSize = 8 << 10
	// maxPatch bounds a patch, by which a block may also pass maxSize.
	maxPatch = 512
	slotSize = int(unsafe.Sizeof(slot{}))
)

// An item is a member with its hash.
type item struct {
	hash   uint32
	member []byte
}

func (a item) compare(b item) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return bytes.Compare(a.member, b.member)
}

// A block is the content of a piece.
type block struct {
	slots []slot // in the order of their items
	// data holds each member after its length. It is only ever appended to, so
	// a removed member stays until the next repack, and copies can share it.
	data []byte
	size int // the sum of sizeOf over the members

	starter bool // it came from newBlock
}

const starterSlots, starterData = 8, 64

// newBlock returns an empty block whose first buffers lie right behind it, which
// spares a small set two allocations and two cache misses.
func newBlock() *block {
	b := new(struct {
		block
		firstSlots [starterSlots]slot
		firstData  [starterData]byte
	})
	b.slots, b.data, b.starter = b.firstSlots[:0], b.firstData[:0], true
	return &b.block
}

type slot struct{ hash, offset uint32 }

// sizeOf returns the bytes that a member takes in a block.
func sizeOf(member []byte) int {
	return slotSize + (bits.Len(uint(len(member))|1)+6)/7 + len(member)
}

// pack returns a block of items that are in order.
func pack(items []item) *block {
	b := &block{slots: make([]slot, len(items))}
	for _, it := range items {
		b.size += sizeOf(it.member)
	}
	b.data = slices.Grow(b.data, b.dataInUse())
	for i, it := range items {
		b.slots[i] = b.store(it)
	}
	return b
}

func (b *block) store(it item) slot {
	offset := len(b.data)
	b.data = wire.AppendBytes(b.data, it.member)
	return slot{it.hash, uint32(offset)}
}

// append adds an item after all the others.
func (b *block) append(it item) {
	b.slots, b.size = append(b.slots, b.store(it)), b.size+sizeOf(it.member)
}

func (b *block) dataInUse() int { return b.size - slotSize*len(b.slots) }

func (b *block) hash(at int) uint32 { return b.slots[at].hash }

func (b *block) member(at int) []byte {
	data := b.data[b.slots[at].offset:]
	length, n := binary.Uvarint(data)
	return data[n:][:length:length]
}

func (b *block) item(at int) item { return item{b.hash(at), b.member(at)} }

func (b *block) appendItems(items []item) []item {
	items = slices.Grow(items, len(b.slots))
	for at := range b.slots {
		items = append(items, b.item(at))
	}
	return items
}

// seek returns the first slot with this hash or a higher one.
func (b *block) seek(hash uint32, guess int) int {
	return piece.SearchNear(guess, len(b.slots), func(at int) bool { return b.slots[at].hash >= hash })
}

// prefetch starts all the loads that finding an item near a slot, or adding one
// there, will probably need, so that their cache misses overlap. Packed members
// lie in the order of their slots.
func (b *block) prefetch(guess int) {
	const line, reach = 64, 2
	data, offset := b.data[:cap(b.data)], guess*len(b.data)/len(b.slots)
	for n := -reach; n <= reach; n++ {
		prefetch.Line(&b.slots[min(max(guess+n*line/slotSize, 0), len(b.slots)-1)])
		prefetch.Line(&data[min(max(offset+n*line, 0), len(data)-1)])
	}
	prefetch.Line(&data[min(len(b.data), len(data)-1)])
}

// find returns the slot where an item is or belongs.
func (b *block) find(it item, guess int) (at int, found bool) {
	for at = b.seek(it.hash, guess); at < len(b.slots) && b.hash(at) == it.hash; at++ {
		if order := bytes.Compare(b.member(at), it.member); order >= 0 {
			return at, order == 0
		}
	}
	return at, false
}

func (b *block) insert(at int, it item) {
	size := sizeOf(it.member)
	if need := size - slotSize; need > cap(b.data)-len(b.data) {
		b.repack(need)
	}
	if len(b.slots) == cap(b.slots) { // Doubling would waste a third of a large set.
		b.slots = append(slices.Grow([]slot(nil), len(b.slots)*5/4+4), b.slots...)
	}
	b.slots = slices.Insert(b.slots, at, b.store(it))
	b.size += size
}

func (b *block) remove(at int) {
	b.size -= sizeOf(b.member(at))
	b.slots = slices.Delete(b.slots, at, at+1)
	b.shrink()
}

// replace gives a slot another member with the same hash and place.
func (b *block) replace(at int, member []byte) {
	if need := sizeOf(member) - slotSize; need > cap(b.data)-len(b.data) {
		b.repack(need)
	}
	b.size += sizeOf(member) - sizeOf(b.member(at))
	b.slots[at] = b.store(item{b.hash(at), member})
	b.shrink()
}

func (b *block) shrink() {
	const tolerated = 128
	if cap(b.data) > 2*b.dataInUse()+tolerated {
		b.slots = slices.Clone(b.slots)
		b.repack(0)
	}
}

// repack moves the members to new data, with room for need more bytes and some to spare.
func (b *block) repack(need int) {
	const leastSpare = 32
	old := *b
	b.data = slices.Grow([]byte(nil), b.dataInUse()+need+min(b.dataInUse(), maxSize)/4+leastSpare)
	for at := range b.slots {
		b.slots[at] = b.store(old.item(at))
	}
}

// Size implements [piece.Content].
func (b *block) Size() int {
	size := int(unsafe.Sizeof(*b)) + slotSize*cap(b.slots) + cap(b.data)
	if b.starter && cap(b.slots) != starterSlots {
		size += starterSlots * slotSize
	}
	if b.starter && cap(b.data) != starterData {
		size += starterData
	}
	return size
}

// Clone implements [piece.Content].
func (b *block) Clone() *block {
	data := slices.Clip(b.data)
	if b.reusable() {
		data = slices.Clone(data)
	}
	return &block{slots: slices.Clone(b.slots), data: data, size: b.size}
}

// reusable reports whether the block's data may be overwritten, as no copy shares it.
func (b *block) reusable() bool { return b.starter && cap(b.data) <= 4*piece.MaxPacked }
