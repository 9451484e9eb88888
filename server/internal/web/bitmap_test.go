package web

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
)

func TestDensityMapAgreesWithTheOffsets(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(3, 4))
	for width := range 64 {
		f.do("DEL", "bits")
		offsets := []uint64{bitmap.MaxOffset >> width}
		for range 100 {
			offsets = append(offsets, random.Uint64N(offsets[0]+1))
		}
		slices.Sort(offsets)
		offsets = slices.Compact(offsets)
		for _, offset := range offsets {
			f.do("SETBIT", "bits", offset, 1)
		}
		v := f.newView(f.request(""))
		b := v.bitmap([]byte("bits"), v.entry([]byte("bits")))
		if v.err != nil || len(b.Map.Cells) > mapCells || b.Map.Set != uint64(len(offsets)) || !slices.Equal(b.Offsets, offsets[:min(shownBits, len(offsets))]) {
			t.Fatalf("width %d: %d cells hold %d of %d bits, %v", width, len(b.Map.Cells), b.Map.Set, len(offsets), v.err)
		}
		for _, c := range b.Map.Cells {
			within := slices.DeleteFunc(slices.Clone(offsets), func(offset uint64) bool { return offset < c.First || offset > c.Last })
			if c.Set != uint64(len(within)) || (c.Shade == 0) != (c.Set == 0) || c.Shade > shades {
				t.Fatalf("width %d: %+v holds %d", width, c, len(within))
			}
		}
	}
}

func TestZoomReachesSingleBits(t *testing.T) {
	f := newFixture(t)
	f.do("BITMAP.ADD", "bits", 7, uint64(bitmap.MaxOffset))
	d := f.get("key?name=bits").shows("Set bits 2", "too long for Redis")
	for range 6 {
		cells := d.all(`<a href="([^"]*)"><rect`)
		d = f.get(cells[len(cells)-1])
	}
	d.shows("A cell is one bit", "First offsets 9223372036854775807", "Zoom out")
}

func TestMapMayEndBeforeTheFirstBit(t *testing.T) {
	f := newFixture(t)
	f.do("BITMAP.ADD", "bits", 100, 200)
	f.get("key?name=bits&to=50").shows("offsets 0 to 50, with 0 set")
	f.get("key?name=bits&to=150").shows("offsets 100 to 150, with 1 set")
	f.get("key?name=bits&from=300").shows("offsets 300 to 300, with 0 set")
}

func TestStringsWithoutAMap(t *testing.T) {
	f := newFixture(t)
	f.do("SETBIT", "zeros", 1_000_000, 0)
	f.do("MSET", "empty", "", "text", strings.Repeat("签", 10_000))
	f.do("SET", "binary", "A\xe4")
	f.get("key?name=binary").lacks("Start of the value")
	f.get("key?name=zeros").shows("No bit is set")
	f.get("key?name=empty").shows("No bit is set")
	f.get("key?name=text").shows("Start of the value " + strings.Repeat("签", shownLength/3) + " Set bits")
}

func TestMapOfALargeBitmapLoadsLittle(t *testing.T) {
	f := newFixture(t)
	f.do("SET", "dense", strings.Repeat("\xaa", 16<<20))
	f.restart()
	f.get("key?name=dense").shows("Set bits 67,108,864 50% of its bits", "A cell is 131,072 bits")
	if used := f.store.Stats().UsedMemory; used > 1<<20 {
		t.Errorf("%d bytes are in memory", used)
	}
}
