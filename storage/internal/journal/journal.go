package journal

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Journal is a journal open for writing. It is safe for concurrent use.
//
// Append only fills a buffer. The first caller who needs its record on disk
// becomes the leader and writes everybody's; the others wait for it, or for the
// leader after it. After one failed write or sync, all later ones fail too: the
// kernel may have dropped the data, and would report a second sync as good.
type Journal struct {
	written atomic.Uint64
	synced  atomic.Uint64
	header  fileHeader
	files   [2]*file
	current atomic.Int32

	mu      sync.Mutex
	pending frame
	end     Position
	last    Index
	// older and newer are where the two files start. Restart counts in restarts.
	older, newer Mark
	restarts     int
	// epoch is the latest that any record has, and earlier covers those before it.
	epoch   uint64
	earlier Coverage

	turn    sync.Mutex
	done    sync.Cond // a leader has finished
	leading bool
	shared  atomic.Bool // somebody has waited for a leader
	writing frame       // the leader's
	wrote   Index       // the leader's: the last record that was written
	claimed Position    // the leader's: what a file header says is synced

	syncing sync.Mutex // of two syncs at once, only one would see a failure
	failure atomic.Pointer[error]
}

// Create starts an empty journal in dir, replacing any that is there. Its first
// record will follow the one with index last.
func Create(dir folder.Folder, id Identity, last Index) (*Journal, error) {
	j := &Journal{header: fileHeader{Identity: id, salt: rand.Uint64()}, last: last, wrote: last}
	j.older, j.newer = Mark{Index: last}, Mark{Index: last}
	j.done.L = &j.turn
	var err error
	for i, name := range fileNames {
		if j.files[i], err = createFile(dir, name, j.header); err != nil {
			return nil, errors.Join(err, j.Close())
		}
	}
	if err := dir.Sync(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// Append adds a record of an epoch, and returns the position after it. The caller must not
// reuse a record of [LargeRecord] bytes or more.
func (j *Journal) Append(epoch uint64, record []byte) Position {
	j.mu.Lock()
	if epoch > j.epoch {
		j.epoch, j.earlier = epoch, Coverage{Through: j.last}
	}
	if j.last++; epoch < j.epoch {
		j.earlier.Also = append(j.earlier.Also, j.last)
	}
	j.end += Position(j.pending.add(record))
	end := j.end
	j.mu.Unlock()
	return end
}

// End returns the position after the last record.
func (j *Journal) End() Position {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.end
}

// Last returns the index of the last record.
func (j *Journal) Last() Index {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.last
}

// Coverage returns the records of the epochs up to the one that ended last. The
// writers of that one must have finished.
func (j *Journal) Coverage(ended uint64) Coverage {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.epoch <= ended {
		return Coverage{Through: j.last}
	}
	return j.earlier.With(Coverage{})
}

// Progress returns how far records are written, and how far synced.
func (j *Journal) Progress() (written, synced Position) {
	return Position(j.written.Load()), Position(j.synced.Load())
}

// Write returns once everything before p would survive the process. After a
// failure, that is known only of what was synced.
func (j *Journal) Write(p Position) error {
	return j.leadUnless(func() bool {
		return j.written.Load() >= uint64(p) && (j.failure.Load() == nil || j.synced.Load() >= uint64(p))
	}, j.writePending)
}

// Sync returns once everything before p would survive a power cut.
func (j *Journal) Sync(p Position) error {
	return j.leadUnless(func() bool { return j.synced.Load() >= uint64(p) }, j.gatherAndSync)
}

// gatherAndSync first lets other writers add to a small frame, if the last sync
// had company. A sync costs the same for one record as for fifty.
func (j *Journal) gatherAndSync() error {
	const small = 4 << 10
	if j.shared.Swap(false) && uint64(j.End())-j.written.Load() < small {
		runtime.Gosched()
	}
	return j.syncPending()
}

// Confirm syncs all records without holding up callers of Write, and notes that
// in a file header, so that even damage to the last frame is recognised.
func (j *Journal) Confirm() error {
	if err := j.Write(j.End()); err != nil {
		return err
	}
	if err := j.syncWritten(); err != nil {
		return err
	}
	return j.lead(func() error {
		header := j.header
		if header.synced = Position(j.synced.Load()); header.synced == j.claimed {
			return nil
		}
		j.claimed = header.synced
		_, err := j.file().WriteAt(header.encode(), 0)
		return err
	})
}

// Rotate syncs the current file and continues in the other, whose records must
// no longer be needed.
func (j *Journal) Rotate() (Mark, error) {
	var mark Mark
	err := j.lead(func() error {
		if err := j.syncPending(); err != nil {
			return err
		}
		used := j.file().offset
		mark = Mark{File: 1 - int(j.current.Load()), Position: Position(j.written.Load()), Index: j.wrote}
		j.mu.Lock()
		j.older, j.newer = j.newer, mark
		j.mu.Unlock()
		j.current.Store(int32(mark.File))
		return j.file().reuse(2*used + zeroAhead)
	})
	return mark, err
}

// Restart is Rotate for a journal whose next record will follow the one with index
// last, whatever came before. Nobody may append meanwhile.
func (j *Journal) Restart(last Index) (Mark, error) {
	mark, err := j.Rotate()
	if mark.Index = last; err != nil {
		return mark, err
	}
	return mark, j.lead(func() error {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.last, j.wrote, j.older, j.newer, j.restarts = last, last, mark, mark, j.restarts+1
		return nil
	})
}

// Close closes the files. Records that nobody waited for may be lost.
func (j *Journal) Close() error {
	var err error
	for _, f := range j.files {
		if f != nil {
			err = errors.Join(err, f.Close())
		}
	}
	return err
}

func (j *Journal) file() *file { return j.files[j.current.Load()] }

func (j *Journal) lead(work func() error) error {
	return j.leadUnless(func() bool { return false }, work)
}

// leadUnless runs work as the leader, unless other leaders make it needless first.
func (j *Journal) leadUnless(needless func() bool, work func() error) error {
	if needless() {
		return nil
	}
	j.turn.Lock()
	for j.leading && !needless() {
		j.shared.Store(true)
		j.done.Wait()
	}
	if needless() {
		j.turn.Unlock()
		return nil
	}
	j.leading = true
	j.turn.Unlock()

	err := j.attempt(work)

	j.turn.Lock()
	j.leading = false
	j.turn.Unlock()
	j.done.Broadcast()
	return err
}

// attempt runs work unless something has failed before, and remembers its failure.
func (j *Journal) attempt(work func() error) error {
	if failure := j.failure.Load(); failure != nil {
		return *failure
	}
	err := work()
	if err != nil {
		j.failure.CompareAndSwap(nil, new(err))
	}
	return err
}

func (j *Journal) writePending() error {
	j.mu.Lock()
	j.pending, j.writing, j.wrote = j.writing, j.pending, j.last
	j.mu.Unlock()
	size := j.writing.size
	if size == 0 {
		return nil
	}
	defer j.writing.reset()
	parts := j.writing.finish(frameHeader{
		salt:     j.header.salt,
		position: Position(j.written.Load()),
		synced:   Position(j.synced.Load()),
	})
	if err := j.file().writeFrame(parts, size); err != nil {
		return err
	}
	j.written.Add(uint64(size))
	return nil
}

func (j *Journal) syncPending() error {
	if err := j.writePending(); err != nil {
		return err
	}
	return j.syncWritten()
}

func (j *Journal) syncWritten() error {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	// Rotate syncs before it switches, so all unsynced frames are in the current file.
	written := j.written.Load()
	if written == j.synced.Load() {
		return nil
	}
	if err := j.attempt(j.file().Sync); err != nil {
		return err
	}
	j.synced.Store(written)
	return nil
}
