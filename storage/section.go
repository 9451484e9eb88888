package storage

import (
	"encoding/binary"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/table"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// The flags of a record in memory.
const (
	// A changed record carries the flag of its epoch. At most two epochs are
	// unsaved at a time, so their parity tells them apart.
	changedEven table.Flags = 1 << iota
	changedOdd
	saving  // captured by the running checkpoint
	recent  // read since the last eviction
	deleted // a tombstone, which hides the key on disk
	typed   // the value is no short string: it starts with its kind

	unsaved = changedEven | changedOdd | saving
)

// In a typed value, the kind is followed by the packed value. Or else it has the bit
// inObject, and is followed by an index into section.objects, in four bytes.
const inObject = 0x80

func kindIn(typedValue []byte) value.Kind { return value.Kind(typedValue[0] &^ inObject) }

func isObject(typedValue []byte) bool { return typedValue[0]&inObject != 0 }

func changedIn(epoch uint64) table.Flags { return changedEven << (epoch & 1) }

// section is the keys in memory of one space and shard, guarded by the shard's mutex.
type section struct {
	records table.Table
	objects []object
	vacant  []uint32 // indexes into objects

	unsaved    int // records with any of the unsaved flags
	tombstones int
	captured   capture
	deadlines  deadlines
	order      scanOrder

	objectBytes int
	reported    int  // bytes counted in memory.keys
	retired     bool // flushed, and no longer counted
}

// read copies a record into a handle.
func (sec *section) read(r table.Record, h *handle) {
	h.flags = r.Flags()
	if h.flags&recent == 0 {
		r.SetFlags(h.flags | recent)
	}
	if h.flags&deleted != 0 {
		return
	}
	deadline, contents := r.Contents()
	switch h.LoadDeadline(deadline); {
	case h.flags&typed == 0:
		h.SetBytes(contents)
	case isObject(contents):
		o := sec.object(contents)
		h.Set(kindIn(contents), o.value)
		h.inObject, h.history = true, o.history
	default:
		_ = h.Unpack(types.Of(kindIn(contents)), contents[1:]) // This process packed it.
	}
}

func describeRecord(r table.Record) (kind value.Kind, deadline int64, short int) {
	deadline, contents := r.Contents()
	switch flags := r.Flags(); {
	case flags&deleted != 0:
		return value.None, deadline, NotShort
	case flags&typed != 0:
		return kindIn(contents), deadline, NotShort
	}
	return value.String, deadline, len(contents)
}

// write stores a handle's state in its record r, or a new one if r is nil, and adds
// flags. It works in buffer. It returns by how many bytes that changes what the next
// checkpoint must save.
func (sec *section) write(h *handle, r table.Record, add table.Flags, buffer *[]byte) (unsavedBytes int) {
	var before table.Flags
	if r != nil {
		before = r.Flags()
		if before&typed != 0 {
			held := sec.removeObject(r)
			if _, old := r.Contents(); before&add&unsaved != 0 {
				unsavedBytes -= held + len(old)
			}
		}
	}
	after, contents := before&unsaved|add, (*buffer)[:0]
	if short, ok := h.Short(); ok {
		contents = short.AppendRange(contents, 0, short.Len())
	} else if !h.Exists() {
		after |= deleted
	} else if packed, ok := h.Value().Pack(append(contents, byte(h.Kind())), piece.InMemory); ok {
		after, contents, *buffer = after|typed, packed, packed
	} else {
		o := newObject(h.Release(), h.history)
		unsavedBytes += o.held
		after, contents = after|typed, binary.LittleEndian.AppendUint32(append(contents, byte(h.Kind())|inObject), sec.addObject(o))
	}
	if r == nil || !r.Update(h.Deadline(), contents) {
		r = sec.records.Put(h.hash, h.Name(), h.Deadline(), contents)
	}
	r.SetFlags(after)

	if after != before { // even adding 0 would take the cache line from other cores
		sec.unsaved += one(after&unsaved != 0) - one(before&unsaved != 0)
		sec.tombstones += one(after&deleted != 0) - one(before&deleted != 0)
	}
	sec.deadlines.note(h.Deadline())
	if before&add&unsaved == 0 {
		unsavedBytes += recordOverhead + len(h.Name()) + len(contents)
	} else if after&typed != 0 {
		unsavedBytes += len(contents)
	}
	return unsavedBytes
}

// markSaved ends a checkpoint: what it saved may now leave memory.
func (sec *section) markSaved() {
	if !sec.captured.any {
		return
	}
	sec.captured, sec.order = capture{}, scanOrder{checkpoints: sec.order.checkpoints + 1}
	for r := range sec.records.All() {
		if flags := r.Flags(); flags&saving != 0 {
			r.SetFlags(flags &^ saving)
			sec.unsaved -= one(flags&unsaved == saving)
		}
	}
	if sec.tombstones > sec.records.Len()/4 {
		sec.drop(func(r table.Record) bool { return r.Flags()&deleted != 0 })
	}
}

// evict drops the saved records that were not read since the last eviction,
// and returns how many keys that leaves on disk alone.
func (sec *section) evict() (cold int) {
	if sec.records.Len() == sec.unsaved {
		return 0
	}
	return sec.drop(func(r table.Record) bool {
		flags := r.Flags()
		r.SetFlags(flags &^ recent)
		return flags&recent == 0 || flags&deleted != 0
	})
}

// drop removes the saved records that unwanted picks, and counts the live keys among them.
func (sec *section) drop(unwanted func(table.Record) bool) (live int) {
	var objects []object
	sec.records.Retain(func(r table.Record) bool {
		flags := r.Flags()
		keep := flags&unsaved != 0 || !unwanted(r)
		if contents := objectIn(r); contents != nil {
			if o := *sec.object(contents); keep {
				binary.LittleEndian.PutUint32(contents[1:], uint32(len(objects)))
				objects = append(objects, o)
			} else {
				sec.objectBytes -= o.held
			}
		}
		if !keep {
			sec.tombstones -= one(flags&deleted != 0)
			live += one(flags&deleted == 0)
		}
		return keep
	})
	sec.objects, sec.vacant = objects, nil
	return live
}

const (
	// recordOverhead is about what a record takes beyond its key and value.
	recordOverhead = 20
	// objectOverhead is about what an object takes beyond what it says it holds.
	objectOverhead = 96
)

// object is a value that is too large to lie in its record.
type object struct {
	value   piece.Value
	history *history // or nil
	held    int
}

func newObject(v piece.Value, h *history) object {
	return object{v, h, objectOverhead + v.Held() + h.size()}
}

// objectIn returns a record's value if that refers to an object, or else nil.
func objectIn(r table.Record) []byte {
	if r.Flags()&typed == 0 {
		return nil
	}
	if _, contents := r.Contents(); isObject(contents) {
		return contents
	}
	return nil
}

// object returns the object to which a record's value refers.
func (sec *section) object(contents []byte) *object {
	return &sec.objects[binary.LittleEndian.Uint32(contents[1:])]
}

func (sec *section) addObject(o object) (index uint32) {
	sec.objectBytes += o.held
	if n := len(sec.vacant); n > 0 {
		index, sec.vacant = sec.vacant[n-1], sec.vacant[:n-1]
		sec.objects[index] = o
		return index
	}
	sec.objects = append(sec.objects, o)
	return uint32(len(sec.objects) - 1)
}

// removeObject forgets a record's object, if it has one, and returns the bytes that it held.
func (sec *section) removeObject(r table.Record) (held int) {
	contents := objectIn(r)
	if contents == nil {
		return 0
	}
	o := sec.object(contents)
	held, *o = o.held, object{}
	sec.objectBytes -= held
	sec.vacant = append(sec.vacant, binary.LittleEndian.Uint32(contents[1:]))
	return held
}

// report brings the store's count of bytes up to date.
func (sec *section) report(m *memory) {
	size := sec.records.Size() + sec.objectBytes
	if sec.retired {
		size = 0
	}
	if size != sec.reported {
		m.keys.Add(int64(size - sec.reported))
		sec.reported = size
	}
}

func (sec *section) retire(m *memory) {
	sec.retired = true
	sec.report(m)
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
