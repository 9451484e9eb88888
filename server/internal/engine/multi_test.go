package engine_test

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

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// queue starts a transaction of some lines.
func queue(h *commandtest.Harness, lines []string) {
	h.T.Helper()
	h.Expect("MULTI", "OK")
	for _, line := range lines {
		h.Expect(line, "QUEUED")
	}
}

// execLines is transact, with the reply as it is sent.
func execLines(h *commandtest.Harness, lines ...string) string {
	h.T.Helper()
	queue(h, lines)
	return string(h.Send(commandtest.SplitLine("EXEC")))
}

// transact runs lines as a transaction and returns the reply to EXEC.
func transact(h *commandtest.Harness, lines ...string) string {
	h.T.Helper()
	queue(h, lines)
	return h.Do("EXEC")
}

func TestRefusedCommandDoomsTheTransaction(t *testing.T) {
	h := commandtest.New(t)
	for _, line := range []string{"XADD l a", "GET", "CLIENT FOO", "SAVE", "SHUTDOWN", "WATCH"} {
		h.Play("> MULTI\nOK\n> SET k 1\nQUEUED")
		if reply := h.Do(line); !strings.HasPrefix(reply, "(error) ERR") {
			t.Errorf("%s: %s", line, reply)
		}
		h.Play(`
			> SET k 2
			QUEUED
			> EXEC
			(error) EXECABORT Transaction discarded because of previous errors.
			> EXISTS k
			(integer) 0`)
	}
}

