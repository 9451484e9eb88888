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

func (s *Store) loadSpaces() error {
	state := s.disk.State()
	s.seed = state.Seed
	s.epoch.Store(state.Epoch + 1)
	s.lastSpace.Store(uint64(state.LastSpace))
	s.spaces = make([]atomic.Pointer[space], s.opts.Databases)
	for _, saved := range state.Spaces {
		counts, err := s.disk.Counts(saved.ID)
		if err != nil {
			return err
		}
		if counts.Keys == 0 {
			continue
		}
		if err := s.checkDatabase(saved.Database); err != nil {
			return err
		}
		sp := s.spaceNamed(saved.ID, 0)
		sp.keys.Store(counts.Keys)
		sp.cold.Store(counts.Keys)
		sp.expiring.Store(counts.Expiring)
		for shard, deadline := range saved.Deadlines {
			sp.section(shard).deadlines.earliest = deadline
		}
		s.spaces[saved.Database].Store(sp)
	}
	for db := range s.spaces {
		if s.spaces[db].Load() == nil {
			s.spaces[db].Store(s.newSpace(0))
		}
	}
	return nil
}

func (s *Store) checkDatabase(db int) error {
	if db < 0 || db >= len(s.spaces) {
		return fmt.Errorf("%w: the folder has data in database %d; start with at least %d databases", ErrFewDatabases, db, db+1)
	}
	return nil
}
