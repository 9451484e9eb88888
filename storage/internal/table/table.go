// Package table is the hash table that holds keys in memory.
//
// A Go map would spend over a hundred bytes on a monthly key and make the
// collector visit each one. Here records lie end to end in one byte slice,
// found through an open-addressed index, and neither holds a pointer:
//
//	slot    | low 32 bits of the hash | record's offset / 4 |
//	record  | flags 1 | value length 1 | key length (uvarint) | key | [deadline 8] | [long length 2] | value | padding to 4
//
// Records are never removed one by one. [Table.Retain] rebuilds the table
// without the unwanted ones.
package table

import (
	"bytes"
	"iter"
	"math/rand/v2"

	"github.com/bitroll/bitroll/internal/prefetch"
)

const (
	minSlots = 8
	// The index grows by half when four fifths full, and the arena by a quarter.
	maxLoadNumerator, maxLoadDenominator = 4, 5
)

// Table maps keys to records. The zero value is empty. It is not safe for
// concurrent use.
type Table struct {
	slots   []uint64
	arena   []byte
	count   int
	garbage int // bytes of records that have moved
}

// Len returns the number of records.
func (t *Table) Len() int { return t.count }

// Size returns the bytes that the table takes.
func (t *Table) Size() int { return 8*cap(t.slots) + cap(t.arena) }

// Get returns the record of a key, or nil. It is valid until the next Put or Retain.
func (t *Table) Get(hash uint64, key []byte) Record {
	if t.count == 0 {
		return nil
	}
	_, r := t.find(hash, key)
	return r
}

// Random returns any record, each as likely as the next. The table must not be empty.
func (t *Table) Random() Record {
	for {
		if slot := t.slots[rand.IntN(len(t.slots))]; slot != 0 {
			return t.at(slot)
		}
	}
}

// PrefetchSlot starts to load the place in the index where a lookup begins.
func (t *Table) PrefetchSlot(hash uint64) {
	if t.count > 0 {
		prefetch.Line(&t.slots[t.home(uint32(hash))])
	}
}

// PrefetchRecord starts to load the record that a lookup will probably find.
func (t *Table) PrefetchRecord(hash uint64) {
	const typicalSize = 32
	if r := t.Guess(hash); r != nil {
		prefetch.Line(&r[0])
		prefetch.Line(&r[min(typicalSize, len(r))-1])
	}
}

// Guess returns the record that a lookup will probably find, or nil, without reading it.
func (t *Table) Guess(hash uint64) Record {
	for i := t.home(uint32(hash)); i < len(t.slots) && t.slots[i] != 0; i++ {
		if slot := t.slots[i]; uint32(slot>>32) == uint32(hash) {
			return t.at(slot)
		}
	}
	return nil
}

// Put gives a key its deadline and value, of less than 64 KB, and returns its
// record. The flags of an existing record stay; a new one has none.
func (t *Table) Put(hash uint64, key []byte, deadline int64, value []byte) Record {
	if t.count*maxLoadDenominator >= len(t.slots)*maxLoadNumerator {
		t.resizeIndex(max(minSlots, len(t.slots)+len(t.slots)/2))
	}
	slot, r := t.find(hash, key)
	size := recordSize(len(key), len(value), deadline != 0)
	if r == nil || r.size() != size {
		r = t.place(slot, hash, key, size)
	}
	r.set(deadline, value)
	return r
}

// All yields every record. The loop may change flags, but not call Put or Retain.
func (t *Table) All() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for offset := alignment; offset < len(t.arena); {
			r := Record(t.arena[offset:])
			offset += r.size()
			if r[0]&moved == 0 && !yield(r) {
				return
			}
		}
	}
}

// Retain drops the records for which keep returns false, and frees their memory.
func (t *Table) Retain(keep func(Record) bool) {
	for i, slot := range t.slots {
		if slot == 0 {
			continue
		}
		if r := t.at(slot); !keep(r) {
			t.slots[i] = 0
			t.count--
			t.garbage += r.size()
		}
	}
	if t.count == 0 {
		*t = Table{}
		return
	}
	t.resizeIndex(max(minSlots, t.count+t.count/2))
	t.compact(0)
}

// find returns the slot of a key and its record, or a free slot and nil.
func (t *Table) find(hash uint64, key []byte) (int, Record) {
	tag := uint32(hash)
	for i := t.home(tag); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		slot := t.slots[i]
		if slot == 0 {
			return i, nil
		}
		if uint32(slot>>32) == tag {
			if r := t.at(slot); bytes.Equal(r.Key(), key) {
				return i, r
			}
		}
	}
}

// home uses the hash's low bits. The disk is ordered by the high ones, and
// keys loaded in that order would otherwise pile up in one place.
func (t *Table) home(tag uint32) int { return int(uint64(tag) * uint64(len(t.slots)) >> 32) }

func (t *Table) at(slot uint64) Record { return t.arena[int(uint32(slot))*alignment:] }

// place points a slot at a new record, which inherits the old one's flags.
func (t *Table) place(slot int, hash uint64, key []byte, size int) Record {
	if len(t.arena)+size > cap(t.arena) {
		t.compact(size + (len(t.arena)-t.garbage)/4)
	}
	offset := len(t.arena)
	t.arena = t.arena[:offset+size]
	r := Record(t.arena[offset:])
	r.setKey(key)
	if t.slots[slot] == 0 {
		t.count++
	} else {
		old := t.at(t.slots[slot])
		r.SetFlags(old.Flags())
		old[0] |= moved
		t.garbage += old.size()
	}
	t.slots[slot] = hash<<32 | uint64(offset/alignment)
	return r
}

// compact moves the live records to a new arena with room for spare more bytes.
// The first offset is left unused, so that no slot in use is zero.
func (t *Table) compact(spare int) {
	live := max(alignment, len(t.arena)-t.garbage)
	// Appending to nil yields all the capacity that the allocator sets aside.
	arena := append([]byte(nil), make([]byte, live+spare)...)[:alignment]
	if t.garbage == 0 {
		copy(arena[:live], t.arena)
		t.arena = arena[:live]
		return
	}
	for i, slot := range t.slots {
		if slot != 0 {
			r := t.at(slot)
			t.slots[i] = slot>>32<<32 | uint64(len(arena)/alignment)
			arena = append(arena, r[:r.size()]...)
		}
	}
	t.arena, t.garbage = arena, 0
}

func (t *Table) resizeIndex(size int) {
	old := t.slots
	t.slots = make([]uint64, size)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := t.home(uint32(slot >> 32))
		for t.slots[i] != 0 {
			if i++; i == size {
				i = 0
			}
		}
		t.slots[i] = slot
	}
}
