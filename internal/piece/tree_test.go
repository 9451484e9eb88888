package piece_test

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
	"github.com/bitroll/bitroll/internal/wire"
)

// number is a piece that holds one number. Each byte of a patch is added to it.
type number uint64

func (*number) Size() int                  { return 1000 }
func (n *number) Clone() *number           { return new(*n) }
func (n *number) Encode(dst []byte) []byte { return binary.AppendUvarint(dst, uint64(*n)) }

func (n *number) Decode(data []byte) error {
	r := wire.NewReader(data)
	*n = number(r.Uvarint())
	return r.End()
}

func (n *number) Patch(changes []byte) error {
	for _, change := range changes {
		*n += number(change)
	}
	return nil
}

type (
	tree  = piece.Tree[number, *number]
	entry = piece.Entry[number, *number]
)

// item is an entry of the model, which is a plain slice.
type item struct {
	key   uint64
	count uint32
	value number
}

func entriesOf(items []item) (entries []entry) {
	for _, it := range items {
		entries = append(entries, entry{First: it.key, Last: it.key, Count: it.count, Cell: piece.New(new(it.value))})
	}
	return entries
}

func itemOf(e *entry) item { return item{e.First, e.Count, *e.Cell.Get()} }

func counting(n int) (items []item) {
	for i := range n {
		items = append(items, item{uint64(i), 1, number(i)})
	}
	return items
}

func reopen(t *testing.T, shelf *piecetest.Shelf, saved *tree) (thawed tree) {
	t.Helper()
	fields, refs := shelf.Save(saved)
	r := piece.ManifestReader{Reader: wire.NewReader(fields), Refs: refs}
	if thawed.Thaw(&r); r.End() != nil || len(r.Refs) > 0 {
		t.Fatal("the manifest is malformed")
	}
	return thawed
}

func check(t *testing.T, r *rand.Rand, got *tree, want []item) {
	t.Helper()
	var verified, walked []item
	if err := got.Verify(func(e *entry) error { verified = append(verified, itemOf(e)); return nil }); err != nil {
		t.Fatal(err)
	}
	for e := range got.All() {
		walked = append(walked, itemOf(e))
	}
	if !slices.Equal(verified, want) || !slices.Equal(walked, want) || got.Len() != len(want) {
		t.Fatalf("%d entries verified, %d walked and %d counted, want %d", len(verified), len(walked), got.Len(), len(want))
	}
	var before uint64
	for i, it := range want {
		if r.IntN(1+len(want)/50) == 0 {
			rank := r.Uint32N(it.count)
			_, ranked, within := got.AtRank(before + uint64(rank))
			found, _ := got.Find(it.key)
			first, _ := slices.BinarySearchFunc(want, it.key, func(a item, key uint64) int { return int(a.key - key) })
			if itemOf(got.At(i)) != it || got.CountBefore(i) != before || itemOf(ranked) != it || within != int(rank) || found != first {
				t.Fatalf("entry %d is not found by its position, rank and key", i)
			}
		}
		before += uint64(it.count)
	}
	if i, e := got.Find(1 << 63); got.Count() != before || e != nil || i != len(want) {
		t.Fatalf("a count of %d, want %d; past the end is %d, %v", got.Count(), before, i, e)
	}
}

// between returns n items that fit in the place of items[i:j]. Keys may repeat, as
// the scores of a sorted set do.
func between(r *rand.Rand, items []item, i, j, n int) []item {
	low, high := uint64(0), uint64(1<<40)
	if i > 0 {
		low = items[i-1].key
	}
	if j < len(items) {
		high = items[j].key
	}
	fresh := make([]item, n)
	for k := range fresh {
		fresh[k] = item{low + r.Uint64N(high-low+1), 1 + r.Uint32N(9), number(r.Uint32())}
	}
	slices.SortFunc(fresh, func(a, b item) int { return int(a.key - b.key) })
	return fresh
}

