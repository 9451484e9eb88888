package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/types/settype"
)

// newWastefulFolder returns a killed store's folder, most of whose file was
// deleted or flushed, and what is left in it.
func newWastefulFolder(f *fixture) (dir string, kept map[string]string) {
	r, kept := rand.New(rand.NewPCG(2, 2)), map[string]string{}
	doomed := func(size int) string { return strings.Repeat("forgotten"+incompressible(r, 91), size/100) }
	f.put("flushed", doomed(1<<20), 0)
	f.must(f.Checkpoint())
	f.flushAll()
	for i := range 100 {
		key, size := fmt.Sprint(i), 100+i%2*30_000
		kept[key] = incompressible(r, size/10)
		f.put(key, kept[key], 0)
		f.put("forgotten"+key, doomed(size), 0)
	}
	f.must(f.Checkpoint())
	for key := range kept {
		f.remove("forgotten" + key)
	}
	return f.image(), kept
}

func (f *fixture) flushAll() {
	f.t.Helper()
	f.tx.DeclareDatabase(0, Write)
	f.must(f.tx.Run(0, func() error { f.tx.Flush(0); return nil }))
}

func (f *fixture) remove(key string) {
	f.t.Helper()
	f.write(func(tx *Tx) error { tx.Key([]byte(key)).Delete(); return nil }, key)
}

func (f *fixture) moveTo(dir string) {
	f.t.Helper()
	f.must(f.Close())
	f.dir = dir
	f.open()
}

func TestCompactKeepsOnlyWhatLives(t *testing.T) {
	f := newFixture(t, Options{})
	dir, kept := newWastefulFolder(f)
	sizes, err := backup.Compact(t.Context(), dir, Recover, unwatched)
	f.must(err)
	file, err := os.ReadFile(filepath.Join(dir, folder.DatabaseFile))
	f.must(err)
	if sizes.After != int64(len(file)) || sizes.After > sizes.Before/5 {
		t.Errorf("%+v, and the file has %d bytes", sizes, len(file))
	}
	if bytes.Contains(file, []byte("forgotten")) {
		t.Error("deleted data is still in the file")
	}
	f.moveTo(dir)
	f.expectValues(kept)
	kept["new"] = incompressible(rand.New(rand.NewPCG(3, 3)), 100_000)
	f.put("new", kept["new"], 0)
	f.restart()
	f.expectValues(kept)
}

func TestInterruptedCompaction(t *testing.T) {
	f := newFixture(t, Options{})
	dir, kept := newWastefulFolder(f)
	var images []string
	for stopAt := int64(1); ; stopAt *= 2 {
		ctx, cancel := context.WithCancel(t.Context())
		var steps int64
		_, err := backup.Compact(ctx, dir, Recover, func(_, _ int64) {
			if steps++; steps == stopAt {
				image := filepath.Join(t.TempDir(), "killed")
				f.must(os.CopyFS(image, os.DirFS(dir)))
				images = append(images, image)
				cancel()
			}
		})
		cancel()
		if err == nil {
			break
		} else if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	if len(images) < 4 {
		t.Fatalf("only %d interruptions", len(images))
	}
	for i, image := range append(images, dir) {
		if i%2 == 0 {
			_, err := backup.Compact(t.Context(), image, Recover, unwatched)
			f.must(err)
		}
		f.moveTo(image)
		f.expectValues(kept)
	}
}

func TestCompactLeavesADamagedFileAlone(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("key", "a telltale value", 0)
	f.must(f.Close())
	path := filepath.Join(f.dir, folder.DatabaseFile)
	file, err := os.ReadFile(path)
	f.must(err)
	file = bytes.ReplaceAll(file, []byte("telltale"), []byte("tellTale"))
	f.must(os.WriteFile(path, file, 0o600))
	_, err = backup.Compact(t.Context(), f.dir, Recover, unwatched)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || !bytes.Equal(after, file) {
		t.Errorf("error %v; the file is the same: %t", err, bytes.Equal(after, file))
	}
}

func TestNewFolderIsSmall(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("key", "value", 0)
	f.must(errors.Join(f.tx.Sync(), f.Checkpoint()))
	if size, err := folderSize(f.dir); err != nil || size >= 5e6 {
		t.Errorf("%d bytes, %v", size, err)
	}
}

func TestSoakChurnLevelsOff(t *testing.T) {
	rounds := 24
	if os.Getenv("BITROLL_SOAK") != "" {
		rounds = 600
	}
	for name, churn := range churns() {
		t.Run(name, func(t *testing.T) {
			f, r := newFixture(t, Options{Sync: SyncEverySecond}), rand.New(rand.NewPCG(4, 4))
			var used, sizes []int64
			for round := range rounds {
				churn(f, r, round)
				f.must(f.Checkpoint())
				size, err := folderSize(f.dir)
				f.must(err)
				used, sizes = append(used, f.disk.Size()), append(sizes, size)
			}
			// Each journal file may yet zero 1 MB ahead, which could hide a slow
			// leak, so the database's pages are held to a bound without that slack.
			for slack, series := range map[int64][]int64{0: used, 2 << 20: sizes} {
				if early, late := series[rounds/3], slices.Max(series); late > early+early/3+slack {
					t.Errorf("grew from %d to %d bytes: %v", early, late, series)
				}
			}
		})
	}
}

// churns each replace all their data in a round, under new names.
func churns() map[string]func(f *fixture, r *rand.Rand, round int) {
	name := func(round, i int) string { return fmt.Sprintf("%04d:%04d", round, i) }
	replace := func(keys, size int) func(*fixture, *rand.Rand, int) {
		return func(f *fixture, r *rand.Rand, round int) {
			for i := range keys {
				f.put(name(round, i), incompressible(r, size), 0)
				f.remove(name(round-1, i))
			}
		}
	}
	return map[string]func(*fixture, *rand.Rand, int){
		"short keys":   replace(1000, 20),
		"large values": replace(3, 100_000),
		"sets": func(f *fixture, _ *rand.Rand, round int) {
			var come, gone [][]byte
			for i := range 5000 {
				come, gone = append(come, []byte(name(round, i))), append(gone, []byte(name(round-1, i)))
			}
			f.write(func(tx *Tx) error {
				return errors.Join(ignore(settype.Add(tx.Key([]byte("set")), come)), ignore(settype.Remove(tx.Key([]byte("set")), gone)))
			}, "set")
		},
		"flushes": func(f *fixture, r *rand.Rand, round int) {
			f.flushAll()
			replace(300, 20)(f, r, 2*round)
			f.put("large", incompressible(r, 100_000), 0)
		},
		"expiry": func(f *fixture, r *rand.Rand, round int) {
			for i := range 100 {
				f.put(name(round, i), incompressible(r, 20+i%10/9*20_000), f.clock.Load()+1)
			}
			f.must(f.Checkpoint())
			f.clock.Add(2)
			for expirer := f.newExpirer(); f.size(0) > 0; {
				f.must(expirer.run())
			}
		},
	}
}

func folderSize(dir string) (size int64, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return 0, err
		}
		size += info.Size()
	}
	return size, err
}
