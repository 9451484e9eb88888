package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestDiscardLeavesOtherHoldersAlone(t *testing.T) {
	random := func(seed byte, chunks int) (Bitmap, []byte) {
		p := make([]byte, chunks*chunkBytes)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(p)
		return FromBytes(p), p
	}
	long, longBytes := random(1, 8)
	short, _ := random(2, 4)
	other, _ := random(3, 8)

	passedThrough := Combine(Xor, &long, &short) // shares long's upper half
	cloned := Combine(And, &long, &other)
	clone := cloned.Clone()
	cloneBytes := clone.AppendRange(nil, 0, clone.Len())
	passedThrough.Discard()
	cloned.Discard()
	for range 4 {
		Combine(Xor, &other, &long)
	}

	if !bytes.Equal(long.AppendRange(nil, 0, long.Len()), longBytes) {
		t.Error("an input changed")
	}
	if !bytes.Equal(clone.AppendRange(nil, 0, clone.Len()), cloneBytes) {
		t.Error("a clone changed")
	}
	if cloned.Len() != 0 {
		t.Error("a discarded bitmap is not empty")
	}
}
