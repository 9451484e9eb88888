package engine

import (
	"math"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

// Is reports whether arg is the upper-case keyword in any letter case.
// Unlike bytes.EqualFold it ignores the case of ASCII letters only, so "ſet" is not SET.
func Is(arg []byte, keyword string) bool {
	if len(arg) != len(keyword) {
		return false
	}
	for i, b := range arg {
		if toUpper(b) != keyword[i] {
			return false
		}
	}
	return true
}

func toUpper(b byte) byte {
	if 'a' <= b && b <= 'z' {
		return b - ('a' - 'A')
	}
	return b
}

// ParseInt reads an integer as strictly as Redis does.
func ParseInt(arg []byte) (int64, error) {
	n, ok := resp.ParseInt(arg)
	if !ok {
		return 0, ErrNotInteger
	}
	return n, nil
}

// ParseDatabase reads the number of a database, for SELECT, MOVE and COPY.
func ParseDatabase(arg []byte, databases int) (int, error) {
	n, err := ParseInt(arg)
	switch {
	case err != nil:
		return 0, err
	case n != int64(int32(n)):
		return 0, errInt32Range
	case n < 0 || n >= int64(databases):
		return 0, ErrDatabaseRange
	}
	return int(n), nil
}

const (
	ErrDatabaseRange   Error = "ERR DB index is out of range"
	errInt32Range      Error = "ERR value is out of range, value must between -2147483648 and 2147483647"
	errAsymmetric      Error = "ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807"
	ErrTimeoutRange    Error = "ERR timeout is out of range"
	errNegativeTimeout Error = "ERR timeout is negative"
)

// ParseSymmetric reads an integer whose negative is one too.
func ParseSymmetric(arg []byte) (int64, error) {
	n, err := ParseInt(arg)
	if n == math.MinInt64 {
		return 0, errAsymmetric
	}
	return n, err
}

// AddInt returns the sum of two integers, and whether that fits.
func AddInt(a, b int64) (sum int64, fits bool) { return a + b, (a+b < a) == (b < 0) }

// Timeout checks the milliseconds of a command that blocks.
func Timeout(millis int64) (time.Duration, error) {
	if millis < 0 {
		return 0, errNegativeTimeout
	} else if millis > math.MaxInt64-time.Now().UnixMilli() {
		return 0, ErrTimeoutRange
	}
	return time.Duration(min(millis, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond, nil
}
