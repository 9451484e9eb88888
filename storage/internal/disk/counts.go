package disk

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/wire"
)

// Counts describes the keys of a space.
type Counts struct {
	Keys     int64
	Expiring int64
}

// Counts returns the number of keys in a space.
func (db *DB) Counts(space SpaceID) (counts Counts, err error) {
	err = db.view(func(r *reader) error {
		counts, err = readCounts(r.tx, space)
		return err
	})
	return counts, err
}

func readCounts(tx *bolt.Tx, space SpaceID) (Counts, error) {
	key := newKey(uint64(space))
	return decodeCounts(key, tx.Bucket(countsBucket).Get(key))
}

func (c Counts) encode(dst []byte) []byte {
	return binary.AppendVarint(binary.AppendVarint(dst, c.Keys), c.Expiring)
}

func decodeCounts(key, value []byte) (Counts, error) {
	if value == nil {
		return Counts{}, nil
	}
	body, err := unseal(key, value)
	if err != nil {
		return Counts{}, err
	}
	r := wire.NewReader(body)
	return Counts{Keys: r.Varint(), Expiring: r.Varint()}, r.Err()
}
