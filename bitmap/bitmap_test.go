package bitmap

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMatchesByteModel(t *testing.T) {
	for seed := range 48 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, store := seeded(seed), new(shelf)
			size := []int{12, maxShort + 2, chunkBytes + 9, 5 * chunkBytes}[seed%4]
			m := patchwork(r, r.IntN(size))
			b := FromBytes(m)
			clone, cloned := b.Clone(), slices.Clone(m)
			for range 100 {
				switch r.IntN(20) {
				case 0:
					b = store.reopen(t, &b)
				case 1:
					store.reopen(t, &b)
					store.Evict()
				case 2:
					check(t, &clone, cloned)
					clone, cloned = b.Clone(), slices.Clone(m)
				case 3:
					b, m, clone, cloned = clone, cloned, b, m
				}
				writeAtRandom(t, r, &b, &m, size)
				readAtRandom(t, r, &b, m)
				check(t, &b, m)
			}
		})
	}
}

func writeAtRandom(t *testing.T, r *rand.Rand, b *Bitmap, m *model, size int) {
	t.Helper()
	offset := nearBoundary(r, uint64(size)*8)
	switch choice := r.IntN(40); {
	case choice == 0:
		*m = patchwork(r, r.IntN(size))
		b.SetBytes(*m)
	case choice < 3:
		b.Grow(offset / 8)
		m.grow(offset / 8)
	case choice < 12:
		p := texture(r, 1+r.IntN(min(size, pick(r, 10, 300, 3*chunkBytes))))
		b.SetRange(offset/8, p)
		m.grow(offset/8 + uint64(len(p)))
		copy((*m)[offset/8:], p)
	case choice < 17:
		last, bit := pick(r, offset+r.Uint64N(200), nearBoundary(r, uint64(size)*8)), r.IntN(2) == 0
		b.Fill(offset, last, bit)
		for at := offset; at <= last; at++ {
			if m.bit(at) != bit {
				m.setBit(at, bit)
			}
		}
	case choice < 25:
		width, value := 1+r.UintN(64), pick(r, 0, r.Uint64(), ^uint64(0))
		b.SetField(offset, width, value)
		for i := range width {
			m.setBit(offset+uint64(i), value>>(width-1-i)&1 == 1)
		}
	default:
		bit, step := r.IntN(2) == 0, pick[uint64](r, 1, 2, 97)
		for range min(size/int(step)+1, pick(r, 1, 1, 150)) {
			if old := b.SetBit(offset, bit); old != m.bit(offset) {
				t.Fatalf("SetBit(%d) = %v", offset, old)
			}
			m.setBit(offset, bit)
			offset += step
		}
	}
}

func readAtRandom(t *testing.T, r *rand.Rand, b *Bitmap, m model) {
	t.Helper()
	first := nearBoundary(r, uint64(len(m))*8+70)
	last := nearBoundary(r, min(uint64(len(m))*8+70, first+2*chunkBits))
	if r.IntN(2) == 0 {
		last = first + r.Uint64N(200)
	}
	var ones []uint64
	found := map[bool]uint64{}
	for at, seenZero := first, false; at <= last; at++ {
		if m.bit(at) {
			ones = append(ones, at)
		} else if !seenZero {
			found[false], seenZero = at, true
		}
	}
	if len(ones) > 0 {
		found[true] = ones[0]
	}
	for _, bit := range []bool{false, true} {
		want, wantOK := found[bit]
		if got, ok := b.Find(bit, first, last); got != want || ok != wantOK {
			t.Fatalf("Find(%v, %d, %d) = %d, %v, want %d, %v", bit, first, last, got, ok, want, wantOK)
		}
	}
	if got := b.CountRange(first, last); got != uint64(len(ones)) {
		t.Fatalf("CountRange(%d, %d) = %d, want %d", first, last, got, len(ones))
	}
	if !slices.Equal(slices.Collect(b.Ones(first, last)), ones) {
		t.Fatalf("Ones(%d, %d) differs from the model", first, last)
	}
	slices.Reverse(ones)
	if !slices.Equal(slices.Collect(b.OnesBackward(first, last)), ones) {
		t.Fatalf("OnesBackward(%d, %d) differs from the model", first, last)
	}

	width, field := 1+r.UintN(64), uint64(0)
	for i := range uint64(width) {
		field = field<<1 | uint64(one(m.bit(first+i)))
	}
	if got := b.Field(first, width); got != field || b.Bit(first) != m.bit(first) {
		t.Fatalf("Field(%d, %d) = %x, want %x; Bit = %v", first, width, got, field, b.Bit(first))
	}

	start := min(first/8, uint64(len(m)))
	end := max(start, min(last/8, uint64(len(m))))
	detached, _ := b.view().Detach(start, end-start, nil)
	dirty := bytes.Repeat([]byte{0xaa}, int(end-start)+1)
	if got := detached.AppendRange(dirty[:1], start, end-start); got[0] != 0xaa || !bytes.Equal(got[1:], m[start:end]) {
		t.Fatalf("bytes %d to %d differ from the model", start, end)
	}
}

// scatteredOffset returns an offset anywhere, or in one of a few busy places.
func scatteredOffset(r *rand.Rand) uint64 {
	spread := pick[uint64](r, 200, 3*chunkBits, 100*chunkBits, 1<<61)
	return pick(r, r.Uint64N(spread), 1<<32-100+r.Uint64N(spread), MaxOffset-r.Uint64N(spread))
}

