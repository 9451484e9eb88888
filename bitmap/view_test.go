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
		{"cloning and freezing", 0, func() { new(b.Clone()).view().Freeze(new(piece.Manifest)) }},
		{"skipping full pieces", 1, func() { b.Find(false, 0, MaxOffset) }},
		{"reading a bit", 1, func() { b.Bit(5 * chunkBits) }},
		{"writing a bit", 1, func() { b.SetBit(6*chunkBits, true) }},
	}
	for _, step := range steps {
		store.Reads = 0
		if step.do(); store.Reads != step.reads {
			t.Errorf("%s read %d pieces, want %d", step.name, store.Reads, step.reads)
		}
	}
}

func TestHeldFollowsUnsavedPieces(t *testing.T) {
	b := FromBytes(bytes.Repeat([]byte("Z"), 10*chunkBytes))
	if b.view().Held() != b.Footprint() {
		t.Errorf("a new value holds %d of its %d bytes", b.view().Held(), b.Footprint())
	}
	b.view().Freeze(new(piece.Manifest))
	frozen := b.view().Held()
	b.SetBit(1, true)
	b.SetRange(7, []byte("ZZ"))
	if frozen > 500+10*piece.CellSize || b.view().Held() != frozen {
		t.Errorf("held %d once frozen, and %d after writes that change nothing", frozen, b.view().Held())
	}
	for i := range uint64(100) {
		b.Clone()
		b.SetBit(i*8, true)
	}
	if got := b.view().Held() - frozen; got < chunkBytes || got > chunkBytes+200 {
		t.Errorf("one changed piece holds %d bytes", got)
	}
}

func TestDetachedNeedsNoSource(t *testing.T) {
	store, m := new(shelf), patchwork(seeded(3), 9*chunkBytes)
	b := store.reopen(t, new(FromBytes(m)))
	detached, _ := b.view().Detach(0, b.Len(), nil)
	b.SetRange(0, bytes.Repeat([]byte("Z"), len(m)))
	store.Evict()
	store.lose()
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
					b.view().Freeze(new(piece.Manifest))
					store.Evict()
				}
				clone := b.Clone()
				clone.SetBit(i*chunkBits/2, !b.Bit(i*chunkBits/2))
				detached, _ := b.view().Detach(0, b.Len(), nil)
				if CountCombined(Xor, &b, &clone) != 1 || b.Footprint() == 0 ||
					!bytes.Equal(detached.AppendRange(nil, 0, b.Len()), m) {
					t.Error("a reader saw a changed value")
				}
			}
		})
	}
	group.Wait()
}

func TestPackedPieceStaysHeld(t *testing.T) {
	var b Bitmap
	b.SetBit(100_000, true)
	var group sync.WaitGroup
	group.Go(func() { b.view().Pack(nil, piece.OnDisk) })
	b.Clone() // A reader, for the race detector.
	group.Wait()
	for offset := range uint64(3) {
		if b.view().Held() != b.Footprint() {
			t.Errorf("it holds %d of its %d bytes", b.view().Held(), b.Footprint())
		}
		b.SetBit(offset, true)
	}
}

func TestSmallValuesSurvivePacking(t *testing.T) {
	r, forms := seeded(7), map[byte]bool{}
	var unpacked Bitmap
	for range 3000 {
		m := make(model, pick(r, 3, maxShort+1, 300, piece.MaxPacked-3, piece.MaxPacked, 625, 3*chunkBytes))
		reach := pick(r, 200, 8*len(m))
		for range pick(r, 0, 1, 20, crowd-1, 100, 2000) {
			m.setBit(uint64(8*len(m)-1-r.IntN(min(reach, 8*len(m)))), true)
		}
		b, into := FromBytes(m), pick(r, piece.InMemory, piece.OnDisk)
		packed, ok := b.view().Pack([]byte("x"), into)
		if !ok {
			if b.Count() < crowd || b.Len() <= piece.MaxPacked-3 {
				t.Fatalf("%d bits in %d bytes are not packed", b.Count(), b.Len())
			}
			continue
		}
		before := unpacked.Clone()
		if r.IntN(2) == 0 {
			before = FromBytes(before.AppendRange(nil, 0, before.Len()))
			unpacked = FromBytes(before.AppendRange(nil, 0, before.Len()))
		}
		then := model(before.AppendRange(nil, 0, before.Len()))
		if err := unpacked.view().Unpack(packed[1:]); err != nil || len(packed) > 1+piece.MaxPacked {
			t.Fatalf("%d packed bytes: %v", len(packed)-1, err)
		}
		forms[packed[1]] = true
		check(t, &unpacked, m)
		check(t, &before, then)
	}
	if len(forms) != 3 {
		t.Errorf("only the forms %v", forms)
	}
}

func TestJobsSpillWhatTheyBuild(t *testing.T) {
	store, m := new(shelf), model(bytes.Repeat([]byte("Z"), 300*chunkBytes))
	var b, inverse, imported Bitmap
	b.view().SetBits(slices.Collect(new(FromBytes(m[:20*chunkBytes])).Ones(0, MaxOffset)), true, store)
	inverse.view().Combine(Not, []*Bitmap{new(Combine(Not, new(FromBytes(m))))}, store)
	payload, _ := inverse.Export(Portable32, 1<<30)
	if err := imported.view().Import(payload, Portable32, store); err != nil {
		t.Fatal(err)
	}
	for _, result := range []*Bitmap{&b, &inverse, &imported} {
		if held := result.view().Held(); held > 4*chunkBytes {
			t.Errorf("a result of %d bytes holds %d", result.Len(), held)
		}
		check(t, result, m[:result.Len()])
		check(t, new(store.reopen(t, result)), m[:result.Len()])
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
		var store shelf
		head, _ := store.Save(b.view())
		head = append(head, bytes.Join(store.Saved, nil)...)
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

func TestThawRefusesMalformedManifests(t *testing.T) {
	fields, refs := new(shelf).Save(new(FromBytes(patchwork(seeded(2), 9*chunkBytes))).view())
	refuses := func(name string, fields []byte, refs []piece.Ref) {
		if piece.Thaw(new(view), fields, refs) == nil {
			t.Errorf("%s: no error for %x", name, fields)
		}
	}
	for n := range fields {
		refuses("cut short", fields[:n], refs)
	}
	refuses("a piece is missing", fields, refs[1:])
	refuses("short with pieces", []byte{0}, refs)
	refuses("a byte too many", append(fields, 0), refs)
}
