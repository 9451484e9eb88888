package storage

import (
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/disk"
)

type checkpointKind bool

const (
	routineCheckpoint checkpointKind = false
	lastCheckpoint    checkpointKind = true // of a run: afterwards the journal is not needed
)

// Checkpoint moves all changes made so far into the database file.
func (s *Store) Checkpoint() error { return s.checkpoint(routineCheckpoint) }

// StartCheckpoint has a checkpoint run soon, in the background.
func (s *Store) StartCheckpoint() { s.checkpoints.request() }

func (s *Store) checkpoint(kind checkpointKind) error {
	s.checkpoints.running.Lock()
	defer s.checkpoints.running.Unlock()
	if err := s.Err(); err != nil {
		return err
	}
	started := time.Now()
	reached, _ := s.checkpoints.latest()
	reached.at, reached.changes = s.opts.Now(), s.tally().changes
	if kind == routineCheckpoint && s.journal != nil && s.journal.End() == reached.position && s.memory.unsavedBytes() == 0 {
		s.checkpoints.end(reached)
		return nil
	}
	c := checkpoint{Store: s, state: s.disk.State(), pieces: map[piece.Piece]piece.Ref{}}
	c.state.Journaled = kind == routineCheckpoint
	s.opts.Log.Debug("checkpoint started")
	if err := c.save(reached); err != nil {
		return s.fail(err)
	}
	s.opts.Log.Debug("checkpoint finished", "took", time.Since(started))
	return nil
}

// checkpoint saves one epoch.
type checkpoint struct {
	*Store
	state  disk.State
	ended  uint64
	stage  *disk.Stage
	pieces map[piece.Piece]piece.Ref // staged; they learn their IDs once those can be read
}

func (c *checkpoint) save(reached milestone) (err error) {
	defer piece.Recover(&err) // A spilled piece may be unreadable.
	if err := c.endEpoch(); err != nil {
		return err
	}
	c.stage, c.state.Spaces = c.disk.NewStage(c.ended), nil
	spaces := make([]*space, len(c.spaces))
	flushed := map[disk.SpaceID]bool{}
	for _, before := range c.disk.State().Spaces {
		flushed[before.ID] = true
	}
	for db := range spaces {
		spaces[db] = c.spaceAt(db, c.ended)
		delete(flushed, spaces[db].id)
		if err := c.stageSpace(db, spaces[db]); err != nil {
			return err
		}
	}
	if err := c.publish(); err != nil {
		return err
	}
	if c.stage.Damage != nil {
		c.noteDamage(c.stage.Damage, nil)
	}
	released, err := c.disk.Merge()
	if err != nil {
		return err
	}
	c.cache.forget(released, flushed)
	if reached.count++; c.writesJournal() {
		reached.position = c.state.Mark.Position
	}
	return c.release(spaces, reached)
}

// endEpoch starts the next epoch and waits for the writers of this one. All
// records of the next epoch lie after the mark; so may a few of this one.
func (c *checkpoint) endEpoch() (err error) {
	if c.writesJournal() {
		if c.state.Mark, err = c.journal.Rotate(); err != nil {
			return err
		}
	}
	c.checkpoints.begin()
	c.checkpoints.resetTriggers() // A request from now on may be for a write of the next epoch.
	c.ended = c.epoch.Add(1) - 1
	for i := range c.shards {
		c.shards[i].awaitWriters()
	}
	covered := Coverage{Through: c.recovered}
	if c.journal != nil {
		covered = c.journal.Coverage(c.ended)
	}
	c.state.Holds, c.state.Import = c.state.Holds.With(covered), byte(c.ImportState())
	return nil
}

// writesJournal reports whether records are appended beside the checkpoint. None are
// during recovery, whose checkpoints keep the old journal's mark.
func (c *checkpoint) writesJournal() bool { return c.state.Journaled && c.journal != nil }

func (c *checkpoint) stageSpace(db int, sp *space) error {
	saved := disk.Space{ID: sp.id, Database: db}
	for shard := 0; shard < shardCount && sp.used.Load(); shard++ {
		captured, deadline := c.captureSection(sp, shard, c.ended)
		if deadline != 0 {
			saved.Deadlines = append(saved.Deadlines, make([]int64, shard-len(saved.Deadlines))...)
			saved.Deadlines = append(saved.Deadlines, deadline)
		}
		for _, f := range captured.frozen {
			ids, err := c.stagePieces(f.pieces, sp.source)
			if err != nil {
				return err
			}
			f.record.Pieces = piece.NewList(ids)
			captured.records.Add(&f.record)
		}
		if err := c.stage.AddBatch(sp.id, &captured.records); err != nil {
			return err
		}
	}
	c.state.Spaces = append(c.state.Spaces, saved)
	return nil
}

// stagePieces returns the IDs of pieces, and stages those that have none yet.
func (c *checkpoint) stagePieces(pieces []piece.Piece, source piece.Source) (ids []piece.ID, err error) {
	for _, p := range pieces {
		id := p.ID()
		if id == 0 {
			id = c.pieces[p].ID
		}
		if id == 0 {
			children, err := c.stagePieces(p.Children(), source)
			if err != nil {
				return nil, err
			}
			if id, err = c.stage.AddPiece(p, children); err != nil {
				return nil, err
			}
			c.pieces[p] = piece.Ref{Source: source, ID: id}
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (c *checkpoint) publish() error {
	// The deadlines may already reflect deletions of the next epoch.
	if c.writesJournal() {
		if err := c.journal.Sync(c.journal.End()); err != nil {
			return err
		}
	}
	// A transaction that failed halfway may have left a captured value half changed.
	if err := c.Err(); err != nil {
		return err
	}
	c.state.LastSpace = disk.SpaceID(c.lastSpace.Load())
	return c.stage.Publish(c.state)
}

// release lets what was saved leave memory.
func (c *checkpoint) release(spaces []*space, reached milestone) error {
	for _, sp := range spaces {
		c.eachSection(sp, func(sec *section) {
			sec.markSaved()
			sec.report(&c.memory)
		})
	}
	c.memory.saving.Store(0)
	for p, at := range c.pieces {
		p.Saved(at)
	}
	c.memory.unsaved[c.ended&1].Store(0)
	c.checkpoints.end(reached)
	for db := range c.spaces {
		c.spaces[db].Load().previous.Store(nil)
	}
	return c.spills[c.ended&1].remove()
}
