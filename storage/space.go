package storage

import (
	"fmt"
	"sync/atomic"

	"github.com/bitroll/bitroll/storage/internal/disk"
)

// space is one database between two flushes.
type space struct {
	id     disk.SpaceID
	source *pieceSource
	born   uint64 // the epoch of the flush that made it
	// previous is the space that a running checkpoint of an earlier epoch saves
	// in this one's place.
	previous atomic.Pointer[space]
	used     atomic.Bool          // it has a section
	sections [shardCount]*section // each guarded by its shard; nil until needed

	// cold counts the keys that are on disk and have no record in memory. While
	// it is zero, a new key costs no lookup on disk.
	cold     atomic.Int64
	_        [56]byte // Cold is read far more often than the counts change.
	keys     atomic.Int64
	expiring atomic.Int64
}

func (s *Store) newSpace(epoch uint64) *space {
	return s.spaceNamed(disk.SpaceID(s.lastSpace.Add(1)), epoch)
}

func (s *Store) spaceNamed(id disk.SpaceID, born uint64) *space {
	return &space{id: id, source: &pieceSource{&s.cache, id}, born: born}
}

// section returns the space's part of a shard, whose mutex is held.
func (sp *space) section(shard int) *section {
	if sp.sections[shard] == nil {
		sp.sections[shard] = new(section)
		sp.used.Store(true)
	}
	return sp.sections[shard]
}

// spaceAt returns a database's space as of the end of an epoch.
func (s *Store) spaceAt(db int, epoch uint64) *space {
	sp := s.spaces[db].Load()
	if sp.born > epoch {
		return sp.previous.Load()
	}
	return sp
}

// replaceSpace completes a flush. The caller has claimed the whole database.
func (s *Store) replaceSpace(db int, fresh *space) {
	old := s.spaces[db].Load()
	s.checkpoints.cut.Lock()
	if s.checkpoints.cutting {
		fresh.previous.Store(s.spaceAt(db, fresh.born-1))
	}
	s.spaces[db].Store(fresh)
	s.checkpoints.cut.Unlock()
	s.eachSection(old, func(sec *section) { sec.retire(&s.memory) })
}

// eachSection visits the sections that a space has, each under its shard's mutex.
func (s *Store) eachSection(sp *space, visit func(*section)) {
	if !sp.used.Load() {
		return
	}
	for i := range s.shards {
		s.shards[i].mu.Lock()
		if sec := sp.sections[i]; sec != nil {
			visit(sec)
		}
		s.shards[i].mu.Unlock()
	}
}

// loadSpaces takes on the databases that the file has.
func (s *Store) loadSpaces() error {
	spaces, err := s.readSpaces(s.disk)
	if err != nil {
		return err
	}
	s.lastSpace.Store(uint64(s.disk.State().LastSpace))
	s.imports.Store(uint32(s.disk.State().Import))
	for db, sp := range spaces {
		if sp == nil {
			sp = s.newSpace(0)
		}
		s.spaces[db].Store(sp)
	}
	return nil
}

// readSpaces returns the space of each database in a file, or nil for an empty one.
func (s *Store) readSpaces(file *disk.DB) ([]*space, error) {
	spaces := make([]*space, len(s.spaces))
	for _, saved := range file.State().Spaces {
		counts, err := file.Counts(saved.ID)
		if err != nil {
			return nil, err
		}
		if counts.Keys == 0 {
			continue
		}
		if err := s.checkDatabases(saved.Database + 1); err != nil {
			return nil, err
		}
		sp := s.spaceNamed(saved.ID, 0)
		sp.keys.Store(counts.Keys)
		sp.cold.Store(counts.Keys)
		sp.expiring.Store(counts.Expiring)
		for shard, deadline := range saved.Deadlines {
			sp.section(shard).deadlines.earliest = deadline
		}
		spaces[saved.Database] = sp
	}
	return spaces, nil
}

func (s *Store) checkDatabases(needed int) error {
	if needed > len(s.spaces) {
		return fmt.Errorf("%w: the folder has data in database %d; start with at least %d databases", ErrFewDatabases, needed-1, needed)
	}
	return nil
}
