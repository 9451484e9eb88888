package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

func unwatched(_, _ int64) {}

func (f *fixture) takeBackup() []byte {
	f.t.Helper()
	snapshot, err := f.Snapshot()
	f.must(err)
	file, err := io.ReadAll(snapshot)
	f.must(errors.Join(err, snapshot.Close()))
	if int64(len(file)) != snapshot.Size() {
		f.t.Fatalf("read %d bytes of %d", len(file), snapshot.Size())
	}
	return file
}

// restore carries on with a store made from backup.
func (f *fixture) restore(file []byte) {
	f.t.Helper()
	f.must(f.Close())
	f.dir = filepath.Join(f.t.TempDir(), "restored")
	f.must(backup.Restore(f.t.Context(), f.dir, bytes.NewReader(file), unwatched))
	f.open()
}

func (f *fixture) expectValues(want map[string]string) {
	f.t.Helper()
	if size := f.size(0); size != int64(len(want)) {
		f.t.Fatalf("%d keys, want %d", size, len(want))
	}
	for key, value := range want {
		f.must(run(f.tx, 0, Read, func(tx *Tx) error {
			got, _, err := contents(tx, key)
			if string(got) != value {
				f.t.Errorf("%s has %d other bytes", key, len(got))
			}
			return err
		}, key))
	}
}

func incompressible(r *rand.Rand, size int) string {
	value := make([]byte, size)
	for i := range value {
		value[i] = byte(r.Uint32())
	}
	return string(value)
}

func TestSoakDamagedBackups(t *testing.T) {
	f, r := newFixture(t, Options{}), rand.New(rand.NewPCG(1, 1))
	want := map[string]string{"short": "a telltale value", "long": incompressible(r, 100_000)}
	for key, value := range want {
		f.put(key, value, 0)
	}
	sound := f.takeBackup()

	// A database that was damaged before it was wrapped has a right checksum.
	const backupName, backupMagic, backupHeader, backupChecksum = "bitroll backup ", "bitroll backup 1", 24, 8
	database := bytes.ReplaceAll(sound[backupHeader:len(sound)-backupChecksum], []byte("telltale"), []byte("tellTale"))
	wrapped, _ := backup.Wrap(bytes.NewReader(database), int64(len(database)))
	rewrapped, _ := io.ReadAll(wrapped)
	bad := map[string][]byte{"extended": append(slices.Clone(sound), 0), "unwrapped": database, "damaged within": rewrapped}
	places := []int{0, len(backupName), len(backupMagic), backupHeader - 1, backupHeader, len(sound) - backupChecksum, len(sound) - 1}
	for len(places) < 20 || os.Getenv("BITROLL_SOAK") != "" && len(places) < 500 {
		places = append(places, r.IntN(len(sound)))
	}
	for _, at := range places {
		flipped := slices.Clone(sound)
		flipped[at] ^= 1 << r.IntN(8)
		bad[fmt.Sprint("flipped at ", at)], bad[fmt.Sprint("cut at ", at)] = flipped, sound[:at]
	}
	dir := t.TempDir()
	for name, file := range bad {
		if err := backup.Restore(t.Context(), dir, bytes.NewReader(file), unwatched); !errors.Is(err, backup.ErrBadBackup) {
			t.Errorf("%s: %v", name, err)
		}
		if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != folder.LockFile {
			t.Fatalf("%s left %v", name, left)
		}
	}
	f.restore(sound)
	f.expectValues(want)
}

func TestRestoreNeverOverwrites(t *testing.T) {
	f := newFixture(t, Options{})
	file := f.takeBackup()
	if err := backup.Restore(t.Context(), f.dir, bytes.NewReader(file), unwatched); !errors.Is(err, ErrInUse) {
		t.Errorf("an open folder: %v", err)
	}
	for _, name := range []string{folder.DatabaseFile, "journal.0", "journal.1"} {
		dir := t.TempDir()
		f.must(os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		err := backup.Restore(t.Context(), dir, bytes.NewReader(file), unwatched)
		if kept, _ := os.ReadFile(filepath.Join(dir, name)); !errors.Is(err, backup.ErrOccupied) || string(kept) != "mine" {
			t.Errorf("%s: %v, and it holds %q", name, err, kept)
		}
	}
}

func TestRestoredStoreIsItsOwn(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("fleeting", "1", f.clock.Load()+1000)
	f.put("deleted", "a telltale value", 0)
	f.must(f.Checkpoint())
	f.write(func(tx *Tx) error { tx.Key([]byte("deleted")).Delete(); return nil }, "deleted")
	file := f.takeBackup()
	if bytes.Contains(file, []byte("telltale")) {
		t.Error("the backup holds a deleted value")
	}
	original := f.disk.State().Database
	f.restore(file)
	if f.disk.State().Database == original {
		t.Error("the original's journal would pass for the copy's")
	}
	f.expectValues(map[string]string{"fleeting": "1"})
	f.clock.Add(2000)
	eventually(t, "the key expires unasked", func() bool { return f.size(0) == 0 })
}

func TestSnapshotLeavesNothingBehind(t *testing.T) {
	f := newFixture(t, Options{})
	snapshot, err := f.Snapshot()
	f.must(err)
	if _, err := f.Snapshot(); !errors.Is(err, errSnapshotOpen) {
		t.Errorf("a second snapshot: %v", err)
	}
	killed := f.image()
	f.must(snapshot.Close())
	f.must(Recover(killed, 1, false))

	full := newFixture(t, Options{CheckpointBytes: 1 << 60})
	if _, err := full.Snapshot(); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("without room for the journal: %v", err)
	}
	full.put("still", "writable", 0)
	for _, dir := range []string{f.dir, killed, full.dir} {
		if _, err := os.Stat(filepath.Dir(backup.Draft(dir).File())); err == nil {
			t.Errorf("%s still has its draft", dir)
		}
	}
}
