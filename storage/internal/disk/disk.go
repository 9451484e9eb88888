// Package disk is the database file: what the last checkpoint saved, in bbolt.
//
//	bucket    key                      value
//	meta      "format"                 the format version
//	meta      "state"                  a State
//	blocks    space, highest hash      lowest hash, then the records in that range
//	counts    space                    keys, keys with a deadline
//	pieces    piece id                 one piece of a large value, or a page of its tree
//	refs      piece id                 how often records refer to it, through pages or directly
//	stage     checkpoint, sequence     space, then changed records in hash order
//	released  sequence                 pieces that have lost one reference each
//
// Numbers in keys take 8 bytes, big-endian. Every value but the format starts
// with a CRC-32C of its key and the rest, as bbolt has no checksums of its own.
//
// A space is one database between two flushes. Its records are packed into
// blocks of about 1 KB, whose hash ranges leave no gaps: bbolt then handles a
// thirtieth of the keys, and a lookup that damage has misrouted is noticed.
//
// One bbolt transaction cannot hold a checkpoint, so it takes three steps, each
// in transactions of bounded size. A [Stage] stores new pieces and changed
// records where no lookup sees them, and first sweeps away as much garbage as it
// needs room. [Stage.Publish] makes them count, together with the journal
// position. [DB.Merge] merges the records into their blocks. [Open] drops a stage
// that was not published and merges one that was.
package disk

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Format is the version of the database file and of its journal's records.
const Format = 2

// Reasons why a database file cannot be used. Errors wrap them with its name.
var (
	ErrDamaged = errors.New("the database file is damaged")
	ErrFormat  = errors.New("the database file has a format that this version cannot read")
)

// DB is an open database file. Any number of goroutines may read it while one
// writes.
type DB struct {
	dir     folder.Folder
	path    string
	bolt    *bolt.DB
	state   State
	readers readerPool
	frozen  *Frozen // the latest, or nil

	reserve     int64 // the bytes that a sweep leaves free
	sizeAtSweep int64

	file       *os.File // for reading pages without bbolt
	unread     pageSet  // the leaves that nothing has verified yet
	oneMeta    bool
	freeAtOpen int64 // bytes
}

// Create makes an empty database file. It appears whole or not at all, so an
// empty file is always a damaged one.
func Create(dir folder.Folder, name string, seed uint64) error {
	draftName := name + ".new"
	empty, err := dir.Create(draftName)
	if err != nil {
		return err
	}
	if err := empty.Close(); err != nil {
		return err
	}
	draft := &DB{dir: dir, path: dir.Path(draftName)}
	if err := draft.openBolt(0); err != nil {
		return err
	}
	err = draft.update(func(*writer) error { return nil }, bucketNames...)
	if err == nil {
		err = draft.SetState(State{Database: rand.Uint64(), Seed: seed, nextPiece: 1})
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return dir.Rename(draftName, name) // Open syncs the name.
}

// Open opens a database file and completes the checkpoint that a crash interrupted.
func Open(dir folder.Folder, name string) (*DB, error) {
	path := dir.Path(name)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db := &DB{dir: dir, path: path, reserve: standardReserve, sizeAtSweep: info.Size()}
	if err := db.verifyPages(nil); err != nil {
		return nil, err
	}
	if err := db.openBolt(info.Size()); err != nil {
		return nil, err
	}
	merge := func() error { _, err := db.Merge(); return err }
	for _, step := range []func() error{db.loadState, db.sync, db.dropUnpublished, merge} {
		if err := step(); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return db, nil
}

// LostMetaPage reports that one of bbolt's two meta pages was damaged when the
// file was opened. The other one does as well (see [DB.SetState]), and the next
// commit replaces the bad one.
func (db *DB) LostMetaPage() bool { return db.oneMeta }

func (db *DB) openBolt(fileSize int64) error {
	options := &bolt.Options{Timeout: time.Second, FreelistType: freeListType(db.freeAtOpen), NoStatistics: true}
	if runtime.GOOS != "windows" && strconv.IntSize == 64 {
		// Growing the mapping holds up commits for as long as a Frozen is open.
		// It costs only addresses, but Windows would allocate all of it.
		options.InitialMmapSize = int(2*fileSize + 64<<30)
	}
	err := db.openBoltWith(options)
	if errors.Is(err, syscall.ENOMEM) { // Addresses are limited, as by ulimit -v.
		options.InitialMmapSize = 0
		err = db.openBoltWith(options)
	}
	if err != nil {
		return err
	}
	db.bolt.AllocSize = int(min(max(fileSize/8, 256<<10), 16<<20))
	return nil
}

// freeListType prefers the array. The map breaks up long stretches at random, and
// under churn the file then grows without end. But the array moves all its entries
// for an allocation, which is too slow for a file that has gigabytes free.
func freeListType(freeBytes int64) bolt.FreelistType {
	if freeBytes > 1<<30 {
		return bolt.FreelistMapType
	}
	return bolt.FreelistArrayType
}

// sync finishes what a killed or failed process wrote but did not sync. The next
// commit overwrites pages that the commit before still needs, and a journal must
// not outlast the name of its database.
func (db *DB) sync() error {
	if err := db.bolt.Sync(); err != nil {
		return fmt.Errorf("syncing %s: %w", db.path, err)
	}
	return db.dir.Sync()
}

func (db *DB) openBoltWith(options *bolt.Options) (err error) {
	defer db.guard(&err, trapFaults())
	db.readers.changed.L = &db.readers.mu
	if db.bolt, err = bolt.Open(db.path, 0o600, options); errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%s: %w", filepath.Dir(db.path), folder.ErrInUse)
	} else if err != nil {
		return fmt.Errorf("%s: %w", db.path, err)
	}
	if db.file, err = os.Open(db.path); err != nil {
		return errors.Join(err, db.bolt.Close())
	}
	return nil
}

// Size returns the bytes of the file that are in use or free for reuse.
func (db *DB) Size() (size int64) {
	_ = db.view(func(r *reader) error { size = r.tx.Size(); return nil }) // A damaged file has no size worth telling.
	return size
}

// Close closes the file. No read or write may be under way.
func (db *DB) Close() error {
	db.readers.retire()
	return errors.Join(db.file.Close(), db.bolt.Close())
}
