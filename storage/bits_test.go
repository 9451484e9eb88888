package storage

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestTimeOrderedIDsAreSmall(t *testing.T) {
	const ids, batch, fiveYears = 1_000_000, 20, 5 * 365 * 24 * 3600 * 1000
	f, r := newFixture(t, Options{Sync: SyncEverySecond}), rand.New(rand.NewPCG(1, 2))
	f.must(f.Checkpoint())
	empty, offsets := f.databaseFileBytes(), make([]uint64, batch)
	for range ids / batch {
		for i := range offsets {
			offsets[i] = r.Uint64N(fiveYears) << 22
		}
		f.write(func(tx *Tx) error { return ignore(tx.SetBits([]byte("k"), offsets, true)) }, "k")
	}
	var memory int64
	f.write(func(tx *Tx) error { memory = int64(tx.Footprint([]byte("k"))); return nil }, "k")
	f.must(f.Checkpoint())
	file := f.databaseFileBytes() - empty
	t.Logf("an id takes %.1f bytes in memory and %.1f in the file", float64(memory)/ids, float64(file)/ids)
	if min(memory, file) < 4*ids || max(memory, file) > 16*ids {
		t.Error("want 4 to 16 bytes")
	}
}

func (f *fixture) databaseFileBytes() int64 {
	f.t.Helper()
	info, err := os.Stat(filepath.Join(f.dir, databaseFile))
	f.must(err)
	return info.Size()
}
