package storage

import (
	"bytes"
	"sort"
	"unsafe"

	"github.com/bitroll/bitroll/storage/internal/keylock"
)

// opened finds the handles that a transaction has opened on demand. They follow the
// declared ones in no order.
type opened struct {
	byName  map[watchedKey]int
	byShard map[int][]int
	size    int // about the memory that they take
}

// HoldsDatabase reports whether a transaction has declared a database with that access, or more.
func (tx *Tx) HoldsDatabase(db int, access Access) bool {
	at, found := tx.findDatabase(db)
	return found && (tx.databases[at].Use == keylock.Flush || access == Read && tx.databases[at].Use == keylock.Inspect)
}

// Hold reports whether a transaction may use a key, inside [Tx.Run]. If it holds the
// key's database, the key need not be declared: Hold opens it. Every [value.Key] of
// the transaction may move then.
func (tx *Tx) Hold(db int, key []byte, access Access) (held bool, err error) {
	h := tx.find(db, key)
	switch {
	case h != nil && (access == Read || h.Writable()):
		return true, nil
	case !tx.HoldsDatabase(db, access):
		return false, nil
	case h != nil:
		h.Open(h.Name(), db, true, &tx.record)
		err = tx.store.fail(tx.reread(h)) // It could be read a moment ago.
	default:
		h, err = tx.open(db, key, access)
	}
	if err == nil {
		tx.expireIfDue(h)
	}
	return err == nil, err
}

func (tx *Tx) open(db int, key []byte, access Access) (*handle, error) {
	index := len(tx.handles)
	if len(key) > maxKeyLength {
		return nil, errKeyTooLong
	} else if index >= maxDeclared {
		return nil, errTooManyKeys
	}
	if tx.opened.byName == nil { // From here on the handles may move, which commit must know.
		tx.opened = opened{byName: make(map[watchedKey]int), byShard: make(map[int][]int)}
	}
	tx.Declare(db, bytes.Clone(key), access)
	h := &tx.handles[index]
	if err := tx.reread(h); err != nil {
		h.Close()
		tx.handles = tx.handles[:index]
		return nil, err
	}
	tx.opened.add(h, index)
	return h, nil
}

func (o *opened) add(h *handle, index int) {
	const inMaps = 96
	o.size += int(unsafe.Sizeof(*h)) + inMaps + 2*len(h.Name())
	o.byName[watchedKey{h.DB(), string(h.Name())}] = index
	o.byShard[shardOf(h.hash)] = append(o.byShard[shardOf(h.hash)], index)
}

// declared returns the handles that are in hash order.
func (tx *Tx) declared() []handle { return tx.handles[:len(tx.handles)-len(tx.opened.byName)] }

// reread gives a handle the committed state of a key that the transaction holds.
func (tx *Tx) reread(h *handle) error {
	shard := shardOf(h.hash)
	tx.store.shards[shard].mu.Lock()
	tx.lookUp(h, shard)
	tx.store.shards[shard].mu.Unlock()
	return tx.ready(h)
}

// sortOpened hands the opened keys to the claims, of which there is one in each shard.
func (tx *Tx) sortOpened() {
	sort.Sort((*byHash)(&tx.handles))
	rest := tx.handles
	for i := range tx.claims {
		n := sort.Search(len(rest), func(at int) bool { return shardOf(rest[at].hash) > tx.claims[i].shard })
		tx.claims[i].handles, rest = rest[:n], rest[n:]
	}
	tx.opened = opened{}
}
