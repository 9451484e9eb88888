package server

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

// goroutines returns the stack of each goroutine, by its id.
func goroutines() map[string]string {
	dump, stacks := make([]byte, 16<<20), map[string]string{}
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		stacks["goroutine "+strings.Fields(stack)[1]] = stack
	}
	return stacks
}

// resources describes each goroutine and, on Linux, each socket, poller and file.
func resources() map[string]string {
	all := goroutines()
	open, _ := os.ReadDir("/proc/self/fd")
	for _, fd := range open {
		if target, err := os.Readlink("/proc/self/fd/" + fd.Name()); err == nil {
			all[fd.Name()+target] = "descriptor " + fd.Name() + ": " + target
		}
	}
	return all
}

// leakCheck returns a function that lists the resources gained since.
func leakCheck(t *testing.T) func() []string {
	conntest.Listen(t).Close() // Go's own poller starts with the first socket, and stays
	before := resources()
	return func() []string {
		gained := resources()
		maps.DeleteFunc(gained, func(id, _ string) bool { return before[id] != "" })
		return slices.Collect(maps.Values(gained))
	}
}

// closeAndExpectNoLeak closes s before its clients. It looks more than once,
// because a goroutine outlives by a moment its word that it is done.
func closeAndExpectNoLeak(t *testing.T, s *Server, leaks func() []string, closeClients func()) {
	t.Helper()
	if len(leaks()) == 0 {
		t.Fatal("the check does not see the running server")
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	for _, stack := range goroutines() {
		for _, work := range []string{"(*connection).serve(", "(*Server).accept(", "poller.(*poller)."} {
			if strings.Contains(stack, work) {
				t.Errorf("Close did not wait for %s", stack)
			}
		}
	}
	closeClients()
	for end := time.Now().Add(conntest.Patience); len(leaks()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("left after Close:\n%s", strings.Join(leaks(), "\n\n"))
		}
	}
	runtime.KeepAlive(s) // a finalizer must not do Close's work
}

func TestCloseLeaksNothingAfterDo(t *testing.T) {
	leaks, s := leakCheck(t), open(t, Options{})
	for _, reply := range s.DoAll(
		[]any{"BITMAP.FILL", "a", 0, 1 << 26, 1}, []any{"BITOP", "NOT", "b", "a"}, []any{"EXPIRE", "a", 100},
		[]any{"CHECKIN.SIGN", "board", 7}, []any{"WATCH", "a"}, []any{"SNAPSHOT", "TAKE"}, []any{"BGSAVE"},
	) {
		if err := reply.Err(); err != nil {
			t.Fatal(err)
		}
	}
	closeAndExpectNoLeak(t, s, leaks, func() {})
}

func TestCloseLeaksNothingAfterDial(t *testing.T) {
	leaks, s := leakCheck(t), open(t, Options{})
	rdb := redis.NewClient(&redis.Options{Dialer: s.Dial})
	useGoRedis(t, rdb)
	conn, err := s.Dial(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	conntest.NewClient(t, conn).Send("PING\r\n") // and never reads
	closeAndExpectNoLeak(t, s, leaks, func() { rdb.Close() })
}

func TestCloseLeaksNothingAfterServe(t *testing.T) {
	leaks, s, l := leakCheck(t), open(t, Options{}), conntest.Listen(t)
	go func() { _ = s.Serve(l) }()
	rdb := redis.NewClient(&redis.Options{Addr: l.Addr().String()})
	useGoRedis(t, rdb)
	stuck := conntest.Dial(t, l.Addr().String())
	stuck.Do("SETBIT long 800000000 1\r\nGET long\r\n", ":0\r\n$") // and reads no more
	closeAndExpectNoLeak(t, s, leaks, func() { rdb.Close(); stuck.Close() })
}

// useGoRedis runs a pipeline longer than any buffer, and then a watched transaction.
func useGoRedis(t *testing.T, rdb *redis.Client) {
	t.Helper()
	const length = 20_000
	ctx := t.Context()
	if _, err := rdb.Pipelined(ctx, func(p redis.Pipeliner) error {
		for range length {
			p.Incr(ctx, "n")
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	var total *redis.IntCmd
	if err := rdb.Watch(ctx, func(tx *redis.Tx) error {
		_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { total = p.Incr(ctx, "n"); return nil })
		return err
	}, "n"); err != nil || total.Val() != length+1 {
		t.Fatalf("got %v, %v", total, err)
	}
}
