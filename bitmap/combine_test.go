package bitmap

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

func allOps() []Op { return []Op{And, Or, Xor, Not, Diff, Diff1, AndOr, One} }

// yields is the definition of op, for a bit that is set in so many other inputs.
func yields(op Op, first bool, others, inputs int) bool {
	total := one(first) + others
	return [...]bool{
		And: total == inputs, Or: total > 0, Xor: total%2 == 1, Not: !first, One: total == 1,
		Diff: first && others == 0, Diff1: !first && others > 0, AndOr: first && others > 0,
	}[op]
}

func combineModels(op Op, inputs []model) model {
	var result model
	for _, m := range inputs {
		result.grow(uint64(len(m)))
	}
	for i := range result {
		var first, all, some, odd, several byte = 0, 0xff, 0, 0, 0 // all but first are over the others
		for j, m := range inputs {
			var b byte
			if i < len(m) {
				b = m[i]
			}
			if j == 0 {
				first = b
			} else {
				all, some, odd, several = all&b, some|b, odd^b, several|some&b
			}
		}
		result[i] = [...]byte{
			And: first & all, Or: first | some, Xor: first ^ odd, Not: ^first, One: (first ^ some) &^ several,
			Diff: first &^ some, Diff1: some &^ first, AndOr: first & some,
		}[op]
	}
	return result
}

func checkCombine(t *testing.T, op Op, inputs []*Bitmap, models []model) (Bitmap, model) {
	t.Helper()
	if op == Not {
		inputs, models = inputs[:1], models[:1]
	}
	want := combineModels(op, models)
	if got := CountCombined(op, inputs...); got != want.count() {
		t.Fatalf("op %d: counted %d, want %d", op, got, want.count())
	}
	result := Combine(op, inputs...)
	check(t, &result, want)
	return result, want
}

func TestCombineMatchesByteModel(t *testing.T) {
	for seed := range 150 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, store := seeded(seed), new(shelf)
			size := pick(r, maxShort, 2*maxShort, 8*chunkBytes, 8*chunkBytes)
			var inputs []*Bitmap
			var models []model
			for i := range pick(r, 1, 2, 2, 2, 3, 4, 7) {
				m := patchwork(r, r.IntN(1+pick(r, 0, 20, size, size, size, size, size, size)))
				b := FromBytes(m)
				if r.IntN(3) == 0 {
					b = store.reopen(t, &b)
				}
				inputs, models = append(inputs, &b), append(models, m)
				if r.IntN(8) == 0 {
					inputs[i], models[i] = inputs[i/2], models[i/2]
				}
			}
			for _, op := range allOps() {
				store.Evict()
				result, want := checkCombine(t, op, inputs, models)
				for range 4 {
					writeAtRandom(t, r, &result, &want, size)
				}
				check(t, &result, want)
			}
			for i := range inputs {
				check(t, inputs[i], models[i])
			}
		})
	}
}

func TestCombineMatchesSetModel(t *testing.T) {
	for seed := range 24 {
		r, store := seeded(seed), new(shelf)
		common := make([]uint64, pick(r, 30, 3000))
		for i := range common {
			common[i] = scatteredOffset(r)
		}
		inputs := make([]*Bitmap, pick(r, 2, 2, 3, 2*manyLists))
		others := map[uint64]int{}
		for i := range inputs {
			var b Bitmap
			share := pick(r, 0.02, 0.5, 0.99, 0.99)
			for _, offset := range common {
				if r.Float64() < share && !b.SetBit(offset, true) {
					others[offset] += one(i > 0)
				}
			}
			inputs[i] = new(store.reopen(t, &b))
		}
		offsets := slices.Sorted(maps.Keys(others))
		for _, op := range slices.DeleteFunc(allOps(), func(op Op) bool { return op == Not }) {
			want := slices.DeleteFunc(slices.Clone(offsets), func(offset uint64) bool {
				return !yields(op, inputs[0].Bit(offset), others[offset], len(inputs))
			})
			checkOffsets(t, r, new(Combine(op, inputs...)), want)
			if got := CountCombined(op, inputs...); got != uint64(len(want)) {
				t.Fatalf("seed %d, op %d: counted %d, want %d", seed, op, got, len(want))
			}
		}
	}
}

func TestCombineInParallel(t *testing.T) {
	r, store := seeded(1), new(shelf)
	var inputs []*Bitmap
	var models []model
	for range 3 {
		m := patchwork(r, 200*chunkBytes)
		inputs, models = append(inputs, new(store.reopen(t, new(FromBytes(m))))), append(models, m)
	}
	for _, op := range allOps() {
		checkCombine(t, op, inputs, models)
	}

	store.Evict()
	store.lose()
	defer func() {
		if fault, _ := recover().(piece.Fault); !errors.Is(fault.Err, piecetest.ErrUnreadable) {
			t.Errorf("recovered %v, want the source's error", fault)
		}
	}()
	Combine(Xor, inputs...)
}

func TestCombineLoadsOnlyWhatOverlaps(t *testing.T) {
	var low, high Bitmap
	for i := range uint64(5000) {
		low.SetBit(i*300, true)
		low.SetBit(1<<30+i<<16, true)
		high.SetBit(1<<40+i*300, true)
	}
	store := new(shelf)
	low, high = store.reopen(t, &low), store.reopen(t, &high)
	for op, want := range map[Op]uint64{And: 0, Or: 15000, Xor: 15000, Diff: 10000, Diff1: 5000, AndOr: 0, One: 15000} {
		if result := Combine(op, &low, &high); result.Count() != want || store.Reads != 0 {
			t.Errorf("op %d: count %d after %d reads, want %d after none", op, result.Count(), store.Reads, want)
		}
	}
}

func TestNotSharesFullChunks(t *testing.T) {
	var b Bitmap
	b.SetBit(1<<32-1, true)
	result := Combine(Not, &b)
	if size := result.Footprint(); size > 2400<<10 {
		t.Errorf("the result takes %d bytes", size)
	}
	result.SetBit(5, false)
	if result.Count() != 1<<32-2 || result.CountRange(chunkBits, chunkBits+9) != 10 {
		t.Errorf("clearing a bit changed other chunks")
	}
}
