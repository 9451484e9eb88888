package bitmap

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

func TestColdAccessReadsOnePiece(t *testing.T) {
	store := new(shelf)
	value := slices.Concat(bytes.Repeat([]byte{0xff}, 3*chunkBytes), bytes.Repeat([]byte("Z"), 9*chunkBytes))
	b := store.reopen(t, new(FromBytes(value)))
	steps := []struct {
		name  string
		reads int
		do    func()
	}{
		{"counting whole pieces", 0, func() { b.CountRange(chunkBits, 7*chunkBits-1) }},
		{"cloning and freezing", 0, func() { new(b.Clone()).Freeze() }},
		{"skipping full pieces", 1, func() { b.Find(false, 0, MaxOffset) }},
		{"reading a bit", 1, func() { b.Bit(5 * chunkBits) }},
		{"writing a bit", 1, func() { b.SetBit(6*chunkBits, true) }},
	}
	for _, step := range steps {
		store.reads = 0
		if step.do(); store.reads != step.reads {
			t.Errorf("%s read %d pieces, want %d", step.name, store.reads, step.reads)
		}
	}
}

func TestHeldFollowsUnsavedPieces(t *testing.T) {
	b := FromBytes(bytes.Repeat([]byte("Z"), 10*chunkBytes))
	if b.Held() != b.Footprint() {
		t.Errorf("a new value holds %d of its %d bytes", b.Held(), b.Footprint())
	}
	b.Freeze()
	frozen := b.Held()
	b.SetBit(1, true)
	b.SetRange(7, []byte("ZZ"))
	if frozen > 500+10*piece.CellSize || b.Held() != frozen {
		t.Errorf("held %d once frozen, and %d after writes that change nothing", frozen, b.Held())
	}
	for i := range uint64(100) {
		b.Clone()
		b.SetBit(i*8, true)
	}
	if got := b.Held() - frozen; got < chunkBytes || got > chunkBytes+200 {
		t.Errorf("one changed piece holds %d bytes", got)
	}
}

func TestDetachedNeedsNoSource(t *testing.T) {
	store, m := new(shelf), patchwork(seeded(3), 9*chunkBytes)
	b := store.reopen(t, new(FromBytes(m)))
	detached, _ := b.Detach(0, b.Len(), nil)
	b.SetRange(0, bytes.Repeat([]byte("Z"), len(m)))
	store.evict()
	store.broken = true
	check(t, &detached, m)
}

func TestConcurrentReaders(t *testing.T) {
	store, m := new(shelf), patchwork(seeded(5), 12*chunkBytes)
	b := store.reopen(t, new(FromBytes(m)))
	var group sync.WaitGroup
	for reader := range 4 {
		group.Go(func() {
			for i := range uint64(24) {
				if reader == 0 {
					b.Freeze()
					store.evict()
				}
				clone := b.Clone()
				clone.SetBit(i*chunkBits/2, !b.Bit(i*chunkBits/2))
				detached, _ := b.Detach(0, b.Len(), nil)
				if CountCombined(Xor, &b, &clone) != 1 || b.Footprint() == 0 ||
					!bytes.Equal(detached.AppendRange(nil, 0, b.Len()), m) {
					t.Error("a reader saw a changed value")
				}
			}
		})
	}
	group.Wait()
}

func TestEmbeddedPieceStaysHeld(t *testing.T) {
	var b Bitmap
	b.SetBit(100_000, true)
	var group sync.WaitGroup
	group.Go(func() { b.Freeze() })
	b.Clone() // A reader, for the race detector.
	group.Wait()
	for offset := range uint64(3) {
		if b.Held() != b.Footprint() {
			t.Errorf("it holds %d of its %d bytes", b.Held(), b.Footprint())
		}
		b.SetBit(offset, true)
	}
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools take two cycles to empty
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryFollowsSetBits(t *testing.T) {
	r := seeded(1)
	cases := []struct {
		name        string
		bits, bytes int
		offset      func(i int) uint64
	}{
		{"three bits", 3, 400, func(i int) uint64 { return []uint64{20, 30, 888888888}[i] }},
		{"random ids", 200_000, 200_000 * 10, func(int) uint64 { return r.Uint64N(5*365*86400_000) << 22 }},
		{"ascending ids", 200_000, 200_000 * 10, func(i int) uint64 { return uint64(i) << 22 }},
		{"small arrays", 100_000, 100_000 * 7, func(int) uint64 { return r.Uint64N(1000 * chunkBits) }},
		{"large arrays", 200_000, 200_000 * 3, func(int) uint64 { return r.Uint64N(100 * chunkBits) }},
		{"dense", 400_000, 40 * chunkBytes * 105 / 100, func(int) uint64 { return r.Uint64N(40 * chunkBits) }},
	}
	for _, c := range cases {
		before := heapInUse()
		var b Bitmap
		for i := range c.bits {
			b.SetBit(c.offset(i), true)
		}
		heap, size := heapInUse()-before, b.Footprint()
		head, pieces := b.Freeze()
		for _, p := range pieces {
			head = p.Encode(head)
		}
		if size > c.bytes || len(head) > c.bytes {
			t.Errorf("%s: %d bytes in memory and %d encoded, want at most %d", c.name, size, len(head), c.bytes)
		}
		const noise = 16 << 10
		if heap > size*5/4+noise || size > heap*5/4+noise {
			t.Errorf("%s: a footprint of %d for %d bytes of heap", c.name, size, heap)
		}
	}
}

func TestDecodeRefusesMalformedPieces(t *testing.T) {
	for name, data := range map[string][]byte{
		"nothing":          nil,
		"no body":          {tagDense},
		"unknown form":     {9, 1},
		"ragged list":      {tagList, 1, 2, 3},
		"repeat in a list": append([]byte{tagList}, make([]byte, 16)...),
		"offset too high":  {tagList, 0, 0, 0, 0, 0, 0, 0, 0x80},
		"ragged array":     {tagArray, 1, 0, 2},
		"unsorted array":   {tagArray, 2, 0, 1, 0},
		"touching runs":    {tagRuns, 0, 0, 1, 0, 2, 0, 1, 0},
		"run past the end": {tagRuns, 0xff, 0xff, 1, 0},
		"too many bytes":   append([]byte{tagDense}, make([]byte, chunkBytes+1)...),
	} {
		if new(content).Decode(data) == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestThawRefusesMalformedHeads(t *testing.T) {
	head, pieces := new(FromBytes(patchwork(seeded(2), 9*chunkBytes))).Freeze()
	refs := slices.Repeat([]piece.Ref{{Source: new(shelf), ID: 1}}, len(pieces))
	refuses := func(name string, head []byte, refs []piece.Ref) {
		if _, err := Thaw(head, refs); err == nil {
			t.Errorf("%s: no error for %x", name, head)
		}
	}
	for n := range head {
		refuses("cut short", head[:n], refs)
	}
	refuses("a piece is missing", head, refs[1:])
	refuses("short with pieces", []byte{headShort}, refs)
	refuses("short but long", append([]byte{headShort}, make([]byte, MaxShort+1)...), nil)
	refuses("long but short", []byte{headLong, 5}, nil)
	refuses("piece past the end", []byte{headLong, 0xff, 1, 1, 1, 0}, refs[:1])
	refuses("empty piece", []byte{headLong, 0xff, 1, 0, 0, 0}, refs[:1])
}
