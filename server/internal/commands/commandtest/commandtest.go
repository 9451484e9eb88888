// Package commandtest runs commands for tests, on a store and a clock of their
// own, and prints the replies as redis-cli does. Only tests import it.
package commandtest

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A Harness is one session on a store of its own, with a clock that moves only
// when told. The clock starts at 2024-10-06 12:00 and the server's zone is UTC.
type Harness struct {
	T       testing.TB
	Dir     string
	clock   atomic.Int64 // Unix nanoseconds; the store reads it in the background
	budget  int64        // the store's MaxMemory
	misses  int64        // the cache misses of the stores closed so far
	sent    int64        // requests
	Store   *storage.Store
	Engine  *engine.Engine
	Session *engine.Session
	Replies resp.Writer
}

func New(t testing.TB) *Harness {
	t.Helper()
	return NewIn(t, t.TempDir(), 0)
}

func NewIn(t testing.TB, dir string, budget int64) *Harness {
	t.Helper()
	h := &Harness{T: t, budget: budget}
	h.setClock(time.Date(2024, time.October, 6, 12, 0, 0, 0, time.UTC))
	h.Open(dir)
	t.Cleanup(h.Close)
	return h
}

func (h *Harness) Now() time.Time { return time.Unix(0, h.clock.Load()) }

func (h *Harness) setClock(now time.Time) { h.clock.Store(now.UnixNano()) }

func (h *Harness) Advance(d time.Duration) { h.clock.Add(int64(d)) }

func (h *Harness) Open(dir string) {
	h.T.Helper()
	// A crash image holds all that was written, synced or not, so tests need not wait for the disk.
	store, err := storage.Open(dir, storage.Options{Sync: storage.SyncEverySecond, MaxMemory: h.budget, Now: h.Now})
	h.Must(err)
	h.Dir, h.Store = dir, store
	h.Engine = engine.New(store, commands.All(), engine.Options{Zone: time.UTC, Now: h.Now, Shutdown: func() {}})
	h.Session = h.Engine.NewSession(&h.Replies)
}

func (h *Harness) Close() {
	h.T.Helper()
	if h.Store == nil {
		return
	}
	store := h.Store
	h.Store, h.misses = nil, h.misses+store.Stats().CacheMisses
	h.Session.Close()
	h.Must(store.Close())
}

// Restart shuts down cleanly and starts again, so values come from bbolt.
func (h *Harness) Restart() {
	h.T.Helper()
	h.Close()
	h.Open(h.Dir)
}

// Crash starts again from what a killed process would leave, so the journal is replayed.
func (h *Harness) Crash() {
	h.T.Helper()
	image := h.image()
	h.Close()
	h.Must(os.RemoveAll(h.Dir))
	h.Must(os.CopyFS(h.Dir, image))
	h.Open(h.Dir)
}

// image returns the store's files as they were at one moment. A checkpoint may
// be writing them, so it reads until two passes agree.
func (h *Harness) image() fstest.MapFS {
	h.T.Helper()
	var previous fstest.MapFS
	for {
		files, dir := fstest.MapFS{}, os.DirFS(h.Dir)
		err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name] = new(fstest.MapFile)
				files[name].Data, err = fs.ReadFile(dir, name)
			}
			return err
		})
		if errors.Is(err, fs.ErrNotExist) && len(files) > 0 {
			continue
		}
		h.Must(err)
		if maps.EqualFunc(files, previous, func(a, b *fstest.MapFile) bool { return bytes.Equal(a.Data, b.Data) }) {
			return files
		}
		previous = files
	}
}

// Send runs a request and returns the reply as it goes over the wire.
func (h *Harness) Send(request [][]byte) []byte {
	h.T.Helper()
	if h.sent++; h.budget == tinyBudget && h.sent%coolEvery == 0 {
		h.cool()
	}
	h.Session.Execute(request)
	for _, arg := range request {
		clear(arg) // as a connection reuses its buffer
	}
	h.Must(h.Session.Sync())
	var wire bytes.Buffer
	_, err := h.Replies.WriteTo(&wire)
	h.Must(err)
	return wire.Bytes()
}

