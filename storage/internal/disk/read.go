package disk

import (
	"bytes"
	"fmt"

	"github.com/bitroll/bitroll/internal/piece"
)

// Get passes the record of a key to use, if there is one. An error from use
// says that the record makes no sense.
func (db *DB) Get(space SpaceID, hash uint64, key []byte, use func(Record) error) error {
	var problem error
	err := db.Range(space, hash, hash, func(r Record) bool {
		if !bytes.Equal(r.Key, key) {
			return true
		}
		problem = use(r)
		return false
	})
	if problem != nil {
		return db.damaged(problem.Error())
	}
	return err
}

// Range visits the records whose hashes lie in low..high, in order, until visit
// returns false. It must be brief: it delays the reuse of free pages.
func (db *DB) Range(space SpaceID, low, high uint64, visit func(Record) bool) error {
	return db.view(func(r *reader) error {
		for {
			b, err := findBlock(r.blocks, r.key[:], space, low)
			if err != nil {
				return err
			}
			for rest := b.entries; len(rest) > 0; {
				var e entry
				if e, rest = firstEntry(rest); e.hash() >= low && (e.hash() > high || !visit(e.record())) {
					return nil
				}
			}
			if b.high >= high {
				return nil
			}
			low = b.high + 1
		}
	})
}

// ReadPiece passes the bytes of a piece to decode, which must not keep them.
func (db *DB) ReadPiece(id piece.ID, decode func([]byte) error) error {
	return db.view(func(r *reader) error {
		key := appendKey(r.key[:0], uint64(id))
		found, value := r.pieces.Seek(key)
		if !bytes.Equal(found, key) {
			return errGap
		}
		body, err := unseal(key, value)
		if err != nil {
			return err
		}
		if err := decode(body); err != nil {
			return db.damaged(fmt.Sprintf("piece %d: %v", id, err))
		}
		return nil
	})
}
