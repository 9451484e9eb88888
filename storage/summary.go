package storage

import (
	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/set"
)

// Summary describes a key without its contents.
type Summary struct {
	Kind       Kind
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
// counts as neither a hit nor a miss. For maxPieces, see [bitmap.Bitmap.Weigh].
func (tx *Tx) Summarize(db int, key []byte, maxPieces int) (s Summary, err error) {
	tx.traceless = true
	defer func() { tx.traceless = false }()
	tx.Declare(db, key, Read)
	err = tx.Run(db, func() error {
		h := tx.handle(key)
		s = Summary{Kind: h.kind, Expiring: h.deadline != 0}
		if s.Expiring {
			s.MillisLeft = h.deadline - tx.Now().UnixMilli()
		}
		switch h.kind {
		case KindString:
			s.describeString(h.bitmap(), maxPieces)
		case KindSet:
			s.Count = uint64(h.value.(*set.Set).Len())
		case KindBoard:
			s.Count = uint64(h.value.(*checkin.Board).UserCount())
		}
		return nil
	})
	return s, err
}

func (s *Summary) describeString(b *bitmap.Bitmap, maxPieces int) {
	s.Count, s.Length = b.Count(), b.Len()
	if short, ok := b.Short(); ok {
		s.Bytes = len(short)
		return
	}
	size, read, exact := b.Weigh(maxPieces)
	s.Bytes, s.PiecesRead, s.Estimated = objectOverhead+size, read, !exact
}
