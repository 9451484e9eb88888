package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestScatteredWritesRewriteFewPieces(t *testing.T) {
	const chunks, writes = 4, 4000
	r := rand.New(rand.NewPCG(1, 2))
	want := make([]byte, chunks*chunkBytes)
	for chunk, bits := range [chunks]int{40_000, 900, 4220, 30_000} { // the third is an almost full array
		for range bits {
			want[chunk*chunkBytes+r.IntN(chunkBytes)] |= 1 << r.IntN(8)
		}
	}
	var source shelf
	source.Full = true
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
	if len(source.Saved) > writes/10 {
		t.Errorf("%d writes saved %d pieces", writes, len(source.Saved))
	}
}
