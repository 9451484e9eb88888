package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func wantValue[T comparable](t *testing.T, get func() (T, error), want T) {
	t.Helper()
	if got, err := get(); got != want || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func wantFailure[T any](t *testing.T, get func() (T, error), text string) {
	t.Helper()
	if got, err := get(); err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, %v; want an error with %q", got, err, text)
	}
}

func TestDoGivesTypedResults(t *testing.T) {
	type userID uint64
	s := open(t, Options{Password: "secret"})
	wantValue(t, s.Do("SETBIT", []byte("k"), userID(1<<62), true).Bool, false)
	wantValue(t, s.Do("BITPOS", "k", int8(1)).Int, 1<<62)
	wantValue(t, s.Do("SET", "empty", "").Text, "OK")
	wantValue(t, s.Do("GET", "empty").Text, "")
	wantValue(t, s.Do("INCRBYFLOAT", "f", float32(0.1)).Text, "0.1")
	wantValue(t, s.Do("CHECKIN.SIGN", "b", 7, "2024-12-31").Field("date").Text, "2024-12-31")
	wantValue(t, s.Do("SETRANGE", "long", 1<<20, "x").Int, 1<<20+1)
	wantValue(t, s.Do("GET", "long").Text, strings.Repeat("\x00", 1<<20)+"x")

	list, err := s.Do("MGET", "missing", "f").List()
	if err != nil || len(list) != 2 {
		t.Fatalf("MGET gave %v, %v", list, err)
	}
	if _, err := list[0].Text(); !errors.Is(err, ErrNil) || list[0].Err() != nil {
		t.Errorf("a missing value gave %v", err)
	}
	wantValue(t, list[1].Text, "0.1")
	if refusal, _ := errors.AsType[Error](s.Do("SADD", "k", 1).Err()); !strings.HasPrefix(string(refusal), "WRONGTYPE") {
		t.Errorf("the refusal is %q", refusal)
	}
	wantFailure(t, s.Do("GET", "f").Int, "not an integer")
	wantFailure(t, s.Do("STRLEN", "f").Bool, "neither")
	wantFailure(t, s.Do("GET", "f").List, "not a list")
	wantFailure(t, s.Do("MGET", "f").Text, "is a list")
	wantFailure(t, s.Do("CHECKIN.STATS", "b", 7).Field("nothing").Int, "no field")
}

func TestDoGivesTypedLists(t *testing.T) {
	s := open(t, Options{})
	s.DoAll([]any{"BITMAP.ADD", "b", 7, 1 << 62}, []any{"SET", []byte(nil), []byte(nil)})
	if got, err := s.Do("BITMAP.RANGE", "b", 0, 1<<62).Ints(); err != nil || !slices.Equal(got, []int64{7, 1 << 62}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := s.Do("MGET", "").Texts(); err != nil || !slices.Equal(got, []string{""}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := s.Do("MGET", "", "missing").Texts(); !errors.Is(err, ErrNil) {
		t.Errorf("a missing element gave %v", err)
	}
}

func TestDoSharesNoMemoryWithItsCaller(t *testing.T) {
	s, value := open(t, Options{}), []byte(strings.Repeat("a", 10_000))
	s.Do("SET", "k", value)
	clear(value)
	first := s.Do("GET", "k")
	second, _ := s.Do("GET", "k").Bytes()
	clear(second)
	wantValue(t, first.Text, strings.Repeat("a", 10_000))
	wantValue(t, s.Do("GET", "k").Text, strings.Repeat("a", 10_000))
}

func TestInfoCountsTheCommandsOfDo(t *testing.T) {
	s := open(t, Options{})
	s.Do("PING")
	s.DoAll([]any{"SELECT", 1}, []any{"PING"})
	s.Do("PING")
	if info, err := s.Do("INFO", "stats").Text(); !strings.Contains(info, "total_commands_processed:4\r") {
		t.Errorf("got %q, %v", info, err)
	}
}

func TestOpenRefusesBadOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, opts := range []Options{{}, {Dir: "d", MaxClients: -1}, {Dir: "d", Timeout: -1}, {Dir: "d", MaxMemory: -1}, {Dir: "d", SlowlogLength: new(-1)}} {
		if s, err := Open(opts); err == nil {
			s.Close()
			t.Errorf("%+v was accepted", opts)
		}
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("a refused Open made %v", made)
	}
}

func TestRelativeFolderOutlastsAChangeOfDirectory(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	s := open(t, Options{Dir: "data"})
	t.Chdir(t.TempDir())
	backup := s.DoAll([]any{"SET", "k", 1}, []any{"SNAPSHOT", "TAKE"})[1]
	if err := errors.Join(backup.Err(), s.Close()); err != nil {
		t.Fatal(err)
	}
	if journals, _ := filepath.Glob(filepath.Join(home, "data", "journal.*")); len(journals) > 0 {
		t.Errorf("a clean stop left %v", journals)
	}
}

func TestBadArgumentRunsNoCommand(t *testing.T) {
	s := open(t, Options{})
	for _, bad := range [][]any{{}, {"EXPIRE", "k", time.Hour}, {"SET", "k", nil}, {"SET", "k", time.Now()}, {"SET", "k", os.ModeDir}, {"QUIT"}, {"RESET"}, {"SADD", "s", []string{"a"}}} {
		for _, reply := range s.DoAll([]any{"SET", "k", 1}, bad) {
			if reply.Err() == nil {
				t.Errorf("%v was accepted", bad)
			}
		}
	}
	wantValue(t, s.Do("DBSIZE").Int, 0)
}

func TestNoStateOutlivesACall(t *testing.T) {
	s := open(t, Options{})
	for _, command := range [][]any{{"SELECT", 1}, {"MULTI"}, {"WATCH", "k"}, {"HELLO", 3}, {"CLIENT", "SETNAME", "x"}} {
		if s.Do(command...).Err() == nil {
			t.Errorf("%v, which can have no effect, succeeded", command)
		}
	}
	wantFailure(t, s.DoAll([]any{"MULTI"}, []any{"SET", "k", 1})[1].Text, "without EXEC")
	replies := s.DoAll([]any{"SELECT", 1}, []any{"MULTI"}, []any{"INCR", "k"}, []any{"EXEC"})
	results, err := replies[3].List()
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, results[0].Int, 1)
	wantValue(t, s.Do("EXISTS", "k").Bool, false)
}

