package bitmap

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

// stripes returns runs of that length, with gaps as long between them.
func stripes(start, length uint32) shape {
	return func(_ *rand.Rand, chunk dense) {
		for first := start; first+length <= chunkBits; first += 2 * length {
			chunk.fill(first, first+length-1)
		}
	}
}

// The stripes make results whose runs touch, which a saved piece must not hold.
func TestEveryPairOfFormsCombines(t *testing.T) {
	shapes := []shape{
		scatteredBits(20), scatteredBits(100), scatteredBits(3000), scatteredBits(20_000),
		runsOfBits(10), runsOfBits(900), stripes(0, 512), stripes(512, 512), stripes(0, chunkBits),
		func(_ *rand.Rand, chunk dense) { chunk.fill(512, 540) },
	}
	var inputs []*Bitmap
	var models []model
	for seed, s := range shapes {
		m := make(model, chunkBytes)
		s(seeded(seed), dense(m))
		inputs, models = append(inputs, new(FromBytes(m))), append(models, m)
	}
	combine := func(op Op, indexes ...int) {
		var some []*Bitmap
		var theirModels []model
		for _, i := range indexes {
			some, theirModels = append(some, inputs[i]), append(theirModels, models[i])
		}
		result, want := checkCombine(t, op, some, theirModels)
		check(t, new(new(shelf).reopen(t, &result)), want)
	}
	for i := range inputs {
		for j := range inputs {
			for _, op := range allOps() {
				combine(op, i, j)
			}
			combine(And, i, j, (i+j)%len(inputs))
		}
	}
	for i := range inputs {
		check(t, inputs[i], models[i])
	}
}

func TestSparseFindsEveryClearBit(t *testing.T) {
	for seed, s := range []shape{scatteredBits(3000), runsOfBits(900), stripes(512, 512), stripes(0, chunkBits)} {
		chunk := make(dense, chunkBytes)
		s(seeded(seed), chunk)
		chunk.fill(0, 2)
		chunk.fill(chunkMask-uint32(seed), chunkMask)
		for _, o := range new(FromBytes(chunk)).long.chunks() {
			want := uint64(chunkBits)
			for from := range uint64(chunkBits) {
				from = chunkMask - from
				if !chunk.bit(from) {
					want = from
				}
				if got := o.sparse.next(false, from); got != want {
					t.Fatalf("shape %d, from %d: got %d, want %d", seed, from, got, want)
				}
			}
		}
	}
}

func TestExportShrinksAContainerWithoutChangingIt(t *testing.T) {
	var written Bitmap
	for start := range uint64(2) { // an array that becomes one run
		for offset := 50_000 + start; offset < 51_000; offset += 2 {
			written.SetBit(offset, true)
		}
	}
	want := roaring.New()
	want.AddRange(50_000, 51_000)
	want.RunOptimize()
	loaded := new(shelf).reopen(t, &written)
	for _, b := range []*Bitmap{&written, &loaded} {
		if !bytes.Equal(succeed(b.Export(Portable32, math.MaxInt)), succeed(want.ToBytes())) {
			t.Error("the export differs from roaring's smallest")
		}
		for _, o := range b.long.chunks() {
			if o.sparse == nil || o.sparse.bits.HasRunCompression() {
				t.Error("the chunk is no longer an array")
			}
		}
	}
}
