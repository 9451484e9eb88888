package bitmap

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

// model is a Redis string at its most naive.
type model []byte

func (m model) bit(offset uint64) bool {
	return offset/8 < uint64(len(m)) && m[offset/8]>>(7-offset%8)&1 == 1
}

func (m *model) grow(length uint64) {
	if missing := int(length) - len(*m); missing > 0 {
		*m = append(*m, make([]byte, missing)...)
	}
}

func (m *model) setBit(offset uint64, bit bool) {
	m.grow(offset/8 + 1)
	(*m)[offset/8] &^= 1 << (7 - offset%8)
	if bit {
		(*m)[offset/8] |= 1 << (7 - offset%8)
	}
}

func (m model) count() (n uint64) {
	for _, b := range m {
		n += uint64(bits.OnesCount8(b))
	}
	return n
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// nearBoundary returns an offset up to about limit, most often next to the edge
// of a byte, word, short value or chunk.
func nearBoundary(r *rand.Rand, limit uint64) uint64 {
	unit := pick[uint64](r, 1, 8, 64, maxShort*8, chunkBits)
	return max(r.Uint64N(limit+1)/unit*unit+r.Uint64N(5), 2) - 2
}

// texture returns n bytes of a kind that calls for one form or another.
func texture(r *rand.Rand, n int) []byte {
	m, size := make(model, n), uint64(n)*8
	if n == 0 {
		return m
	}
	switch r.IntN(8) {
	case 0:
	case 1:
		return bytes.Repeat([]byte{0xff}, n)
	case 2:
		for i := range m {
			m[i] = byte(r.Uint32())
		}
	case 3:
		longest := pick[uint64](r, 8, 100, 3000)
		for at := r.Uint64N(size); at < size; at += r.Uint64N(pick[uint64](r, 100, 2000)) {
			for end := min(size, at+1+r.Uint64N(longest)); at < end; at++ {
				m.setBit(at, true)
			}
		}
	default:
		for range pick(r, 1, 5, 40, crowd-1, crowd+1, 700, 3000, maxArray+100) * (n + 64) / chunkBytes {
			m.setBit(r.Uint64N(size), true)
		}
	}
	return m
}

// patchwork returns n bytes with a texture for each chunk.
func patchwork(r *rand.Rand, n int) model {
	var m model
	for len(m) < n {
		m = append(m, texture(r, min(chunkBytes, n-len(m)))...)
	}
	return m
}

// check fails unless b equals m and is well formed.
func check(t *testing.T, b *Bitmap, m model) {
	t.Helper()
	if b.Len() != uint64(len(m)) || b.Count() != m.count() {
		t.Fatalf("length %d and count %d, want %d and %d", b.Len(), b.Count(), len(m), m.count())
	}
	if !bytes.Equal(b.AppendRange(nil, 0, b.Len()), m) {
		t.Fatal("bytes differ from the model")
	}
	if p, ok := b.short, b.long == nil; ok != (len(m) <= maxShort) || (ok && !bytes.Equal(p, m)) {
		t.Fatalf("short bytes %x, %v at length %d", p, ok, len(m))
	}
	checkDirectory(t, b)
}

func checkDirectory(t *testing.T, b *Bitmap) {
	t.Helper()
	if err := b.view().Verify(); err != nil {
		t.Fatal(err)
	}
	if b.long == nil {
		return
	}
	var end uint64
	for i := range b.long.pieces.Len() {
		e := b.long.pieces.At(i)
		c := e.Cell.Get()
		first, last := chunkStart(e.First), chunkEnd(e.First)
		if listed(e) {
			first, last = chunkStart(c.list[0]), chunkEnd(c.list[len(c.list)-1])
		}
		switch {
		case e.First < end || e.First != first || e.Last != last:
			t.Fatalf("piece %d has extent %d to %d after %d", i, e.First, e.Last, end)
		case e.Count == 0 || uint64(e.Count) != c.countRange(e.First, e.Last):
			t.Fatalf("piece %d has the wrong count %d", i, e.Count)
		case len(c.list) > maxList || len(c.Encode(nil)) > 1+chunkBytes:
			t.Fatalf("piece %d is too large", i)
		}
		end = e.Last + 1
	}
}

// shelf stands in for the store.
type shelf struct{ piecetest.Shelf }

// reopen saves b and returns it as it would be after a restart.
func (s *shelf) reopen(t *testing.T, b *Bitmap) (thawed Bitmap) {
	t.Helper()
	s.Reopen(t, b.view(), thawed.view())
	return thawed
}

func (s *shelf) lose() { s.Unreadable = func(piece.ID) bool { return true } }

func (b *Bitmap) view() *view { return (*view)(b) }
