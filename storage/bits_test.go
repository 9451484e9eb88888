package storage

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/types/stringtype"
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
		f.write(func(tx *Tx) error { return ignore(stringtype.SetBits(tx.Key([]byte("k")), offsets, true)) }, "k")
	}
	var memory int64
	f.write(func(tx *Tx) error { memory = int64(Footprint(tx.Key([]byte("k")))); return nil }, "k")
	f.must(f.Checkpoint())
	file := f.databaseFileBytes() - empty
	t.Logf("an id takes %.1f bytes in memory and %.1f in the file", float64(memory)/ids, float64(file)/ids)
	if min(memory, file) < 4*ids || max(memory, file) > 16*ids {
		t.Error("want 4 to 16 bytes")
	}
}

func (f *fixture) databaseFileBytes() int64 {
	f.t.Helper()
	info, err := os.Stat(filepath.Join(f.dir, folder.DatabaseFile))
	f.must(err)
	return info.Size()
}
