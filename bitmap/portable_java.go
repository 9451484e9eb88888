package bitmap

import (
	"encoding/binary"
	"errors"
)

// Errors of [Import] for what serialize writes in Java's 64-bit classes. Each
// has a layout of its own, and writes the portable format only on request.
var (
	ErrJavaNavigableMap = errors.New("this looks like the default layout of Java's Roaring64NavigableMap; write it with serializePortable")
	ErrJavaBitmap64     = errors.New("this looks like the default layout of Java's Roaring64Bitmap; write it with serializePortable")
)

// otherLayout returns the error for a payload that is unsound in its format
// because it is in another, or else nil.
func otherLayout(payload []byte, format Format) error {
	switch {
	case checkPayload(payload, Portable32+Portable64-format) == nil:
		return ErrOtherFormat
	case startsAsNavigableMap(payload):
		return ErrJavaNavigableMap
	case startsAsBitmap64(payload):
		return ErrJavaBitmap64
	}
	return nil
}

// startsAsNavigableMap looks for a flag for signed order, a big-endian count of
// buckets, and the first bucket's key and cookie.
func startsAsNavigableMap(p []byte) bool {
	const keyAt, cookieAt = 5, 9
	if len(p) < keyAt || p[0] > 1 {
		return false
	}
	if binary.BigEndian.Uint32(p[1:]) == 0 {
		return len(p) == keyAt
	}
	if len(p) < cookieAt+4 {
		return false
	}
	cookie := binary.LittleEndian.Uint32(p[cookieAt:])
	return cookie == cookieWithoutRuns || uint16(cookie) == cookieWithRuns
}

// startsAsBitmap64 looks for a flag for not being empty, a count of containers,
// and the root of a radix tree: its kind, its children and its prefix's length.
func startsAsBitmap64(p []byte) bool {
	const kindAt, prefixLengthAt, leaf, keyBytes = 9, 12, 4, 6
	if len(p) <= prefixLengthAt {
		return len(p) == 1 && p[0] == 0
	}
	containers := binary.LittleEndian.Uint64(p[1:])
	return p[0] == 1 && 0 < containers && containers < uint64(len(p)) && p[kindAt] <= leaf && p[prefixLengthAt] < keyBytes
}
