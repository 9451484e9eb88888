package longdouble

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// MaxLength is the length of the longest number that Redis reads.
const MaxLength = 5*1024 - 1

// Parse sets z to the decimal or hexadecimal number, or the infinity, that text
// spells for C's strtold. It refuses spaces, NaN and numbers out of range.
func Parse(z *big.Float, text []byte) bool {
	if len(text) > MaxLength {
		return false
	}
	text, negative := bytes.CutPrefix(text, []byte("-"))
	if !negative {
		text = bytes.TrimPrefix(text, []byte("+"))
	}
	switch lower := strings.Map(lowerASCII, string(text)); {
	case lower == "inf" || lower == "infinity":
		z.SetInf(false)
	case !parseMagnitude(z.SetPrec(precision), lower):
		return false
	}
	if negative {
		z.Neg(z)
	}
	return true
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// parseMagnitude rounds once, from the exact value, which [big.Float.Parse] does not.
func parseMagnitude(z *big.Float, text string) bool {
	base, marker := 10, "e"
	text, hex := strings.CutPrefix(text, "0x")
	if hex {
		base, marker = 16, "p"
	}
	text, exponentText, hasExponent := strings.Cut(text, marker)
	exponent, err := 0, error(nil)
	if hasExponent {
		exponent, err = parseExponent(exponentText)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	var digits big.Int
	if _, ok := digits.SetString(whole+fraction, base); !ok || err != nil || strings.ContainsAny(text, "+-") {
		return false
	}
	if digits.Sign() == 0 {
		z.SetInt64(0)
		return true
	}
	if hex {
		exact := new(big.Float).SetInt(&digits)
		z.Set(exact.SetMantExp(exact, exponent-4*len(fraction)))
	} else if !scaleByTen(z, &digits, exponent-len(fraction)) {
		return false
	}
	return inRange(z)
}

// parseExponent saturates far beyond the range of any number but 0.
func parseExponent(text string) (int, error) {
	const bits = 24
	exponent, err := strconv.ParseInt(text, 10, bits)
	if errors.Is(err, strconv.ErrRange) && strings.Trim(text[1:], "0123456789") == "" {
		err = nil
	}
	return int(exponent), err
}

// scaleByTen sets z to digits × 10^exponent, unless that is plainly out of range.
func scaleByTen(z *big.Float, digits *big.Int, exponent int) bool {
	const beyondRange = 5000 + MaxLength
	magnitude := max(exponent, -exponent)
	if magnitude > beyondRange {
		return false
	}
	power := powerOfTen(magnitude)
	if exponent >= 0 {
		z.SetInt(power.Mul(power, digits))
	} else {
		z.Quo(new(big.Float).SetInt(digits), new(big.Float).SetInt(power))
	}
	return true
}

func powerOfTen(n int) *big.Int {
	const maxExact = 18
	if n <= maxExact {
		return big.NewInt(int64(math.Pow10(n)))
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// inRange reports whether a freshly rounded z would be neither infinite nor 0.
func inRange(z *big.Float) bool {
	exponent := z.MantExp(nil)
	if exponent == minExponent+1 && z.MinPrec() == 1 {
		return z.Acc() == big.Below // z is 2^minExponent, and the exact value may be just above it
	}
	return minExponent < exponent && exponent <= maxExponent
}
