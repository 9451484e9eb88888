package server

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bitroll/bitroll/storage"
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

func TestBadArgumentRunsNoCommand(t *testing.T) {
	s := open(t, Options{})
	for _, bad := range [][]any{{}, {"EXPIRE", "k", time.Hour}, {"SET", "k", nil}, {"SET", "k", time.Now()}, {"SADD", "s", []string{"a"}}} {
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
					if !errors.Is(err, storage.ErrClosed) {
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
	if _, err := s.Dial(t.Context(), "", ""); !errors.Is(err, storage.ErrClosed) {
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
	newClient(t, conn).do("PING\r\nAUTH secret\r\nPING\r\n", "-NOAUTH Authentication required.\r\n+OK\r\n+PONG\r\n")
}
