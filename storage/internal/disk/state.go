package disk

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

// State is what the database knows about itself and its journal.
type State struct {
	Database uint64 // a random identity, which the journal repeats
	Seed     uint64 // of the hash that orders keys
	Run      uint64 // counts the journals that were started
	// Journaled reports that Run's journal, from Mark on, may hold later changes.
	Journaled bool
	Mark      journal.Mark
	Epoch     uint64 // of the last published checkpoint
	LastSpace SpaceID
	Spaces    []Space
	// Holds is the records whose effects the file has.
	Holds journal.Coverage
	// Import is how far the last import has come, in the store's own numbers.
	Import byte
	// Format1 is set while Run's journal is one that format 1 wrote, with the low
	// byte of the Epoch that it left.
	Format1 struct {
		Journal bool
		Epoch   byte
	}

	nextPiece uint64 // a serial number
}

// SpaceID names one database between two flushes.
type SpaceID uint64

// Space is a space in use. Any other is garbage.
type Space struct {
	ID       SpaceID
	Database int
	// Deadlines has, for equal ranges of hashes, a time before which no key in
	// the range expires, or zero if none will.
	Deadlines []int64
}

// Identity returns what the journal's files must carry.
func (s State) Identity() journal.Identity {
	return journal.Identity{Database: s.Database, Run: s.Run}
}

func (s State) uses(id SpaceID) bool {
	return slices.ContainsFunc(s.Spaces, func(space Space) bool { return space.ID == id })
}

// State returns the current state. Only the writing goroutine may call it.
func (db *DB) State() State { return db.state }

// SetState stores a changed copy of [DB.State], which gives an older file the
// present [Format]. It commits twice, because bbolt
// silently falls back to the commit before when a meta page is damaged.
func (db *DB) SetState(state State) error {
	for range 2 {
		err := db.update(func(w *writer) error {
			if err := w.meta.Put(formatKey, []byte(strconv.Itoa(Format))); err != nil {
				return err
			}
			return w.put(w.meta, stateKey, state.encode(newValue(0)))
		})
		if err != nil {
			return err
		}
	}
	db.state = state
	return nil
}

// checkFormat comes before anything that another format may do otherwise.
func (db *DB) checkFormat() (err error) {
	defer db.guard(&err, trapFaults())
	return db.bolt.View(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if meta == nil {
			return flaw("it does not say that it is Bitroll's")
		}
		switch format, err := strconv.Atoi(string(meta.Get(formatKey))); {
		case err != nil || format < 1:
			return flaw("its format is unreadable")
		case format > Format:
			return fmt.Errorf("%s: %w (%d, not %d); use the Bitroll version that wrote it, or a later one", db.path, ErrFormat, format, Format)
		}
		return nil
	})
}

// checkBookkeeping verifies the buckets in which a damaged key would look like
// no key: a database without counts is an empty one.
func checkBookkeeping(tx *bolt.Tx) error {
	for _, name := range bucketNames {
		if tx.Bucket(name) == nil {
			return flaw(fmt.Sprintf("the bucket %s is missing", name))
		}
		if !holdsData(name) && !bytes.Equal(name, metaBucket) {
			if err := eachValue(tx, name, func(_, _ []byte) error { return nil }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (db *DB) loadState() error {
	if err := db.checkFormat(); err != nil {
		return err
	}
	return db.view(func(r *reader) error {
		meta := r.tx.Bucket(metaBucket)
		if err := checkBookkeeping(r.tx); err != nil {
			return err
		}
		body, err := unseal(stateKey, meta.Get(stateKey))
		if err != nil {
			return err
		}
		return db.state.decode(body)
	})
}

func (s State) encode(dst []byte) []byte {
	dst = wire.AppendBool(dst, s.Journaled)
	dst = wire.AppendNumbers(dst, s.Database, s.Seed, s.Run, uint64(s.Mark.File), uint64(s.Mark.Position),
		s.Epoch, uint64(s.LastSpace), s.nextPiece, uint64(len(s.Spaces)))
	for _, space := range s.Spaces {
		dst = wire.AppendNumbers(dst, uint64(space.ID), uint64(space.Database), uint64(len(space.Deadlines)))
		for _, deadline := range space.Deadlines {
			dst = binary.AppendVarint(dst, deadline)
		}
	}
	dst = append(wire.AppendBool(dst, s.Format1.Journal), s.Format1.Epoch, s.Import)
	dst = wire.AppendNumbers(dst, uint64(s.Mark.Index), uint64(s.Holds.Through), uint64(len(s.Holds.Also)))
	for _, index := range s.Holds.Also {
		dst = wire.AppendNumbers(dst, uint64(index))
	}
	return dst
}

func (s *State) decode(data []byte) error {
	r := wire.NewReader(data)
	s.Journaled = r.Bool()
	s.Database, s.Seed, s.Run = r.Uvarint(), r.Uvarint(), r.Uvarint()
	s.Mark = journal.Mark{File: int(r.Uvarint()), Position: journal.Position(r.Uvarint())}
	s.Epoch, s.LastSpace, s.nextPiece = r.Uvarint(), SpaceID(r.Uvarint()), r.Uvarint()
	s.Spaces = make([]Space, r.Count())
	for i := range s.Spaces {
		space := Space{ID: SpaceID(r.Uvarint()), Database: int(r.Uvarint())}
		space.Deadlines = make([]int64, r.Count())
		for j := range space.Deadlines {
			space.Deadlines[j] = r.Varint()
		}
		s.Spaces[i] = space
	}
	if !r.More() { // Format 1 ends here.
		s.Format1.Journal, s.Format1.Epoch = true, byte(s.Epoch)
		return r.Err()
	}
	s.Format1.Journal, s.Format1.Epoch, s.Import = r.Bool(), r.Byte(), r.Byte()
	s.Mark.Index, s.Holds.Through = journal.Index(r.Uvarint()), journal.Index(r.Uvarint())
	for range r.Count() {
		s.Holds.Also = append(s.Holds.Also, journal.Index(r.Uvarint()))
	}
	return r.Err()
}
