// Package longdouble adds numbers as Redis's INCRBYFLOAT does on x86: in the
// 80-bit floats of the x87, whose mantissa has 64 bits.
//
// Subnormal numbers keep a full mantissa here. Nothing shows it, since they
// print as 0.
package longdouble

import (
	"bytes"
	"math/big"
	"math/bits"
	"strconv"
)

const (
	precision = 64
	// Magnitudes from 2^maxExponent are infinite, and those up to 2^minExponent are 0.
	maxExponent = 16384
	minExponent = -16446
)

// SetLargest sets z to the largest finite number, and returns z.
func SetLargest(z *big.Float) *big.Float {
	return z.SetMantExp(z.SetPrec(precision).SetUint64(1<<precision-1), maxExponent-precision)
}

// Add adds delta to sum, and reports whether the result is finite.
func Add(sum, delta *big.Float) bool {
	if sum.IsInf() || delta.IsInf() {
		return false
	}
	return sum.SetPrec(precision).Add(sum, delta).MantExp(nil) <= maxExponent
}

// Append formats a finite x with 17 decimals, less the zeros at their end.
func Append(dst []byte, x *big.Float) []byte {
	const one = 1e17 // in units of the last decimal
	var scaled big.Float
	exponent := x.MantExp(&scaled)
	if exponent > precision {
		return x.Append(dst, 'f', 0)
	}
	mantissa, _ := scaled.SetMantExp(scaled.Abs(&scaled), precision).Uint64()
	fractionBits := uint(precision - exponent)
	whole := mantissa >> fractionBits
	decimals := scaleFraction(mantissa-whole<<fractionBits, fractionBits, one)
	whole, decimals = whole+decimals/one, decimals%one

	if x.Sign() < 0 && whole|decimals != 0 {
		dst = append(dst, '-')
	}
	dst = strconv.AppendUint(dst, whole, 10)
	if decimals == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendUint(dst, one+decimals, 10) // the leading 1 keeps the zeros after it
	dst[point] = '.'
	return bytes.TrimRight(dst, "0")
}

// scaleFraction returns n × factor / 2^shift, rounded half to even. n is below
// 2^shift, and factor below 2^63.
func scaleFraction(n uint64, shift uint, factor uint64) uint64 {
	if shift < precision {
		n, shift = n<<(precision-shift), precision
	}
	high, low := bits.Mul64(n, 2*factor)
	halves := high >> (shift - precision)
	if exact := low == 0 && halves<<(shift-precision) == high; exact && halves%4 == 1 {
		return halves / 2
	}
	return (halves + 1) / 2
}
