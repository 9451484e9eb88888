package command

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

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A harness is one session on a store of its own, with a clock that moves only
// when told. The clock starts at 2024-10-06 12:00 and the server's zone is UTC.
type harness struct {
	t       testing.TB
	dir     string
	clock   atomic.Int64 // Unix nanoseconds; the store reads it in the background
	budget  int64        // the store's MaxMemory
	misses  int64        // the cache misses of the stores closed so far
	sent    int64        // requests
	store   *storage.Store
	session *Session
	replies resp.Writer
}

func newHarness(t testing.TB) *harness {
	t.Helper()
	return newHarnessIn(t, t.TempDir(), 0)
}

func newHarnessIn(t testing.TB, dir string, budget int64) *harness {
	t.Helper()
	h := &harness{t: t, budget: budget}
	h.setClock(time.Date(2024, time.October, 6, 12, 0, 0, 0, time.UTC))
	h.open(dir)
	t.Cleanup(h.close)
	return h
}

func (h *harness) now() time.Time          { return time.Unix(0, h.clock.Load()) }
func (h *harness) setClock(now time.Time)  { h.clock.Store(now.UnixNano()) }
func (h *harness) advance(d time.Duration) { h.clock.Add(int64(d)) }

func (h *harness) open(dir string) {
	h.t.Helper()
	// A crash image holds all that was written, synced or not, so tests need not wait for the disk.
	store, err := storage.Open(dir, storage.Options{Sync: storage.SyncEverySecond, MaxMemory: h.budget, Now: h.now})
	h.must(err)
	h.dir, h.store = dir, store
	h.session = NewEngine(store, Options{Zone: time.UTC, Now: h.now, Shutdown: func() {}}).NewSession(&h.replies)
}

func (h *harness) close() {
	h.t.Helper()
	if h.store == nil {
		return
	}
	store := h.store
	h.store, h.misses = nil, h.misses+store.Stats().CacheMisses
	h.session.Close()
	h.must(store.Close())
}

// restart shuts down cleanly and starts again, so values come from bbolt.
func (h *harness) restart() {
	h.t.Helper()
	h.close()
	h.open(h.dir)
}

// crash starts again from what a killed process would leave, so the journal is replayed.
func (h *harness) crash() {
	h.t.Helper()
	image := h.image()
	h.close()
	h.must(os.RemoveAll(h.dir))
	h.must(os.CopyFS(h.dir, image))
	h.open(h.dir)
}

// image returns the store's files as they were at one moment. A checkpoint may
// be writing them, so it reads until two passes agree.
func (h *harness) image() fstest.MapFS {
	h.t.Helper()
	var previous fstest.MapFS
	for {
		files, dir := fstest.MapFS{}, os.DirFS(h.dir)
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
		h.must(err)
		if maps.EqualFunc(files, previous, func(a, b *fstest.MapFile) bool { return bytes.Equal(a.Data, b.Data) }) {
			return files
		}
		previous = files
	}
}

// send runs a request and returns the reply as it goes over the wire.
func (h *harness) send(request [][]byte) []byte {
	h.t.Helper()
	if h.sent++; h.budget == tinyBudget && h.sent%coolEvery == 0 {
		h.cool()
	}
	h.session.Execute(request)
	for _, arg := range request {
		clear(arg) // as a connection reuses its buffer
	}
	h.must(h.session.Sync())
	var wire bytes.Buffer
	_, err := h.replies.WriteTo(&wire)
	h.must(err)
	return wire.Bytes()
}

// do runs a line as typed into redis-cli and returns what redis-cli would print.
func (h *harness) do(line string) string {
	h.t.Helper()
	printed, rest := render(h.send(splitLine(line)))
	if len(rest) > 0 {
		h.t.Fatalf("%s: %q follows the reply", line, rest)
	}
	return printed
}

func (h *harness) expect(line, want string) {
	h.t.Helper()
	if got := h.do(line); got != want {
		h.t.Fatalf("> %.300s\ngot:\n%.1000s\nwant:\n%.1000s", line, got, want)
	}
}

// play checks a transcript: lines that start with "> ", each followed by its
// reply. Tabs that indent the transcript are ignored.
func (h *harness) play(transcript string) {
	h.t.Helper()
	h.eachExchange(transcript, h.expect)
}

func (h *harness) eachExchange(transcript string, check func(line, want string)) {
	h.t.Helper()
	exchanges := strings.Split("\n"+strings.ReplaceAll(transcript, "\t", ""), "\n> ")[1:]
	if len(exchanges) == 0 {
		h.t.Fatalf("no command in transcript %q", transcript)
	}
	for _, exchange := range exchanges {
		line, want, _ := strings.Cut(exchange, "\n")
		check(line, strings.TrimRight(want, "\n"))
	}
}

func (h *harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}
