package disk

import "encoding/binary"

var (
	metaBucket     = []byte("meta")
	blocksBucket   = []byte("blocks")
	countsBucket   = []byte("counts")
	piecesBucket   = []byte("pieces")
	refsBucket     = []byte("refs")
	stageBucket    = []byte("stage")
	releasedBucket = []byte("released")

	bucketNames = [][]byte{metaBucket, blocksBucket, countsBucket, piecesBucket, refsBucket, stageBucket, releasedBucket}

	formatKey = []byte("format")
	stateKey  = []byte("state")
)

// appendKey appends numbers so that bbolt orders them numerically.
func appendKey(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.BigEndian.AppendUint64(dst, n)
	}
	return dst
}

func newKey(numbers ...uint64) []byte {
	return appendKey(make([]byte, 0, 8*len(numbers)), numbers...)
}

// keyPart returns the i-th number of a key.
func keyPart(key []byte, i int) uint64 { return binary.BigEndian.Uint64(key[8*i:]) }