func TestTreeAgreesWithASlice(t *testing.T) {
	for seed := range uint64(2) {
		r, shelf := rand.New(rand.NewPCG(seed, 1)), new(piecetest.Shelf)
		var got tree
		var want []item
		for round, scale := range []int{3, 40, 300, 9000, 9000, 300, 3, 0, 0, 0, 3} {
			clone, then := got.Clone(), slices.Clone(want)
			for range 40 {
				i := r.IntN(len(want) + 1)
				j := i + r.IntN(1+min(len(want)-i, r.IntN(2)*max(scale/2, len(want)/(4+4*scale))))
				fresh := between(r, want, i, j, r.IntN(scale+1))
				got.Replace(i, j, entriesOf(fresh)...)
				if want = slices.Replace(want, i, j, fresh...); len(want) == 0 {
					continue
				}
				i = r.IntN(len(want))
				got.Update(i, func(e *entry) {
					if e.Count++; e.Cell.Patchable() {
						_, changes := e.Cell.Patch()
						e.Cell = e.Cell.Patched(slices.Concat(changes, []byte{7}))
					} else {
						*piece.Edit(&e.Cell) += 7
					}
				})
				want[i].count, want[i].value = want[i].count+1, want[i].value+7
				got.Spill(r.IntN(len(want)), shelf)
			}
			if seed%2 == 0 {
				got.Narrow()
			}
			check(t, r, &got, want)
			check(t, r, &clone, then)
			if shelf.Full = len(want) < 2000 && r.IntN(2) == 0; round%3 != 1 {
				got = reopen(t, shelf, &got)
			}
		}
	}
}

func TestOneChangeTouchesAFewPieces(t *testing.T) {
	shelf := new(piecetest.Shelf)
	built := piece.Build(entriesOf(counting(100_000)))
	if held, footprint := built.Held(), built.Footprint(); held != footprint {
		t.Errorf("a new tree holds %d of its %d bytes", held, footprint)
	}
	large := reopen(t, shelf, &built)
	saved, held := len(shelf.Saved), large.Held()
	large.Update(54_321, func(e *entry) { *piece.Edit(&e.Cell)++ })
	if grown := large.Held() - held; grown < 1000 || grown > 32<<10 || large.Held() != large.Footprint() {
		t.Errorf("one change holds %d bytes more, %d of %d in all", grown, large.Held(), large.Footprint())
	}
	fields, _ := shelf.Save(&large)
	if shelf.Reads != 3 || len(shelf.Saved) != saved+3 || len(fields) > 100 || large.Held() != held {
		t.Errorf("one change read %d pieces, and saved %d and a manifest of %d bytes", shelf.Reads, len(shelf.Saved)-saved, len(fields))
	}
}

func TestShrinkingGivesPagesBack(t *testing.T) {
	r, want := rand.New(rand.NewPCG(1, 1)), counting(20_000)
	got := piece.Build(entriesOf(want))
	for len(want) > 100 {
		i := r.IntN(len(want))
		got.Replace(i, i+1)
		want = slices.Delete(want, i, i+1)
	}
	check(t, r, &got, want)
	shelf := new(piecetest.Shelf)
	if held, footprint := got.Held(), got.Footprint(); held != footprint {
		t.Errorf("the tree holds %d of its %d bytes", held, footprint)
	}
	if shelf.Save(&got); len(shelf.Saved) > len(want)+6 {
		t.Errorf("%d entries lie in %d pages", len(want), len(shelf.Saved)-len(want))
	}
}

func TestFaultLeavesTheEntriesAsTheyWere(t *testing.T) {
	r, shelf, want := rand.New(rand.NewPCG(1, 1)), new(piecetest.Shelf), counting(20_000)
	built := piece.Build(entriesOf(want))
	for readable := range 4 {
		got, reads := reopen(t, shelf, &built), shelf.Reads
		shelf.Unreadable = func(piece.ID) bool { return shelf.Reads == reads+readable }
		func() {
			defer func() {
				if fault, _ := recover().(piece.Fault); !errors.Is(fault.Err, piecetest.ErrUnreadable) {
					t.Errorf("no fault after %d reads", readable)
				}
			}()
			got.Replace(50, 19_000)
		}()
		shelf.Unreadable = nil
		check(t, r, &got, want)
	}
}

// The record of a packed value, or of one with a wide root, does not refer to these.
func TestUnsavedPagesAndLonePiecesAreNotShared(t *testing.T) {
	for _, n := range []int{1, 1000} {
		shelf, original := new(piecetest.Shelf), piece.Build(entriesOf(counting(n)))
		clone := original.Clone()
		shelf.Save(&clone)
		shelf.Evict()
		shelf.Unreadable = func(id piece.ID) bool { return n == 1 || id.Height() > 0 }
		check(t, rand.New(rand.NewPCG(1, 1)), &original, counting(n))
	}
}
