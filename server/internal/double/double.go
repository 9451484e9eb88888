// Package double reads and writes floating-point numbers as Redis does for scores and scripts.
package double

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/server/internal/resp"
)

// Parse reads a score. It refuses spaces, NaN, and a number that only infinity or zero
// is close to.
func Parse(text []byte) (float64, bool) {
	if n, ok := resp.ParseInt(text); ok {
		return float64(n), true
	}
	x, inRange, ok := parse(string(text))
	return x, ok && inRange
}

// ParseBound is as lax as Redis is with the ends of a range, which it leaves to C's strtod.
func ParseBound(text []byte) (float64, bool) {
	if text, _, _ = bytes.Cut(text, []byte{0}); len(text) == 0 {
		return 0, true
	}
	x, _, ok := parse(strings.TrimLeft(string(text), " \t\n\v\f\r"))
	return x, ok
}

func parse(text string) (x float64, inRange, ok bool) {
	digits, exponent := strings.TrimLeft(text, "+-"), "eE"
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		if exponent = "pP"; !strings.ContainsAny(text, exponent) {
			text += "p0" // Go insists on an exponent, and C does not.
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(x) || strings.Contains(text, "_") {
		return 0, false, false
	}
	if at := strings.IndexAny(digits, exponent); at >= 0 {
		digits = digits[:at]
	}
	return x, err == nil && (x != 0 || strings.Trim(digits, "0.xX") == ""), true
}
