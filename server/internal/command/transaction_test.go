package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// another returns a second session on the same engine.
func (h *harness) another() *harness {
	other := &harness{t: h.t}
	other.session = h.session.call.engine.NewSession(&other.replies)
	h.t.Cleanup(other.session.Close)
	return other
}

// queue starts a transaction of some lines.
func (h *harness) queue(lines []string) {
	h.t.Helper()
	h.expect("MULTI", "OK")
	for _, line := range lines {
		h.expect(line, "QUEUED")
	}
}

// execLines is transact, with the reply as it is sent.
func (h *harness) execLines(lines ...string) string {
	h.t.Helper()
	h.queue(lines)
	return string(h.send(splitLine("EXEC")))
}

// transact runs lines as a transaction and returns the reply to EXEC.
func (h *harness) transact(lines ...string) string {
	h.t.Helper()
	h.queue(lines)
	return h.do("EXEC")
}

func TestRefusedCommandDoomsTheTransaction(t *testing.T) {
	h := newHarness(t)
	for _, line := range []string{"LPUSH l a", "GET", "CLIENT FOO", "SAVE", "SHUTDOWN", "WATCH"} {
		h.play("> MULTI\nOK\n> SET k 1\nQUEUED")
		if reply := h.do(line); !strings.HasPrefix(reply, "(error) ERR") {
			t.Errorf("%s: %s", line, reply)
		}
		h.play(`
			> SET k 2
			QUEUED
			> EXEC
			(error) EXECABORT Transaction discarded because of previous errors.
			> EXISTS k
			(integer) 0`)
	}
}

func TestMisplacedTransactionCommands(t *testing.T) {
	newHarness(t).play(`
		> DISCARD
		(error) ERR DISCARD without MULTI
		> MULTI
		OK
		> MULTI
		(error) ERR MULTI calls can not be nested
		> WATCH k
		(error) ERR WATCH inside MULTI is not allowed
		> EXEC
		(empty array)
		> MULTI
		OK
		> EXEC now
		(error) EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command
		> EXEC
		(error) ERR EXEC without MULTI`)
}

func TestTransactionFollowsSelect(t *testing.T) {
	h := newHarness(t)
	got := h.transact("SET k 0", "SELECT 1", "SET k 1", "SELECT 16", "INCR k", "DBSIZE")
	if want := numbered("OK", "OK", "OK", "(error) "+string(errDatabaseRange), integer(2), integer(1)); got != want {
		t.Fatalf("got:\n%s", got)
	}
	h.expect("GET k", `"2"`)
	h.crash()
	h.play("> GET k\n\"0\"\n> SELECT 1\nOK\n> GET k\n\"2\"")
}

func TestWatch(t *testing.T) {
	h := newHarness(t)
	other := h.another()
	for _, c := range []struct {
		name, before, meanwhile string
		wait                    time.Duration
		aborts                  bool
	}{
		{"write", "SET k 1", "SET k 1", 0, true},
		{"creation", "PING", "SETBIT k 1 1", 0, true},
		{"deletion", "SET k 1", "DEL k", 0, true},
		{"flush", "SET k 1", "FLUSHALL", 0, true},
		{"expiry", "SET k 1 EX 60", "PING", time.Hour, true},
		{"expiry before WATCH", "SET k 1 PX 1", "DEL k", 0, false},
		{"flush of a missing key", "SET j 1", "FLUSHALL", 0, false},
		{"read", "SET k 1", "GET k", 0, false},
		{"write that changes nothing", "SET k 1", "SETNX k 2", 0, false},
		{"same name in another database", "SET k 1", "COPY k k DB 1", 0, false},
	} {
		h.do("FLUSHALL")
		h.do(c.before)
		h.advance(time.Second)
		h.expect("WATCH k k", "OK")
		other.do(c.meanwhile)
		h.advance(c.wait)
		if got := h.transact("SET ran 1"); (got == "(nil)") != c.aborts || (h.do("EXISTS ran") == integer(0)) != c.aborts {
			t.Errorf("%s: EXEC gave %s", c.name, got)
		}
	}
	for _, release := range []string{"> UNWATCH\nOK", "> RESET\nRESET", "> MULTI\nOK\n> DISCARD\nOK", "> MULTI\nOK\n> EXEC\n(empty array)"} {
		h.expect("WATCH k", "OK")
		h.play(release)
		other.expect("SET k 3", "OK")
		if got := h.transact("PING"); got != "1) PONG" {
			t.Errorf("after %q: EXEC gave %s", release, got)
		}
	}
}

// A write that races with UNWATCH must not abort the transaction after it.
func TestWatchLeavesNothingBehind(t *testing.T) {
	h := newHarness(t)
	writer, done := h.another(), new(atomic.Bool)
	var writing sync.WaitGroup
	writing.Go(func() {
		for !done.Load() {
			writer.do("INCR hot")
		}
	})
	defer writing.Wait()
	defer done.Store(true)
	for range 5000 {
		h.play("> WATCH hot\nOK\n> UNWATCH\nOK\n> WATCH calm\nOK")
		if got := h.transact("PING"); got != "1) PONG" {
			t.Fatalf("EXEC gave %s", got)
		}
	}
}

