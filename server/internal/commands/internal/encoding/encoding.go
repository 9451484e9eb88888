// Package encoding tells in which of its compact forms Redis would hold a value.
// Clients see that in OBJECT ENCODING, and in the order of a small set's members.
package encoding

import (
	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// Redis scans a set up to these sizes in one call, and lists one of integers in
// ascending order. It promises neither, but applications rely on both.
const (
	MaxSmallSet   = 128
	MaxIntegerSet = 512
)

// AllIntegers reports whether every member spells an integer.
func AllIntegers(s *set.Set) bool {
	const step = 16
	all := true
	for cursor, more := uint64(0), true; more && all; more = cursor != 0 {
		cursor = s.Scan(cursor, step, func(member []byte) {
			if all {
				_, all = resp.ParseInt(member)
			}
		})
	}
	return all
}

// IntegerIn returns the integer that a value spells, or 0 and false.
func IntegerIn(value *bitmap.Bitmap) (int64, bool) {
	var text [len("-9223372036854775808")]byte
	if value.Len() <= uint64(len(text)) {
		return resp.ParseInt(value.AppendRange(text[:0], 0, value.Len()))
	}
	return 0, false
}
