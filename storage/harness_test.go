package storage

import (
	"cmp"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// fixture is a store on a temporary folder, with a clock that the test moves.
type fixture struct {
	*Store
	t     testing.TB
	dir   string
	opts  Options
	clock atomic.Int64 // Unix milliseconds
	tx    *Tx
}

func newFixture(t testing.TB, opts Options) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: t.TempDir(), opts: opts}
	f.opts.Seed = cmp.Or(opts.Seed, 1)
	f.clock.Store(1_700_000_000_000)
	f.opts.Now = func() time.Time { return time.UnixMilli(f.clock.Load()) }
	f.open()
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) open() {
	f.t.Helper()
	store, err := Open(f.dir, f.opts)
	f.must(err)
	f.Store, f.tx = store, store.NewTx()
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) restart() {
	f.t.Helper()
	f.must(f.Close())
	f.open()
}

// image copies the folder as a killed process would leave it.
func (f *fixture) image() string {
	f.t.Helper()
	f.must(f.tx.Sync())
	f.checkpoints.running.Lock()
	defer f.checkpoints.running.Unlock()
	dir := filepath.Join(f.t.TempDir(), "image")
	f.must(os.CopyFS(dir, os.DirFS(f.dir)))
	return dir
}

func (f *fixture) crash() {
	f.t.Helper()
	image := f.image()
	f.must(f.Close())
	f.must(ignore(backup.Check(f.t.Context(), image, nil)))
	f.dir = image
	f.open()
}

// write runs fn on database 0, with the keys declared for writing.
func (f *fixture) write(fn func(*Tx) error, keys ...string) {
	f.t.Helper()
	f.must(run(f.tx, 0, Write, fn, keys...))
}

func (f *fixture) put(key, value string, deadline int64) {
	f.t.Helper()
	f.write(func(tx *Tx) error { stringtype.Put(tx.Key([]byte(key)), []byte(value), deadline); return nil }, key)
}

func (f *fixture) setBit(key string, offset uint64) {
	f.t.Helper()
	f.write(func(tx *Tx) error { return ignore(stringtype.SetBit(tx.Key([]byte(key)), offset, true)) }, key)
}

func (f *fixture) size(db int) (size int64) {
	f.t.Helper()
	f.must(f.tx.Run(db, func() error { size = f.tx.Size(); return nil }))
	return size
}

func run(tx *Tx, db int, access Access, fn func(*Tx) error, keys ...string) error {
	for _, key := range keys {
		tx.Declare(db, []byte(key), access)
	}
	return tx.Run(db, func() error { return fn(tx) })
}

func contents(tx *Tx, key string) (value []byte, exists bool, err error) {
	b, exists, err := stringtype.Get(tx.Key([]byte(key)))
	if err != nil {
		return nil, false, err
	}
	return b.AppendRange(nil, 0, b.Len()), exists, nil
}

// eventually waits for background work.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func ignore[T any](_ T, err error) error { return err }
