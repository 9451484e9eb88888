package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/bitroll/bitroll/internal/wire"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// flaw is what is wrong with the file's content.
type flaw string

func (f flaw) Error() string { return string(f) }

const (
	errChecksum flaw = "a checksum does not match"
	errGap      flaw = "an entry is missing"
)

// newValue returns an empty value, with room for its checksum and size more bytes.
func newValue(size int) []byte { return make([]byte, crc32.Size, crc32.Size+size) }

// seal fills in the checksum of a value that began as newValue.
func seal(key, value []byte) []byte {
	binary.LittleEndian.PutUint32(value, checksum(key, value[crc32.Size:]))
	return value
}

// unseal verifies a stored value and returns it without its checksum.
func unseal(key, value []byte) ([]byte, error) {
	if len(value) < crc32.Size || binary.LittleEndian.Uint32(value) != checksum(key, value[crc32.Size:]) {
		return nil, errChecksum
	}
	return value[crc32.Size:], nil
}

func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

func (db *DB) damaged(detail string) error {
	return fmt.Errorf("%s: %w (%s); restore it from a backup", db.path, ErrDamaged, detail)
}

// trapFaults turns a bad access to the mapped file into a panic, for guard.
func trapFaults() (before bool) { return debug.SetPanicOnFault(true) }

// guard is deferred around all use of bbolt, which meets a damaged page with a
// panic or a bus error. It reports that, and any bad content, as ErrDamaged.
func (db *DB) guard(err *error, trappedBefore bool) {
	debug.SetPanicOnFault(trappedBefore)
	if cause := recover(); cause != nil {
		*err = db.damaged(fmt.Sprint(cause))
	} else if *err != nil {
		*err = db.blame(*err)
	}
}

func (db *DB) blame(err error) error {
	_, flawed := errors.AsType[flaw](err)
	if flawed || errors.Is(err, wire.ErrMalformed) || errors.Is(err, bolterrors.ErrIncompatibleValue) {
		return db.damaged(err.Error())
	}
	return err
}

// begin starts a transaction. bbolt would meet bad meta pages with a panic
// that leaves its locks held.
func (db *DB) begin(writable bool) (*bolt.Tx, pageFile, error) {
	pages, err := lastCommit(db.file)
	if err != nil {
		return nil, pages, db.blame(err)
	}
	tx, err := db.bolt.Begin(writable)
	return tx, pages, err
}
