package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

func (f *fixture) requireValue(key, want string) {
	f.t.Helper()
	f.must(run(f.tx, 0, Read, func(tx *Tx) error {
		got, _, err := contents(tx, key)
		if string(got) != want {
			f.t.Errorf("%s is %q, want %q", key, got, want)
		}
		return err
	}, key))
}

func xorInto(tx *Tx, dest, source string) error {
	return ignore(stringtype.Combine(bitmap.Xor, tx.Key([]byte(dest)), tx.Keys([][]byte{[]byte(dest), []byte(source)})))
}

// openWithoutJournal opens what the last checkpoint saved.
func openWithoutJournal(t *testing.T, dir string) *Store {
	t.Helper()
	db, err := disk.Open(folder.OS(dir), folder.DatabaseFile)
	if err != nil {
		t.Fatal(err)
	}
	state := db.State()
	state.Journaled = false
	if err := errors.Join(db.SetState(state), db.Close()); err != nil {
		t.Fatal(err)
	}
	store, err := Open(dir, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// savedBytes returns the keys in the database file, and the size of their records and pieces.
func (f *fixture) savedBytes() (keys, size int) {
	f.t.Helper()
	f.must(f.Checkpoint())
	var lists []piece.List
	f.must(f.disk.Range(f.spaces[0].Load().id, 0, 1<<64-1, func(r disk.Record) bool {
		keys, size = keys+1, size+len(r.Key)+len(r.Pieces)+len(r.Value)
		lists = append(lists, append(piece.List(nil), r.Pieces...))
		return true
	}))
	for _, list := range lists {
		for _, id := range list.IDs() {
			f.must(f.disk.ReadPiece(id, func(p []byte) error { size += len(p); return nil }))
		}
	}
	return keys, size
}

func TestThreeFarBitsAreSmall(t *testing.T) {
	f := newFixture(t, Options{})
	for _, offset := range []uint64{20, 30, 888888888} {
		f.setBit("k", offset)
	}
	_, saved := f.savedBytes()
	t.Logf("%d bytes in memory, %d on disk", f.memory.used(), saved)
	if used := f.memory.used(); used == 0 || used >= 1024 || saved == 0 || saved >= 1024 {
		t.Errorf("%d bytes in memory and %d on disk, want under 1 KB each", used, saved)
	}
}

func TestEmbeddedPieceOutlivesAValueThatSharedIt(t *testing.T) {
	f := newFixture(t, Options{MaxMemory: 1 << 20})
	f.setBit("small", 8000)
	f.must(f.Checkpoint())
	f.put("large", strings.Repeat("\x00", 1<<16)+strings.Repeat("U", 1<<16), 0)
	f.write(func(tx *Tx) error { return xorInto(tx, "large", "small") }, "large", "small")
	f.must(f.Checkpoint())
	for _, p := range f.cache.queue {
		p.Evict()
	}
	f.put("large", "", 0)
	f.must(f.Checkpoint())
	f.requireValue("small", strings.Repeat("\x00", 1000)+"\x80")
}

func TestExpiredKeysLeaveTheDiskUnread(t *testing.T) {
	f := newFixture(t, Options{})
	for i := range 3000 {
		f.put(fmt.Sprint("key:", i), "value", f.clock.Load()+int64(1000*(1+i%3)))
	}
	f.restart()
	for want := 2000; want >= 0; want -= 1000 {
		f.clock.Add(1001)
		eventually(t, "removal of expired keys", func() bool { return f.size(0) == int64(want) })
		if keys, _ := f.savedBytes(); keys != want {
			t.Fatalf("%d keys on disk, want %d", keys, want)
		}
		f.crash()
	}
}

func TestReplayIgnoresTheClock(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("expired", "\x0f", f.clock.Load()+10)
	f.put("live", "\xf0", f.clock.Load()+100)
	f.clock.Add(20)
	for _, source := range []string{"expired", "live"} {
		f.tx.Declare(0, []byte(source), Read)
		f.write(func(tx *Tx) error { return xorInto(tx, "result", source) }, "result")
	}
	f.setBit("expired", 1)
	f.clock.Add(1000)
	f.crash()
	f.requireValue("result", "\xf0")
	f.requireValue("expired", "\x40")
}

func TestCleanStopLeavesTheDatabaseFileAlone(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("k", "v", 0)
	f.must(f.Close())
	moved := t.TempDir()
	f.must(os.Rename(filepath.Join(f.dir, folder.DatabaseFile), filepath.Join(moved, folder.DatabaseFile)))
	f.dir = moved
	f.open()
	if used := f.memory.used(); used != 0 {
		t.Errorf("start-up loaded %d bytes", used)
	}
	f.requireValue("k", "v")
}

func TestRefusals(t *testing.T) {
	f := newFixture(t, Options{})
	if _, err := Open(f.dir, Options{}); !errors.Is(err, ErrInUse) {
		t.Errorf("second Open: %v", err)
	}
	nothing := func(*Tx) error { return nil }
	if err := run(f.tx, 0, Write, nothing, strings.Repeat("k", maxKeyLength+1)); !errors.Is(err, errKeyTooLong) {
		t.Errorf("long key: %v", err)
	}
	f.must(run(f.tx, 9, Write, func(tx *Tx) error { stringtype.Put(tx.Key(nil), nil, 0); return nil }, ""))
	crashed := f.image()
	f.must(f.Close())
	if err := run(f.tx, 0, Read, nothing, "k"); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	for _, dir := range []string{f.dir, crashed} {
		if _, err := Open(dir, Options{Databases: 4}); err == nil || !strings.Contains(err.Error(), "at least 10 databases") {
			t.Errorf("with too few databases: %v", err)
		}
	}
}

func TestReadWaitsForTheWriteItSaw(t *testing.T) {
	f := newFixture(t, Options{})
	f.must(run(f.NewTx(), 0, Write, func(tx *Tx) error { stringtype.Put(tx.Key([]byte("k")), []byte("v"), 0); return nil }, "k"))
	f.requireValue("k", "v")
	f.crash() // Only the reader syncs.
	f.requireValue("k", "v")
}

func TestShortWritesDoNotAllocate(t *testing.T) {
	f := newFixture(t, Options{})
	key, bit := []byte("sign.1234.2024-10"), false
	allocations := testing.AllocsPerRun(1000, func() {
		bit = !bit
		f.tx.Declare(0, key, Write)
		f.must(f.tx.Run(0, func() error { return ignore(stringtype.SetBit(f.tx.Key(key), 30, bit)) }))
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
