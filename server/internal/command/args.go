package command

import "github.com/bitroll/bitroll/server/internal/resp"

// is reports whether arg is the upper-case keyword in any letter case.
// Unlike bytes.EqualFold it folds only ASCII, so "ſet" is not SET.
func is(arg []byte, keyword string) bool {
	if len(arg) != len(keyword) {
		return false
	}
	for i, b := range arg {
		if 'a' <= b && b <= 'z' {
			b -= 'a' - 'A'
		}
		if b != keyword[i] {
			return false
		}
	}
	return true
}

func parseInt(arg []byte) (int64, error) {
	n, ok := resp.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}
