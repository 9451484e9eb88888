package command

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// Offsets too high for a byte slice are checked against a plain set of them.
func TestFarOffsetsMatchModel(t *testing.T) { underEachBudget(t, (*harness).runFarOffsets) }

func (h *harness) runFarOffsets() {
	r := rand.New(rand.NewPCG(1, 2))
	offset := func() int64 {
		boundary := pick[int64](r, 100, 1<<31, 1<<32, 1<<48, 1<<62, math.MaxInt64-99)
		return pick(r, boundary-100+r.Int64N(200), r.Int64())
	}
	model := map[string]map[int64]int{"a": {}, "b": {}}
	for step := range h.steps(6000) {
		key, at, bit := pick(r, "a", "b"), offset(), min(r.IntN(5), 1)
		h.expect(fmt.Sprintf("SETBIT %s %d %d", key, at, bit), integer(model[key][at]))
		model[key][at] = bit
		if step%5 == 0 {
			h.changeFar(r, key, model[key], offset)
		}
		if step%25 == 0 {
			h.checkRange(key, model[key], offset(), offset())
		}
		if step%200 == 0 {
			op := pick(r, "AND", "OR", "XOR", "DIFF", "DIFF1", "ANDOR", "ONE")
			result := map[int64]int{}
			for _, source := range model {
				for at := range source {
					if keeps(op, model["a"][at], model["a"][at]+model["b"][at], 2) {
						result[at] = 1
					}
				}
			}
			h.expect("BITMAP.COUNT "+op+" a b", integer(len(result)))
			h.do("BITOP " + op + " result a b")
			if step%1000 == 0 {
				pick(r, h.restart, h.crash)()
			}
			h.checkRange("result", result, 0, math.MaxInt64)
			h.checkRange("result", result, offset(), offset())
		}
	}
}

func (h *harness) checkRange(key string, bits map[int64]int, from, to int64) {
	h.t.Helper()
	first, last := min(from, to), max(from, to)
	ones, lowest := onesWithin(bits, first, last), int64(-1)
	if len(ones) > 0 {
		lowest = ones[0]
	}
	h.checkListing(key, first, last, ones)
	h.expect(fmt.Sprintf("GETBIT %s %d", key, first), integer(bits[first]))
	h.expect(fmt.Sprintf("BITCOUNT %s %d %d BIT", key, first, last), integer(len(ones)))
	h.expect(fmt.Sprintf("BITPOS %s 1 %d %d BIT", key, first, last), integer(lowest))
}