// Do runs a line as typed into redis-cli and returns what redis-cli would print.
func (h *Harness) Do(line string) string {
	h.T.Helper()
	printed, rest := Render(h.Send(SplitLine(line)))
	if len(rest) > 0 {
		h.T.Fatalf("%s: %q follows the reply", line, rest)
	}
	return printed
}

func (h *Harness) Expect(line, want string) {
	h.T.Helper()
	if got := h.Do(line); got != want {
		h.T.Fatalf("> %.300s\ngot:\n%.1000s\nwant:\n%.1000s", line, got, want)
	}
}

// Play checks a transcript: lines that start with "> ", each followed by its
// reply. Tabs that indent the transcript are ignored.
func (h *Harness) Play(transcript string) {
	h.T.Helper()
	h.EachExchange(transcript, h.Expect)
}

func (h *Harness) EachExchange(transcript string, check func(line, want string)) {
	h.T.Helper()
	exchanges := strings.Split("\n"+strings.ReplaceAll(transcript, "\t", ""), "\n> ")[1:]
	if len(exchanges) == 0 {
		h.T.Fatalf("no command in transcript %q", transcript)
	}
	for _, exchange := range exchanges {
		line, want, _ := strings.Cut(exchange, "\n")
		check(line, strings.TrimRight(want, "\n"))
	}
}

func (h *Harness) Must(err error) {
	h.T.Helper()
	if err != nil {
		h.T.Fatal(err)
	}
}

// Configure replaces the harness's session with one on a new engine.
func (h *Harness) Configure(opts engine.Options) *engine.Engine {
	h.Session.Close()
	opts.Now = h.Now
	h.Engine = engine.New(h.Store, commands.All(), opts)
	h.Session = h.Engine.NewSession(&h.Replies)
	h.Must(h.Session.Connect(engine.Peer{Addr: "127.0.0.1:50000"}))
	return h.Engine
}

// Another returns a second session on the same engine.
func (h *Harness) Another() *Harness {
	other := &Harness{T: h.T}
	other.Engine, other.Session = h.Engine, h.Engine.NewSession(&other.Replies)
	h.T.Cleanup(other.Session.Close)
	return other
}

const (
	// tinyBudget is less than any value takes, so every write waits for a
	// checkpoint and no piece stays in memory.
	tinyBudget = 1
	// coolEvery is the number of requests after which the keys leave too.
	coolEvery = 5
)

// UnderEachBudget runs a seeded test with the default budget and with a tiny one.
func UnderEachBudget(t *testing.T, test func(h *Harness)) {
	t.Parallel()
	t.Run("default budget", func(t *testing.T) { test(New(t)) })
	t.Run("tiny budget", func(t *testing.T) {
		h := NewIn(t, quickDir(t), tinyBudget)
		test(h)
		h.Close()
		// Restarts alone cause far fewer.
		if h.misses < h.sent/(2*coolEvery) {
			t.Errorf("only %d cache misses in %d requests", h.misses, h.sent)
		}
	})
}

// quickDir returns a temporary folder, in memory where the system has a place for that.
func quickDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "bitroll-test") //nolint:usetesting // TempDir cannot choose the file system
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Steps shortens a test whose writes each cost a checkpoint.
func (h *Harness) Steps(n int) int {
	if h.budget == tinyBudget {
		return n / 4
	}
	return n
}

// cool evicts all keys. The store spares those in recent use, and each
// transaction looks at a few shards only, so that takes many idle ones.
func (h *Harness) cool() {
	const twoRounds = 64
	h.Must(h.Store.Checkpoint())
	tx := h.Store.NewTx()
	for range twoRounds {
		h.Must(tx.Run(0, func() error { return nil }))
	}
}
