// Package disk is the database file: what the last checkpoint saved, in bbolt.
//
//	bucket    key                      value
//	meta      "format"                 the format version
//	meta      "state"                  a State
//	blocks    space, highest hash      lowest hash, then the records in that range
//	counts    space                    keys, keys with a deadline
//	pieces    piece id                 one piece of a large value
//	refs      piece id                 how many records refer to it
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
// One bbolt transaction cannot hold a checkpoint, so it takes four steps, each
// in transactions of bounded size. A [Stage] stores new pieces and changed
// records where no lookup sees them. [Stage.Publish] makes them count, together
// with the journal position. [DB.Fold] merges the records into their blocks.
// [DB.Sweep] deletes what nothing refers to any more. [Open] drops a stage that
// was not published and folds one that was.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Format is the version of the database file and of its journal's records.
const Format = 1

// Reasons why a database file cannot be used. Errors wrap them with its name.
var (
	ErrDamaged = errors.New("the database file is damaged")
	ErrFormat  = errors.New("the database file has a format that this version cannot read")
)

// DB is an open database file. Any number of goroutines may read it while one
// writes.
type DB struct {
	path    string
	bolt    *bolt.DB
	state   State
	readers readerPool
}

// Create makes an empty database file. It appears whole or not at all, so an
// empty file is always a damaged one.
func Create(path string) error {
	draft := &DB{path: path + ".new"}
	if err := os.Remove(draft.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := draft.openBolt(0); err != nil {
		return err
	}
	err := draft.update(func(w *writer) error {
		return w.tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(Format)))
	}, bucketNames...)
	if err == nil {
		err = draft.SetState(State{Database: rand.Uint64(), Seed: rand.Uint64(), nextPiece: 1})
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.path, path); err != nil {
		return err
	}
	return folder.OS(filepath.Dir(path)).Sync()
}

// Open opens a database file and completes the checkpoint that a crash interrupted.
func Open(path string) (*DB, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path}
	if info.Size() == 0 {
		return nil, db.damaged("it is empty")
	}
	if err := db.openBolt(info.Size()); err != nil {
		return nil, err
	}
	for _, step := range []func() error{db.loadState, db.dropUnpublished, db.Fold} {
		if err := step(); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return db, nil
}

func (db *DB) openBolt(fileSize int64) (err error) {
	defer db.guard(&err, trapFaults())
	options := &bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType, NoStatistics: true}
	if runtime.GOOS != "windows" && strconv.IntSize == 64 {
		// Growing the mapping stops all readers. Windows would allocate all of it.
		options.InitialMmapSize = int(max(1<<30, 2*fileSize))
	}
	if db.bolt, err = bolt.Open(db.path, 0o600, options); err != nil {
		return fmt.Errorf("%s: %w", db.path, err)
	}
	db.bolt.AllocSize = int(min(max(fileSize/8, 256<<10), 16<<20))
	return nil
}

// Size returns the bytes of the file that are in use or free for reuse.
func (db *DB) Size() (size int64) {
	_ = db.view(func(r *reader) error { size = r.tx.Size(); return nil }) // A damaged file has no size worth telling.
	return size
}

// Close closes the file. No read or write may be under way.
func (db *DB) Close() error {
	db.readers.closeIdle()
	return db.bolt.Close()
}
