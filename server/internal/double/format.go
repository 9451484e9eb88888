package double

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// Append writes a number that is not NaN, with enough digits to read it back.
func Append(dst []byte, f float64) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case f == 0 && math.Signbit(f):
		return append(dst, "-0"...)
	case math.Abs(f) <= 1<<62 && f == math.Trunc(f):
		return strconv.AppendInt(dst, int64(f), 10)
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	digits, scale := grisu(make([]byte, 0, 24), math.Abs(f))
	point := len(digits) + scale // how many digits stand before it
	exponent := max(point-1, 1-point)
	switch {
	case scale >= 0 && exponent < len(digits)+7:
		return append(append(dst, digits...), zeros[:scale]...)
	case scale < 0 && (scale > -7 || exponent < 4):
		if point <= 0 {
			return append(append(append(dst, "0."...), zeros[:-point]...), digits...)
		}
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	if dst = append(dst, digits[0]); len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	if dst = append(dst, 'e'); point > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(point-1), 10)
}

// zeros are the most that stand beside the digits.
const zeros = "0000000"

// A powerOfTen is close to fraction << exponent, where fraction's top bit is set.
type powerOfTen struct {
	fraction uint64
	exponent int
}

// Every eighth power of ten is enough to scale any float64.
const (
	lowestPower = -348
	powerStep   = 8
	powerCount  = 87
)

var powersOfTen = sync.OnceValue(func() *[powerCount]powerOfTen {
	powers := new([powerCount]powerOfTen)
	for i := range powers {
		power, _, _ := big.ParseFloat("1e"+strconv.Itoa(lowestPower+i*powerStep), 10, 64, big.ToNearestEven)
		exponent := power.MantExp(nil) - 64
		fraction, _ := power.SetMantExp(power, -exponent).Uint64()
		powers[i] = powerOfTen{fraction, exponent}
	}
	return powers
})

// grisu returns digits such that f is digits × 10^scale. It is Loitsch's Grisu2,
// which Redis uses. strconv finds other digits for some numbers, and a number that
// is part of a key or member must give the same text.
func grisu(digits []byte, f float64) (_ []byte, scale int) {
	low, exact, high, point, scale := scaledInterval(f)
	width, above := high-low, high-exact

	// Take digits of high until what is left of it is within the interval.
	rest, unit := high, uint64(1)<<point
	for unit <= high/10 {
		unit *= 10
		scale++
	}
	for {
		if digit := byte(rest / unit); digit != 0 || len(digits) > 0 {
			digits = append(digits, '0'+digit)
		}
		if rest %= unit; rest <= width {
			break
		}
		if scale--; unit > 1<<point {
			unit /= 10
		} else {
			rest, width, above = rest*10, width*10, above*10
		}
	}
	// Lower the last digit while that comes closer to the exact value.
	for rest < above && width-rest >= unit && (rest+unit < above || above-rest > rest+unit-above) {
		digits[len(digits)-1]--
		rest += unit
	}
	return digits, scale
}

// scaledInterval returns f and the ends of the interval that reads back as f, each
// divided by 10^scale, with point bits after the binary point.
func scaledInterval(f float64) (low, exact, high uint64, point, scale int) {
	const leadingBit = 1 << 52
	word := math.Float64bits(f)
	fraction, exponent := word%leadingBit, int(word/leadingBit)
	if exponent > 0 {
		fraction += leadingBit
	}
	shift := bits.LeadingZeros64(fraction)
	exact, exponent = fraction<<shift, max(exponent, 1)-1075-shift
	half := uint64(1) << (shift - 1)
	if low, high = exact-half, exact+half; fraction == leadingBit {
		low += half / 2
	}

	i := (int(float64(-exponent-powerCount)*(math.Ln2/math.Ln10)) - lowestPower) / powerStep
	for tens := powersOfTen(); ; {
		switch point = -(exponent + tens[i].exponent + 64); {
		case point > 60:
			i++
		case point < 32:
			i--
		default:
			times := func(n uint64) uint64 {
				hi, lo := bits.Mul64(n, tens[i].fraction)
				return hi + lo>>63
			}
			return times(low) + 1, times(exact), times(high) - 1, point, -(lowestPower + i*powerStep)
		}
	}
}
