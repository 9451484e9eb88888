package resp

import "math"

// ParseInt reads a 64-bit integer as strictly as Redis does: no spaces, no
// plus sign, no leading zeros and no "-0".
func ParseInt(p []byte) (int64, bool) {
	const maxDigits = 19 // any number this long fits a uint64
	negative := len(p) > 0 && p[0] == '-'
	if negative {
		p = p[1:]
	}
	if len(p) == 0 || len(p) > maxDigits || p[0] == '0' && (negative || len(p) > 1) {
		return 0, false
	}
	var n uint64
	for _, c := range p {
		digit := c - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	switch {
	case negative && n <= -math.MinInt64:
		return int64(-n), true
	case n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}
