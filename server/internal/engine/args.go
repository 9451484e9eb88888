package engine

import "github.com/bitroll/bitroll/server/internal/resp"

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
	ErrDatabaseRange Error = "ERR DB index is out of range"
	errInt32Range    Error = "ERR value is out of range, value must between -2147483648 and 2147483647"
)
