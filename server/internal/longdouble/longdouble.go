// Package longdouble adds numbers as Redis's INCRBYFLOAT does on x86: in the
// 80-bit floats of the x87, whose mantissa has 64 bits.
//
// Subnormal numbers keep a full mantissa here. Nothing shows it, since they
// print as 0.
package longdouble

import (
	"bytes"
	"math/big"
)

const (
	precision = 64
	// Magnitudes from 2^maxExponent are infinite, and those up to 2^minExponent are 0.
	maxExponent = 16384
	minExponent = -16446
)

// Add adds delta to sum, and reports whether the result is finite.
func Add(sum, delta *big.Float) bool {
	if sum.IsInf() || delta.IsInf() {
		return false
	}
	return sum.SetPrec(precision).Add(sum, delta).MantExp(nil) <= maxExponent
}

// Append formats a finite x with 17 decimals, less the zeros at their end.
func Append(dst []byte, x *big.Float) []byte {
	const decimals, negligibleExponent = 17, -60
	if x.MantExp(nil) < negligibleExponent { // spares working out thousands of decimals
		return append(dst, '0')
	}
	start := len(dst)
	dst = bytes.TrimRight(x.Append(dst, 'f', decimals), "0")
	dst = bytes.TrimSuffix(dst, []byte("."))
	if string(dst[start:]) == "-0" {
		return append(dst[:start], '0')
	}
	return dst
}