func TestMisplacedTransactionCommands(t *testing.T) {
	commandtest.New(t).Play(`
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
	h := commandtest.New(t)
	got := transact(h, "SET k 0", "SELECT 1", "SET k 1", "SELECT 16", "INCR k", "DBSIZE")
	if want := commandtest.Numbered("OK", "OK", "OK", "(error) "+string(engine.ErrDatabaseRange), commandtest.Integer(2), commandtest.Integer(1)); got != want {
		t.Fatalf("got:\n%s", got)
	}
	h.Expect("GET k", `"2"`)
	h.Crash()
	h.Play("> GET k\n\"0\"\n> SELECT 1\nOK\n> GET k\n\"2\"")
}

func TestWatch(t *testing.T) {
	h := commandtest.New(t)
	other := h.Another()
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
		h.Do("FLUSHALL")
		h.Do(c.before)
		h.Advance(time.Second)
		h.Expect("WATCH k k", "OK")
		other.Do(c.meanwhile)
		h.Advance(c.wait)
		if got := transact(h, "SET ran 1"); (got == "(nil)") != c.aborts || (h.Do("EXISTS ran") == commandtest.Integer(0)) != c.aborts {
			t.Errorf("%s: EXEC gave %s", c.name, got)
		}
	}
	for _, release := range []string{"> UNWATCH\nOK", "> RESET\nRESET", "> MULTI\nOK\n> DISCARD\nOK", "> MULTI\nOK\n> EXEC\n(empty array)"} {
		h.Expect("WATCH k", "OK")
		h.Play(release)
		other.Expect("SET k 3", "OK")
		if got := transact(h, "PING"); got != "1) PONG" {
			t.Errorf("after %q: EXEC gave %s", release, got)
		}
	}
}

// A write that races with UNWATCH must not abort the transaction after it.
func TestWatchLeavesNothingBehind(t *testing.T) {
	h := commandtest.New(t)
	writer, done := h.Another(), new(atomic.Bool)
	var writing sync.WaitGroup
	writing.Go(func() {
		for !done.Load() {
			writer.Do("INCR hot")
		}
	})
	defer writing.Wait()
	defer done.Store(true)
	for range 5000 {
		h.Play("> WATCH hot\nOK\n> UNWATCH\nOK\n> WATCH calm\nOK")
		if got := transact(h, "PING"); got != "1) PONG" {
			t.Fatalf("EXEC gave %s", got)
		}
	}
}

func BenchmarkWatch(b *testing.B) {
	h := commandtest.New(b)
	var watches [][][]byte
	for _, key := range formatEach("key:%d", 1000) {
		h.Do("SET " + key + " v")
		watches = append(watches, commandtest.SplitLine("WATCH "+key))
	}
	unwatch, start := commandtest.SplitLine("UNWATCH"), h.Replies.Mark()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		h.Session.Execute(watches[i%len(watches)])
		h.Session.Execute(unwatch)
		h.Replies.Rewind(start)
	}
}

func TestTransactionsAreIsolated(t *testing.T) {
	h := commandtest.New(t)
	const writers, rounds = 3, 300
	transact(h, "SELECT 1", "SET n 0")
	t.Run("clients", func(t *testing.T) {
		for i := range writers {
			c := h.Another()
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				c.T = t
				for range rounds {
					var a, b int
					reply := transact(c, "INCR a", "SET scratch 1", "DBSIZE", "DEL scratch", "INCR b")
					if _, err := fmt.Sscanf(reply, "1) (integer) %d\n2) OK\n3) (integer) %d", &a, &b); err != nil ||
						b != min(a+1, 3) || !strings.HasSuffix(reply, "5) "+commandtest.Integer(a)) {
						t.Fatalf("got:\n%s", reply)
					}
					for done := false; !done; {
						c.Do("SELECT 1")
						c.Do("WATCH n")
						_, _ = fmt.Sscanf(c.Do("GET n"), `"%d"`, &a)
						done = transact(c, fmt.Sprint("SET n ", a+1)) != "(nil)"
					}
					c.Do("SELECT 0")
				}
			})
		}
	})
	h.Expect("GET n", fmt.Sprintf(`"%d"`, writers*rounds))
}

func TestTornTransactionLeavesNothing(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SET before 1", "OK")
	transact(h, "SET a 1", "SET b 1", "SET c last-value")
	image := t.TempDir()
	h.Must(os.CopyFS(image, os.DirFS(h.Dir)))
	h.Crash()
	h.Expect("EXISTS before a b c", commandtest.Integer(4))
	h.Close()

	// The power fails before the end of the last command reaches the journal.
	torn := 0
	h.Must(filepath.WalkDir(image, func(path string, entry os.DirEntry, err error) error {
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
	h.Open(image)
	if got := h.Do("KEYS *"); torn != 1 || got != `1) "before"` {
		t.Fatalf("with %d files torn, the keys are:\n%s", torn, got)
	}
	h.Close()
}

func TestQueueLimit(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("MULTI", "OK")
	h.Session.FillQueue()
	h.Expect("SET k 1", "(error) "+string(engine.ErrQueueFull))
	h.Expect("EXEC", "(error) "+string(engine.ErrExecDoomed))
}

// pipeline returns a function that runs SETBIT and GETBIT on 16 keys, 32 commands in all.
func pipeline(h *commandtest.Harness, wrapped bool) func() {
	var requests [][][]byte
	for _, format := range []string{"SETBIT k%d 7 1", "GETBIT k%d 7"} {
		for i := range 16 {
			requests = append(requests, commandtest.SplitLine(fmt.Sprintf(format, i)))
		}
	}
	bits := requests[:16]
	if wrapped {
		requests = append(append([][][]byte{commandtest.SplitLine("MULTI")}, requests...), commandtest.SplitLine("EXEC"))
	}
	return func() {
		for _, request := range bits {
			request[3][0] ^= 1
		}
		for _, request := range requests {
			h.Session.Execute(request)
		}
		if err := h.Session.Sync(); err != nil {
			h.T.Fatal(err)
		}
		_, _ = h.Replies.WriteTo(io.Discard)
	}
}

func TestTransactionDoesNotAllocate(t *testing.T) {
	run := pipeline(commandtest.New(t), true)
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
			h := commandtest.New(b)
			if name == "untimed" {
				h.Expect("CONFIG SET slowlog-log-slower-than -1", "OK")
			}
			run := pipeline(h, name == "transaction")
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