func TestMatchesSetModelAtHugeOffsets(t *testing.T) {
	for seed := range 4 {
		r, store := seeded(seed), new(shelf)
		var b Bitmap
		set := map[uint64]bool{}
		for round := range 8 {
			for range 3000 {
				offset := scatteredOffset(r)
				if old := b.SetBit(offset, true); old != set[offset] {
					t.Fatalf("seed %d: SetBit(%d) = %v", seed, offset, old)
				}
				set[offset] = true
			}
			for _, offset := range slices.Sorted(maps.Keys(set)) {
				if r.IntN(7) < round { // the last round clears all
					b.SetBit(offset, false)
					delete(set, offset)
				}
			}
			checkOffsets(t, r, &b, slices.Sorted(maps.Keys(set)))
			b = store.reopen(t, &b)
		}
	}
}

func checkOffsets(t *testing.T, r *rand.Rand, b *Bitmap, want []uint64) {
	t.Helper()
	checkDirectory(t, b)
	if got := slices.Collect(b.Ones(0, MaxOffset)); !slices.Equal(got, want) || b.Count() != uint64(len(want)) {
		t.Fatalf("%d offsets and count %d differ from the %d of the model", len(got), b.Count(), len(want))
	}
	for range 50 {
		first, last := scatteredOffset(r), scatteredOffset(r)
		first, last = min(first, last), max(first, last)
		i, _ := slices.BinarySearch(want, first)
		j, _ := slices.BinarySearch(want, last+1)
		if got := b.CountRange(first, last); got != uint64(j-i) {
			t.Fatalf("CountRange(%d, %d) = %d, want %d", first, last, got, j-i)
		}
		if got, ok := b.Find(true, first, last); ok != (i < j) || (ok && got != want[i]) {
			t.Fatalf("Find(true, %d, %d) = %d, %v", first, last, got, ok)
		}
		zero := first
		for ; i < j && want[i] == zero; i++ {
			zero++
		}
		if got, ok := b.Find(false, first, last); ok != (zero <= last) || (ok && got != zero) {
			t.Fatalf("Find(false, %d, %d) = %d, %v", first, last, got, ok)
		}
	}
}

func TestHighestOffsets(t *testing.T) {
	var b Bitmap
	b.SetField(MaxOffset-63, 64, ^uint64(0))
	b.SetRange(b.Len()-100, bytes.Repeat([]byte{0xff}, 90))
	b = new(shelf).reopen(t, &b)
	if b.Len() != 1<<60 || b.Count() != 784 || b.Field(MaxOffset-3, 8) != 0xf0 {
		t.Errorf("length %d, count %d, last bits %x", b.Len(), b.Count(), b.Field(MaxOffset-3, 8))
	}
	if offset, ok := b.Find(false, MaxOffset-63, MaxOffset); ok {
		t.Errorf("found a zero at %d", offset)
	}
	if got := CountCombined(Not, &b); got != 1<<63-784 {
		t.Errorf("NOT has %d bits", got)
	}
}

// Filling a chunk and emptying it again takes it through every form.
func TestChunkChangesForm(t *testing.T) {
	ascending, combed := make([]int, chunkBits), make([]int, chunkBits)
	for i := range ascending {
		ascending[i], combed[i] = i, i*8%chunkBits+i*8/chunkBits
	}
	for _, order := range [][]int{seeded(1).Perm(chunkBits), ascending, combed} {
		var b Bitmap
		var m model
		for _, bit := range []bool{true, false} {
			for i, at := range order {
				b.SetBit(chunkBits+uint64(at), bit)
				m.setBit(chunkBits+uint64(at), bit)
				if i%1021 == 0 || i == chunkBits-1 {
					check(t, &b, m)
				}
				if size := b.Footprint(); size > min(1000+16*int(b.Count()), 14000) {
					t.Fatalf("%d bits take %d bytes", b.Count(), size)
				}
			}
			if size := b.Footprint(); size > 500 {
				t.Errorf("a chunk that is all %v takes %d bytes", bit, size)
			}
		}
	}
}

func TestFindsTheEndOfARun(t *testing.T) {
	var b Bitmap
	b.SetRange(2*chunkBytes-1000, bytes.Repeat([]byte{0xff}, 1001))
	if got, _ := b.Find(false, 2*chunkBits-10, MaxOffset); got != 2*chunkBits+8 {
		t.Errorf("Find = %d", got)
	}
}

func TestSteadyWorkAllocatesNothing(t *testing.T) {
	for _, size := range []int{4, maxShort, 3 * chunkBytes} {
		value := bytes.Repeat([]byte("Z"), size)
		b, buf := FromBytes(value), make([]byte, 0, size)
		allocs := testing.AllocsPerRun(10, func() {
			if size <= maxShort {
				b.SetBytes(value)
				CountCombined(One, &b, &b)
			}
			b.SetBit(9, !b.Bit(9))
			b.SetField(3, 20, b.Field(3, 20)+1)
			b.Find(false, 1, b.CountRange(1, 30))
			buf = b.AppendRange(buf[:0], 0, b.Len())
		})
		if allocs != 0 {
			t.Errorf("%v allocations at %d bytes", allocs, size)
		}
	}
}

func TestEmptyWriteChangesNothing(t *testing.T) {
	b := FromBytes([]byte("Z"))
	b.SetRange(1000, nil)
	check(t, &b, model("Z"))
	if b.view().Held() != b.Footprint() || b.view().Held() != cap(b.short) {
		t.Errorf("one byte holds %d, with a footprint of %d", b.view().Held(), b.Footprint())
	}
}
