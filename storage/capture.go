package storage

import (
	"bytes"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/table"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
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
	buffer  []byte // for one record's value
}

// frozen is a large value's record, which still lacks the IDs of its pieces.
type frozen struct {
	record disk.Record
	pieces []piece.Piece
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
	var contents []byte
	switch record.Deadline, contents = r.Contents(); {
	case flags&deleted != 0:
	case flags&typed == 0:
		types.SaveShort(&record, contents)
	case !isObject(contents):
		types.SavePacked(&record, kindIn(contents), contents[1:], &sec.captured.buffer)
	default:
		o := sec.object(contents)
		o.history = nil
		packed, ok := o.value.Pack(nil, piece.OnDisk)
		if !ok {
			s.freezeObject(sec, o, kindIn(contents), disk.Record{Hash: record.Hash, Key: bytes.Clone(r.Key()), Deadline: record.Deadline})
			return
		}
		types.SavePacked(&record, kindIn(contents), packed, &sec.captured.buffer)
	}
	sec.captured.records.Add(&record)
}

func (s *Store) freezeObject(sec *section, o *object, kind value.Kind, record disk.Record) {
	pieces := types.SaveManifest(&record, kind, o.value)
	sec.captured.frozen = append(sec.captured.frozen, frozen{record, pieces})
	// The changed pieces are now the checkpoint's, and will be the cache's.
	handed := o.held - newObject(o.value, nil).held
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
	if r := sec.records.Get(h.hash, h.Name()); r != nil {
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
