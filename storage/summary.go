package storage

import (
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// Footprint returns the bytes that a key and its value now take in memory.
func Footprint(k *value.Key) int {
	if !k.Exists() {
		return 0
	}
	size := recordOverhead + len(k.Name())
	if k.Deadline() != 0 {
		size += 8
	}
	if inRecord, ok := sizeInRecord(k); ok {
		return size + inRecord
	}
	return size + objectOverhead + k.Value().Footprint()
}

func sizeInRecord(k *value.Key) (size int, ok bool) {
	if short, ok := k.Short(); ok {
		return int(short.Len()), true
	}
	packed, ok := k.Value().Pack(nil, piece.InMemory)
	return 1 + len(packed), ok
}

// Summary describes a key without its contents.
type Summary struct {
	Kind       value.Kind
	Expiring   bool
	MillisLeft int64
	Count      uint64 // of set bits, members or users

	// The rest is for strings.
	Length     uint64
	Bytes      int  // what the value takes when all of it is in memory
	Estimated  bool // Bytes comes from some of the value's pieces
	PiecesRead int
}

// Summarize is a transaction of its own. It brings nothing into the cache and
// counts as neither a hit nor a miss. It reads at most maxPieces pieces.
func (tx *Tx) Summarize(db int, key []byte, maxPieces int) (s Summary, err error) {
	tx.traceless = true
	defer func() { tx.traceless = false }()
	tx.Declare(db, key, Read)
	err = tx.Run(db, func() error {
		k := tx.Key(key)
		if s = (Summary{Kind: k.Kind(), Expiring: k.Deadline() != 0}); s.Expiring {
			s.MillisLeft = k.Deadline() - tx.Now().UnixMilli()
		}
		if k.Exists() {
			s.Count = k.Value().Count()
		}
		if k.Kind() == stringtype.Kind {
			s.describeString(k, maxPieces)
		}
		return nil
	})
	return s, err
}

func (s *Summary) describeString(k *value.Key, maxPieces int) {
	var inRecord bool
	s.Length = k.Text().Len()
	if s.Bytes, inRecord = sizeInRecord(k); !inRecord {
		size, read, exact := stringtype.Weigh(k.Text(), maxPieces)
		s.Bytes, s.PiecesRead, s.Estimated = objectOverhead+size, read, !exact
	}
}
