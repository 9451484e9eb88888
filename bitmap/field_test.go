package bitmap

import (
	"math"
	"math/big"
	"testing"
)

// fit is what a field stores for a number of any size.
func fit(t FieldType, n *big.Int, o Overflow) (int64, bool) {
	size, lowest := new(big.Int).Lsh(big.NewInt(1), t.Width), new(big.Int)
	if t.Signed {
		lowest.Neg(lowest.Rsh(size, 1))
	}
	above := new(big.Int).Sub(n, lowest)
	switch {
	case above.Sign() >= 0 && above.Cmp(size) < 0:
	case o == Fail:
		return 0, false
	case o == Wrap:
		above.Mod(above, size)
	case above.Sign() < 0:
		above.SetInt64(0)
	default:
		above.Sub(size, big.NewInt(1))
	}
	return above.Add(above, lowest).Int64(), true
}

func TestFieldArithmetic(t *testing.T) {
	for width := uint(1); width <= 64; width++ {
		var numbers []int64
		for _, edge := range []int64{0, 1 << (width - 1), -1 << (width - 1), 1 << width, -1 << width, math.MinInt64} {
			numbers = append(numbers, edge-1, edge, edge+1)
		}
		for _, o := range []Overflow{Wrap, Saturate, Fail} {
			checkArithmetic(t, FieldType{Width: width, Signed: true}, o, numbers)
			checkArithmetic(t, FieldType{Width: min(width, 63)}, o, numbers)
		}
	}
}

func checkArithmetic(t *testing.T, ft FieldType, o Overflow, numbers []int64) {
	t.Helper()
	for _, n := range numbers {
		given := big.NewInt(n)
		if !ft.Signed {
			given.SetUint64(uint64(n)) // as Redis does
		}
		want, wantOK := fit(ft, given, o)
		if got, ok := ft.Set(n, o); got != want || ok != wantOK {
			t.Fatalf("%+v.Set(%d, %d) = %d, %v, want %d, %v", ft, n, o, got, ok, want, wantOK)
		}
		old, _ := fit(ft, given, Wrap)
		if got := ft.Decode(uint64(n)); got != old {
			t.Fatalf("%+v.Decode(%x) = %d, want %d", ft, uint64(n), got, old)
		}
		for _, delta := range numbers {
			want, wantOK = fit(ft, new(big.Int).Add(big.NewInt(old), big.NewInt(delta)), o)
			if got, ok := ft.Add(old, delta, o); got != want || ok != wantOK {
				t.Fatalf("%+v.Add(%d, %d, %d) = %d, %v, want %d, %v", ft, old, delta, o, got, ok, want, wantOK)
			}
		}
	}
}
