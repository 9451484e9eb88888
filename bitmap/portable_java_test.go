package bitmap

import (
	"errors"
	"math"
	"testing"
)

// The payloads are what serialize writes in RoaringBitmap 1.6.30.
func TestImportNamesJavasOwnLayouts(t *testing.T) {
	const five, zero = "3a300000 01000000 00000000 10000000 0500", "3a300000 01000000 00000000 10000000 0000"
	for _, s := range []struct {
		name, hex string
		want      error
	}{
		{"an empty map", "00 00000000", ErrJavaNavigableMap},
		{"an empty signed map", "01 00000000", ErrJavaNavigableMap},
		{"a map of 5", "00 00000001 00000000" + five, ErrJavaNavigableMap},
		{"a signed map of 5 and 2^40", "01 00000002 00000000" + five + "00000100" + zero, ErrJavaNavigableMap},
		{"an empty tree", "00", ErrJavaBitmap64},
		{"a tree of 5", "01010000000000000004000000000000000000000000000000000001000000fe" +
			"01000000010201000000050001000000000000000000000000000000", ErrJavaBitmap64},
		{"a tree of 5 and 2^40", "0102000000000000000002000200000000010004000000000000000000000000000000000004000000000001000000" +
			"010000000000000001000000fe020000000102010000000500010201000000000002000000000000000000000001000000", ErrJavaBitmap64},
	} {
		for _, format := range []Format{Portable32, Portable64} {
			if _, err := Import(samplePayload{hex: s.hex}.bytes(), format); !errors.Is(err, s.want) {
				t.Errorf("%s as %d bits: %v", s.name, format, err)
			}
		}
	}
}

// These counts of buckets start with the bytes that Java's layouts start with.
func TestImportDoesNotBlameJavaForDamage(t *testing.T) {
	for _, buckets := range []uint64{1, 256, 257} {
		var b Bitmap
		for key := range buckets {
			b.SetBit(key*bucketBits, true)
		}
		payload := succeed(b.Export(Portable64, math.MaxInt))
		for n := 6; n < len(payload); n++ { // a shorter start can be a whole empty bitmap of Java's
			if _, err := Import(payload[:n], Portable64); !errors.Is(err, ErrDamagedPayload) {
				t.Fatalf("%d bytes of %d buckets: %v", n, buckets, err)
			}
		}
	}
}
