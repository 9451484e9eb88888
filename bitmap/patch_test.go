package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

// crowded is a source that never has room.
type crowded [][]byte

func (s *crowded) Read(id piece.ID, decode func([]byte) error) error { return decode((*s)[id-1]) }
func (*crowded) Crowded() bool                                       { return true }
func (*crowded) Loaded(p piece.Piece, _ int)                         { p.Evict() }

func (s *crowded) reopen(t *testing.T, b *Bitmap) Bitmap {
	t.Helper()
	head, pieces := b.Freeze()
	refs := make([]piece.Ref, len(pieces))
	for i, p := range pieces {
		if p.ID() == 0 {
			*s = append(*s, p.Encode(nil))
			p.Saved(piece.Ref{Source: s, ID: piece.ID(len(*s))})
		}
		refs[i] = piece.Ref{Source: s, ID: p.ID()}
	}
	thawed, err := Thaw(head, refs)
	if err != nil {
		t.Fatal(err)
	}
	return thawed
}

func TestScatteredWritesRewriteFewPieces(t *testing.T) {
	const chunks, writes = 4, 4000
	r := rand.New(rand.NewPCG(1, 2))
	want := make([]byte, chunks*chunkBytes)
	for chunk, bits := range [chunks]int{40_000, 900, 4220, 30_000} { // the third is an almost full array
		for range bits {
			want[chunk*chunkBytes+r.IntN(chunkBytes)] |= 1 << r.IntN(8)
		}
	}
	var source crowded
	b := source.reopen(t, new(FromBytes(want)))
	for write := range writes {
		offset := r.Uint64N(chunks)*chunkBits + r.Uint64N(1+r.Uint64N(chunkBits))
		mask := byte(0x80 >> (offset % 8))
		old := want[offset/8]&mask != 0
		if b.Bit(offset) != old || b.SetBit(offset, !old) != old {
			t.Fatalf("write %d: bit %d is not %v", write, offset, old)
		}
		want[offset/8] ^= mask
		if write%7 == 0 {
			b = Combine(Or, &b, new(Bitmap))
		}
		b = source.reopen(t, &b)
		if write%50 == 0 && (!bytes.Equal(b.AppendRange(nil, 0, b.Len()), want) || b.Count() != uint64(countOnes(want))) {
			t.Fatalf("write %d: the contents differ", write)
		}
	}
	if len(source) > writes/10 {
		t.Errorf("%d writes saved %d pieces", writes, len(source))
	}
}
