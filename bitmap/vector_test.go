package bitmap

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"testing"
)

func TestByteLoopsMatchTheirDefinitions(t *testing.T) {
	r := seeded(1)
	for n := range 300 {
		a, b := make([]byte, n+3)[3:], make([]byte, n)
		ones, common := 0, 0
		for i := range a {
			a[i], b[i] = byte(r.Uint32()), byte(r.Uint32())
			ones, common = ones+bits.OnesCount8(a[i]), common+bits.OnesCount8(a[i]&b[i])
		}
		if countOnes(a) != ones || countCommon(a, b) != common {
			t.Fatalf("%d bytes: counted %d and %d, want %d and %d", n, countOnes(a), countCommon(a, b), ones, common)
		}
		for _, op := range []Op{And, Or, Xor, Diff, Diff1} {
			got := make([]byte, n+1)
			applyBytes(op.rule(), got, a, b)
			if want := append(combineModels(op, []model{a, b}), 0); !bytes.Equal(got, want) {
				t.Fatalf("%d bytes, op %d: got %x, want %x", n, op, got, want)
			}
		}
	}
}

func TestOrOfManyDenseInputs(t *testing.T) {
	r := seeded(2)
	var inputs []*Bitmap
	var models []model
	for range 10 {
		p := make([]byte, 4*chunkBytes-r.IntN(chunkBytes/2))
		for i := range p {
			p[i] = 1 << r.IntN(16) // Half of the bytes are zero, so chunks differ in length.
		}
		inputs, models = append(inputs, new(FromBytes(p))), append(models, p)
		result := Combine(Or, inputs...)
		if !bytes.Equal(result.AppendRange(nil, 0, result.Len()), combineModels(Or, models)) {
			t.Fatalf("wrong for %d inputs", len(inputs))
		}
	}
}

func TestOrFourTakesSourcesOfAnyLength(t *testing.T) {
	r := seeded(1)
	for n := range 300 {
		var sources [4][]byte
		got := make([]byte, n+1)
		got[n/2] = 1
		want := slices.Clone(got)
		for i := range sources {
			for at := range n - r.IntN(n/2+1) {
				sources[i] = append(sources[i], 1<<r.IntN(8))
				want[at] |= sources[i][at]
			}
		}
		if orFour(got, &sources); !bytes.Equal(got, want) {
			t.Fatalf("%d bytes: got %x, want %x", n, got, want)
		}
	}
}

func TestArrayMarksItsValues(t *testing.T) {
	r := seeded(1)
	for n := range 100 {
		values := []uint32{chunkMask}
		for range n {
			values = append(values, r.Uint32N(pick[uint32](r, 40, chunkBits)))
		}
		slices.Sort(values)
		values = slices.Compact(values)
		var room, marked block
		packArray(&room, values).mark(&marked)
		if got := dense(marked[:]).values(make([]uint32, chunkBits)); !slices.Equal(got, values) {
			t.Fatalf("marked %v, want %v", got, values)
		}
	}
}

func TestVectorMergeMatchesPortableMerge(t *testing.T) {
	r, m := seeded(1), new(arrayMerger)
	for round := range 1500 {
		span := pick(r, 1, 9, 40, 40, 300, 300, maxArray, chunkBits)
		base := pick(r, 0, chunkBits-span)
		var sets [2][]uint32
		var arrays [2]array
		for i := range sets {
			share := pick(r, 0.02, 0.5, 0.9, 1)
			for at := base; at < base+span && len(sets[i]) < maxArray; at++ {
				if r.Float64() < share || (at == base+span-1 && sets[i] == nil) {
					sets[i] = append(sets[i], uint32(at))
					arrays[i] = binary.LittleEndian.AppendUint16(arrays[i], uint16(at))
				}
			}
		}
		runs := countRuns(sets[0], chunkBits)
		if !arrays[0].hasRunsAtLeast(runs-3) || arrays[0].hasRunsAtLeast(runs+1) {
			t.Fatalf("round %d: misjudged %d runs", round, runs)
		}
		for _, op := range []Op{And, Or, Xor} {
			got, done := vectorMerge(m, op.rule(), arrays[0], arrays[1])
			if !done {
				t.Skip("no vector code for this processor")
			}
			want := mergeEven(make([]uint32, len(sets[0])+len(sets[1])), op.rule(), sets[0], sets[1])
			if values := got.values(make([]uint32, got.count())); !slices.Equal(values, want) {
				t.Fatalf("round %d, op %d: got %v, want %v", round, op, values, want)
			}
		}
	}
}
