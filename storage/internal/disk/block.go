package disk

import (
	"encoding/binary"
	"math"

	bolt "go.etcd.io/bbolt"
)

// blockSize balances a lookup, which checks and searches a whole block, against
// bbolt's cost for each key.
const blockSize = 1000

// block is the records of a space whose hashes lie in low..high.
type block struct {
	low, high uint64
	entries   []byte
}

// findBlock returns the block that covers hash. key is scratch space.
func findBlock(blocks *bolt.Cursor, key []byte, space SpaceID, hash uint64) (block, error) {
	found, value := blocks.Seek(appendKey(key[:0], uint64(space), hash))
	if found != nil && SpaceID(keyPart(found, 0)) == space {
		b, err := decodeBlock(found, value)
		if err == nil && (hash < b.low || hash > b.high) {
			err = errGap
		}
		return b, err
	}
	// Only a space that was never merged into may lack a block.
	if blocks.Bucket().Tx().Bucket(countsBucket).Get(appendKey(key[:0], uint64(space))) != nil {
		return block{}, errGap
	}
	return block{high: math.MaxUint64}, nil
}

func decodeBlock(key, value []byte) (block, error) {
	body, err := unseal(key, value)
	if err != nil {
		return block{}, err
	}
	return viewBlock(key, body), nil
}

func viewBlock(key, body []byte) block {
	return block{low: binary.LittleEndian.Uint64(body), high: keyPart(key, 1), entries: body[8:]}
}

// cut splits off a first block of a good size, and reports whether anything is
// left. A large record gets a range to itself, so that only its own readers
// have to check it.
func (b block) cut() (first, rest block, more bool) {
	if len(b.entries) <= blockSize {
		return b, block{}, false
	}
	parts := (len(b.entries) + blockSize - 1) / blockSize
	target := len(b.entries) / parts
	size, high := 0, b.high
	for size < len(b.entries) {
		e, after := firstEntry(b.entries[size:])
		if len(e) > blockSize && e.hash() > b.low && (size == 0 || e.hash() > high) {
			high = e.hash() - 1
			break
		}
		size, high = size+len(e), e.hash()
		if len(after) > 0 && entry(after).hash() == high {
			continue // Equal hashes stay together.
		}
		if size >= target && (len(after) > 0 || len(e) > blockSize) {
			break
		}
		if len(after) == 0 {
			high = b.high
		}
	}
	first = block{low: b.low, high: high, entries: b.entries[:size]}
	return first, block{low: high + 1, high: b.high, entries: b.entries[size:]}, high < b.high
}

// putBlocks stores b as one block or several.
func (w *writer) putBlocks(space SpaceID, b block) error {
	for more := true; more; {
		var first block
		first, b, more = b.cut()
		value := binary.LittleEndian.AppendUint64(newValue(8+len(first.entries)), first.low)
		if err := w.put(w.blocks, newKey(uint64(space), first.high), append(value, first.entries...)); err != nil {
			return err
		}
	}
	return nil
}
