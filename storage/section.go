package storage

import (
	"encoding/binary"

	"github.com/bitroll/bitroll/storage/internal/table"
)

// The flags of a record in memory.
const (
	// A changed record carries the flag of its epoch. At most two epochs are
	// unsaved at a time, so their parity tells them apart.
	changedEven table.Flags = 1 << iota
	changedOdd
	saving   // captured by the running checkpoint
	recent   // read since the last eviction
	deleted  // a tombstone, which hides the key on disk
	indirect // the value is an index into section.objects

	unsaved = changedEven | changedOdd | saving
)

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
	deadline, value := r.Contents()
	if h.flags&indirect != 0 {
		h.setObject(sec.object(value).value)
	} else {
		h.setBytes(value)
	}
	h.deadline = deadline
}

func (sec *section) describe(r table.Record) (kind Kind, deadline int64, short int) {
	deadline, value := r.Contents()
	switch flags := r.Flags(); {
	case flags&deleted != 0:
		return KindNone, deadline, NotShort
	case flags&indirect != 0:
		return kindOf(sec.object(value).value), deadline, NotShort
	}
	return KindString, deadline, len(value)
}

// write stores a handle's state in its record r, or a new one if r is nil, and
// adds flags. It returns by how many bytes that changes what the next
// checkpoint must save.
func (sec *section) write(h *handle, r table.Record, add table.Flags) (unsavedBytes int) {
	var before table.Flags
	if r != nil {
		if before = r.Flags(); before&indirect != 0 {
			if held := sec.removeObject(r); before&add&unsaved != 0 {
				unsavedBytes -= held
			}
		}
	}
	after := before&unsaved | add
	var value []byte
	var index [4]byte
	if short, ok := h.short(); ok {
		value = short
	} else if h.kind == KindNone {
		after |= deleted
	} else {
		after |= indirect
		o := newObject(h.release())
		unsavedBytes += o.held
		value = binary.LittleEndian.AppendUint32(index[:0], sec.addObject(o))
	}
	if r == nil || !r.Update(h.deadline, value) {
		r = sec.records.Put(h.hash, h.key, h.deadline, value)
	}
	r.SetFlags(after)

	if after != before { // even adding 0 would take the cache line from other cores
		sec.unsaved += one(after&unsaved != 0) - one(before&unsaved != 0)
		sec.tombstones += one(after&deleted != 0) - one(before&deleted != 0)
	}
	sec.deadlines.note(h.deadline)
	if before&add&unsaved == 0 {
		unsavedBytes += recordOverhead + len(h.key) + len(value)
	}
	return unsavedBytes
}

// settle ends a checkpoint: what it saved may now leave memory.
func (sec *section) settle() {
	if !sec.captured.any {
		return
	}
	sec.captured, sec.order = capture{}, scanOrder{settled: sec.order.settled + 1}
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
		if flags&indirect != 0 {
			_, index := r.Contents()
			if o := *sec.object(index); keep {
				binary.LittleEndian.PutUint32(index, uint32(len(objects)))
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
