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
)

func unwatched(_, _ int64) {}

func (f *fixture) backup() []byte {
	f.t.Helper()
	snapshot, err := f.Snapshot()
	f.must(err)
	backup, err := io.ReadAll(snapshot)
	f.must(errors.Join(err, snapshot.Close()))
	if int64(len(backup)) != snapshot.Size() {
		f.t.Fatalf("read %d bytes of %d", len(backup), snapshot.Size())
	}
	return backup
}

// restore carries on with a store made from backup.
func (f *fixture) restore(backup []byte) {
	f.t.Helper()
	f.must(f.Close())
	f.dir = filepath.Join(f.t.TempDir(), "restored")
	f.must(Restore(f.t.Context(), f.dir, bytes.NewReader(backup), unwatched))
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
	sound := f.backup()

	// A database that was damaged before it was wrapped has a right checksum.
	database := bytes.ReplaceAll(sound[backupHeader:len(sound)-backupChecksum], []byte("telltale"), []byte("tellTale"))
	wrapped, _ := wrapBackup(bytes.NewReader(database), int64(len(database)))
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
	for name, backup := range bad {
		if err := Restore(t.Context(), dir, bytes.NewReader(backup), unwatched); !errors.Is(err, ErrBadBackup) {
			t.Errorf("%s: %v", name, err)
		}
		if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != lockFile {
			t.Fatalf("%s left %v", name, left)
		}
	}
	f.restore(sound)
	f.expectValues(want)
}

func TestRestoreNeverOverwrites(t *testing.T) {
	f := newFixture(t, Options{})
	backup := f.backup()
	if err := Restore(t.Context(), f.dir, bytes.NewReader(backup), unwatched); !errors.Is(err, ErrInUse) {
		t.Errorf("an open folder: %v", err)
	}
	for _, name := range []string{databaseFile, "journal.0", "journal.1"} {
		dir := t.TempDir()
		f.must(os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		err := Restore(t.Context(), dir, bytes.NewReader(backup), unwatched)
		if kept, _ := os.ReadFile(filepath.Join(dir, name)); !errors.Is(err, ErrOccupied) || string(kept) != "mine" {
			t.Errorf("%s: %v, and it holds %q", name, err, kept)
		}
	}
}

func TestRestoredStoreIsItsOwn(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("fleeting", "1", f.clock.Load()+1000)
	f.put("deleted", "a telltale value", 0)
	f.must(f.Checkpoint())
	f.write(func(tx *Tx) error { tx.Delete([]byte("deleted")); return nil }, "deleted")
	backup := f.backup()
	if bytes.Contains(backup, []byte("telltale")) {
		t.Error("the backup holds a deleted value")
	}
	original := f.disk.State().Database
	f.restore(backup)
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
	f.must(recoverFolder(t.Context(), killed))

	full := newFixture(t, Options{CheckpointBytes: 1 << 60})
	if _, err := full.Snapshot(); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("without room for the journal: %v", err)
	}
	full.put("still", "writable", 0)
	for _, dir := range []string{f.dir, killed, full.dir} {
		if _, err := os.Stat(draft{dir}.dir()); err == nil {
			t.Errorf("%s still has its draft", dir)
		}
	}
}
