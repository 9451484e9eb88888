package storage

import (
	"bytes"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/table"
)

// capture is a section's changed keys as they were at the end of an epoch.
//
// A checkpoint stops nobody to take its cut. It starts a new epoch, waits for
// the writers of the old one, and captures their changes section by section. A
// writer of the new epoch that reaches such a key first captures it itself.
type capture struct {
	any     bool
	records disk.Batch
	frozen  []frozen
}

// captureRecord moves a record from changed in epoch to saving.
func (s *Store) captureRecord(sec *section, r table.Record, epoch uint64) {
	flags := r.Flags()
	if flags&changedIn(epoch) == 0 {
		return
	}
	r.SetFlags(flags&^changedIn(epoch) | saving)
	sec.captured.any = true
	record := disk.Record{Hash: s.hash(r.Key()), Key: r.Key()}
	record.Deadline, record.Value = r.Contents()
	if flags&indirect == 0 {
		if flags&deleted == 0 {
			record.Type = byte(KindString)
		}
		sec.captured.records.Add(&record)
		return
	}
	o := sec.object(record.Value)
	f := frozen{record: disk.Record{Hash: record.Hash, Key: bytes.Clone(record.Key), Type: byte(kindOf(o.value)), Deadline: record.Deadline}}
	f.record.Value, f.pieces = o.value.Freeze()
	sec.captured.frozen = append(sec.captured.frozen, f)
	// The changed pieces are now the checkpoint's, and will be the cache's.
	handed := o.held - newObject(o.value).held
	o.held -= handed
	sec.objectBytes -= handed
	s.memory.saving.Add(int64(handed))
	sec.report(&s.memory)
}

// captureEarly preserves a key for the running checkpoint, before a writer of
// the next epoch changes it.
func (s *Store) captureEarly(h *handle, epoch uint64) {
	shard := shardOf(h.hash)
	s.shards[shard].mu.Lock()
	defer s.shards[shard].mu.Unlock()
	sec := h.space.sections[shard]
	if r := sec.records.Get(h.hash, h.key); r != nil {
		s.captureRecord(sec, r, epoch)
	}
}

// captureSection takes all of a section's changes in epoch, and a time before
// which none of its keys expires.
func (s *Store) captureSection(sp *space, shard int, epoch uint64) (c capture, deadline int64) {
	s.shards[shard].mu.Lock()
	defer s.shards[shard].mu.Unlock()
	sec := sp.sections[shard]
	if sec == nil {
		return c, 0
	}
	if sec.unsaved > 0 {
		for r := range sec.records.All() {
			s.captureRecord(sec, r, epoch)
		}
	}
	c, sec.captured = sec.captured, capture{any: sec.captured.any}
	return c, sec.deadlines.earliest
}
