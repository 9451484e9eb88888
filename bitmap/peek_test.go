package bitmap

import "testing"

func TestEncodedBitAgreesWithTheContent(t *testing.T) {
	const base = 3 * chunkBits
	shapes := map[byte]func(at uint64) bool{
		tagList:  func(at uint64) bool { return at%5000 == 7 },
		tagArray: func(at uint64) bool { return at%100 == 7 },
		tagRuns:  func(at uint64) bool { return at%9000 > 4000 || at > chunkBits-9 },
		tagDense: func(at uint64) bool { return at%3 == 1 && at < 60000 },
	}
	for tag, isSet := range shapes {
		var b Bitmap
		for at := range uint64(chunkBits) {
			b.SetBit(base+at, isSet(at))
		}
		if tag == tagRuns {
			b = Combine(Not, new(Combine(Not, &b)))
			b.long.repack(0)
		}
		data := b.long.pieces.At(0).Cell.Encode(nil, nil)
		if data[0] != tag {
			t.Fatalf("shape %d is encoded as %d", tag, data[0])
		}
		for at := range uint64(chunkBits) {
			if got, err := encodedBit(data, base+at); err != nil || got != isSet(at) {
				t.Fatalf("shape %d, bit %d: %v, %v", tag, at, got, err)
			}
		}
	}
}