func TestCloseAmongCallsKeepsWhatWasAcknowledged(t *testing.T) {
	dir := t.TempDir()
	s := open(t, Options{Dir: dir})
	var callers, started sync.WaitGroup
	counts := make([]int64, 4)
	for i := range counts {
		started.Add(1)
		callers.Go(func() {
			for {
				n, err := s.Do("INCR", i).Int()
				if n == 10 {
					started.Done()
				}
				if err != nil {
					if !errors.Is(err, ErrClosed) {
						t.Error(err)
					}
					return
				}
				counts[i] = n
			}
		})
	}
	started.Wait()
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	callers.Wait()
	if _, err := s.Dial(t.Context(), "", ""); !errors.Is(err, ErrClosed) {
		t.Errorf("Dial after Close gave %v", err)
	}
	s = open(t, Options{Dir: dir})
	for i, count := range counts {
		wantValue(t, s.Do("GET", i).Int, count)
	}
}

func TestDialedClientNeedsThePassword(t *testing.T) {
	conn, err := open(t, Options{Password: "secret"}).Dial(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	conntest.NewClient(t, conn).Do("PING\r\nAUTH secret\r\nPING\r\n", "-NOAUTH Authentication required.\r\n+OK\r\n+PONG\r\n")
}

func TestDoTakesTimesWhereTheyHaveOneMeaning(t *testing.T) {
	now := time.Date(2024, time.October, 6, 12, 0, 0, 0, time.UTC)
	s := open(t, Options{Zone: time.UTC, Now: func() time.Time { return now }})
	at := now.Add(time.Hour + 250*time.Millisecond)
	seconds, millis := at.Unix()*1000, at.UnixMilli()
	for _, c := range []struct {
		command []any
		want    int64
	}{
		{[]any{"EXPIREAT", "k", at}, seconds},
		{[]any{"pexpireat", "k", at, "NX"}, millis},
		{[]any{"SET", "k", 1, "exat", at}, seconds},
		{[]any{"SET", "k", 1, "XX", "PXAT", at}, millis},
		{[]any{"GETEX", "k", "EXAT", at}, seconds},
		{[]any{"INCREX", "k", "PXAT", at}, millis},
		{[]any{"MSETEX", 2, "k", 1, "j", 2, "PXAT", at}, millis},
	} {
		replies := s.DoAll([]any{"SET", "k", 1}, c.command, []any{"PEXPIRETIME", "k"})
		if got, err := replies[2].Int(); got != c.want {
			t.Errorf("%v: deadline %d, want %d; %v, %v", c.command, got, c.want, replies[1].Err(), err)
		}
	}

	// The board's zone decides the day, not the time's own.
	evening := time.Date(2024, time.October, 4, 13, 0, 0, 0, time.FixedZone("", -4*60*60))
	s.Do("CHECKIN.CONFIG", "b", "TZ", "Asia/Shanghai")
	wantValue(t, s.Do("CHECKIN.SIGN", "b", 7, evening).Field("date").Text, "2024-10-05")
	wantValue(t, s.Do("CHECKIN.ACTIVE", "b", evening).Int, 1)

	for _, command := range [][]any{
		{at}, {"GET", at}, {"NOSUCH", "k", at}, {"EXPIRE", "k", at}, {"EXPIREAT", "k", 1, at}, {"EXPIREAT", "k", time.Time{}},
		{"SET", "EXAT", at}, {"SET", "k", 1, "EX", at}, {"SADD", "s", "a", "EXAT", at}, {"MSETEX", 2, "k", 1, "EXAT", at},
		{"CHECKIN.SIGN", "b", at}, {"CHECKIN.STORE", "k", at, "today"},
	} {
		wantFailure(t, s.Do(command...).Text, "time.Time")
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestContextErrorMeansThatACommandDidNotRun(t *testing.T) {
	s := open(t, Options{})
	wantValue(t, s.DoContext(t.Context(), "INCR", "n").Int, 1)
	if err := s.DoContext(&countdown{Context: t.Context()}, "INCR", "n").Err(); !errors.Is(err, context.Canceled) {
		t.Errorf("after the end: %v", err)
	}
	wantValue(t, s.Do("GET", "n").Int, 1)

	commands := [][]any{{"INCR", "a"}, {"INCR", "b"}, {"MULTI"}, {"INCR", "c"}, {"INCR", "d"}, {"EXEC"}, {"PING"}}
	for checks, wantRun := range []int{0, 1, 2, 2, 2, 2, 6, 7} {
		s.Do("FLUSHALL")
		for i, reply := range s.DoAllContext(&countdown{t.Context(), checks}, commands...) {
			if err := reply.Err(); i < wantRun && err != nil || i >= wantRun && !errors.Is(err, context.Canceled) {
				t.Errorf("after %d checks, reply %d has %v", checks, i, err)
			}
		}
		wantValue(t, s.Do("DBSIZE").Int, int64(min(wantRun, 4)))
	}
}