func BenchmarkWatch(b *testing.B) {
	h := newHarness(b)
	var watches [][][]byte
	for _, key := range formatEach("key:%d", 1000) {
		h.do("SET " + key + " v")
		watches = append(watches, splitLine("WATCH "+key))
	}
	unwatch, start := splitLine("UNWATCH"), h.replies.Mark()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		h.session.Execute(watches[i%len(watches)])
		h.session.Execute(unwatch)
		h.replies.Rewind(start)
	}
}

func TestTransactionsAreIsolated(t *testing.T) {
	h := newHarness(t)
	const writers, rounds = 3, 300
	h.transact("SELECT 1", "SET n 0")
	t.Run("clients", func(t *testing.T) {
		for i := range writers {
			c := h.another()
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				c.t = t
				for range rounds {
					var a, b int
					reply := c.transact("INCR a", "SET scratch 1", "DBSIZE", "DEL scratch", "INCR b")
					if _, err := fmt.Sscanf(reply, "1) (integer) %d\n2) OK\n3) (integer) %d", &a, &b); err != nil ||
						b != min(a+1, 3) || !strings.HasSuffix(reply, "5) "+integer(a)) {
						t.Fatalf("got:\n%s", reply)
					}
					for done := false; !done; {
						c.do("SELECT 1")
						c.do("WATCH n")
						_, _ = fmt.Sscanf(c.do("GET n"), `"%d"`, &a)
						done = c.transact(fmt.Sprint("SET n ", a+1)) != "(nil)"
					}
					c.do("SELECT 0")
				}
			})
		}
	})
	h.expect("GET n", fmt.Sprintf(`"%d"`, writers*rounds))
}

func TestTornTransactionLeavesNothing(t *testing.T) {
	h := newHarness(t)
	h.expect("SET before 1", "OK")
	h.transact("SET a 1", "SET b 1", "SET c last-value")
	image := t.TempDir()
	h.must(os.CopyFS(image, os.DirFS(h.dir)))
	h.crash()
	h.expect("EXISTS before a b c", integer(4))
	h.close()

	// The power fails before the end of the last command reaches the journal.
	torn := 0
	h.must(filepath.WalkDir(image, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if at := strings.Index(string(data), "last-value"); at >= 0 {
			torn++
			clear(data[at:])
			return os.WriteFile(path, data, 0o600)
		}
		return err
	}))
	h.open(image)
	if got := h.do("KEYS *"); torn != 1 || got != `1) "before"` {
		t.Fatalf("with %d files torn, the keys are:\n%s", torn, got)
	}
	h.close()
}

func TestQueueLimit(t *testing.T) {
	var q queue
	request := splitLine("SET k " + strings.Repeat("x", 400))
	for i, want := range []bool{true, true, false} {
		if got := q.add(new(command), request, 1000); got != want || len(q.commands) != min(i+1, 2) {
			t.Errorf("command %d: added is %v, with %d queued", i, got, len(q.commands))
		}
	}
	h := newHarness(t)
	h.expect("MULTI", "OK")
	h.session.queue.size = maxQueuedBytes
	h.expect("SET k 1", "(error) "+string(errQueueFull))
	h.expect("EXEC", "(error) "+string(errExecDoomed))
}

// pipeline returns a function that runs SETBIT and GETBIT on 16 keys, 32 commands in all.
func (h *harness) pipeline(wrapped bool) func() {
	var requests [][][]byte
	for _, format := range []string{"SETBIT k%d 7 1", "GETBIT k%d 7"} {
		for i := range 16 {
			requests = append(requests, splitLine(fmt.Sprintf(format, i)))
		}
	}
	bits := requests[:16]
	if wrapped {
		requests = append(append([][][]byte{splitLine("MULTI")}, requests...), splitLine("EXEC"))
	}
	return func() {
		for _, request := range bits {
			request[3][0] ^= 1
		}
		for _, request := range requests {
			h.session.Execute(request)
		}
		if err := h.session.Sync(); err != nil {
			h.t.Fatal(err)
		}
		_, _ = h.replies.WriteTo(io.Discard)
	}
}

func TestTransactionDoesNotAllocate(t *testing.T) {
	run := newHarness(t).pipeline(true)
	for range 10 {
		run()
	}
	if allocs := testing.AllocsPerRun(100, run); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func BenchmarkPipelineOf32(b *testing.B) {
	for _, name := range []string{"plain", "untimed", "transaction"} {
		b.Run(name, func(b *testing.B) {
			h := newHarness(b)
			if name == "untimed" {
				h.expect("CONFIG SET slowlog-log-slower-than -1", "OK")
			}
			run := h.pipeline(name == "transaction")
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
