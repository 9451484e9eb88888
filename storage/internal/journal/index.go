package journal

import (
	"errors"
	"io"
	"math"
	"slices"
)

// Index is the number of a record, from 1. It goes on from one journal to the next,
// and is the same in every store that has the record.
type Index uint64

// Coverage says exactly which records a checkpoint or a snapshot holds: all up to
// Through, and a few later ones. Those were under way when its epoch ended, so they
// share no changed key with the records before them that it lacks.
type Coverage struct {
	Through Index
	Also    []Index // ascending
}

// Has reports whether a record is among them.
func (c Coverage) Has(i Index) bool {
	_, found := slices.BinarySearch(c.Also, i)
	return i <= c.Through || found
}

// Last returns the highest index.
func (c Coverage) Last() Index {
	if len(c.Also) > 0 {
		return c.Also[len(c.Also)-1]
	}
	return c.Through
}

// With returns the records that either has.
func (c Coverage) With(other Coverage) Coverage {
	both := Coverage{Through: max(c.Through, other.Through)}
	for _, i := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Also, other.Also)))) {
		if i == both.Through+1 {
			both.Through++
		} else if i > both.Through {
			both.Also = append(both.Also, i)
		}
	}
	return both
}

// ErrGone is returned by a [Tail] whose next record the journal does not have.
var ErrGone = errors.New("the journal does not have the next record; install a snapshot")

// Tail reads the records of an open journal, in order. It never holds up the
// journal, which may overwrite them first. It belongs to one goroutine at a time.
type Tail struct {
	journal  *Journal
	restarts int
	after    Index // the last record that was passed on
	position Position
	before   Index // the last record before position
	payload  []byte
}

// Tail returns a reader of the records after an index.
func (j *Journal) Tail(after Index) (*Tail, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, mark := range []Mark{j.newer, j.older} {
		if mark.Index <= after && after <= j.last {
			return &Tail{journal: j, restarts: j.restarts, after: after, position: mark.Position, before: mark.Index}, nil
		}
	}
	return nil, ErrGone
}

// Read passes on the further records that are synced, so that no crash can take them
// back. visit must not keep them. After its error, the next Read starts with that record.
func (t *Tail) Read(visit func(Index, []byte) error) error {
	for synced := Position(t.journal.synced.Load()); t.position < synced; {
		if err := t.readFrame(); err != nil {
			return err
		}
		index := t.before
		err := eachRecord(t.payload, func(record []byte) (err error) {
			if index++; index > t.after {
				if err = visit(index, record); err == nil {
					t.after = index
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		t.position, t.before = t.position+frameHeaderSize+Position(len(t.payload)), index
	}
	return nil
}

func (t *Tail) readFrame() (err error) {
	j := t.journal
	j.mu.Lock()
	mark, restarts := j.newer, j.restarts
	if t.position < mark.Position {
		mark = j.older
	}
	j.mu.Unlock()
	if t.position < mark.Position || restarts != t.restarts {
		return ErrGone
	}
	r := reader{file: j.files[mark.File], header: j.header, offset: firstFrame + int64(t.position-mark.Position), size: math.MaxInt64}
	var ok bool
	if t.payload, ok, err = r.readFrame(t.position, t.payload); errors.Is(err, io.EOF) || err == nil && !ok {
		return ErrGone // The file was used again meanwhile.
	}
	return err
}
