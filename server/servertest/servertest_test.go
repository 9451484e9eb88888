package servertest_test

import (
	"errors"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server"
	"github.com/bitroll/bitroll/server/servertest"
)

var noon = time.Date(2024, time.October, 6, 12, 0, 0, 0, time.UTC)

func want(t *testing.T, reply server.Reply, text string) {
	t.Helper()
	if got, err := reply.Text(); got != text || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, text)
	}
}

func TestKeysExpireByTheClock(t *testing.T) {
	srv := servertest.Start(t, noon)
	want(t, srv.Do("SET", "k", 1, "EX", 60), "OK")
	srv.Advance(time.Minute - time.Millisecond)
	want(t, srv.Do("PTTL", "k"), "1")
	srv.Advance(2 * time.Millisecond)
	want(t, srv.Do("EXISTS", "k"), "0")
}

// No machine is in both of these zones.
func TestDaysBeginInTheZoneOfTheStart(t *testing.T) {
	for _, hours := range []int{-12, 14} {
		midnight := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.FixedZone("far", hours*60*60))
		srv := servertest.Start(t, midnight.Add(-time.Second))
		want(t, srv.Do("CHECKIN.SIGN", "b", 7).Field("date"), "2024-12-31")
		srv.SetTime(midnight.UTC())
		want(t, srv.Do("CHECKIN.SIGN", "b", 7).Field("date"), "2025-01-01")
		srv.Advance(48 * time.Hour)
		want(t, srv.Do("CHECKIN.STREAK", "b", 7), "0")
	}
}

func TestNoAdvanceIsLost(t *testing.T) {
	srv := servertest.Start(t, noon)
	var movers sync.WaitGroup
	for range 4 {
		movers.Go(func() {
			for range 900 {
				srv.Advance(time.Second)
				srv.Do("TIME")
			}
		})
	}
	movers.Wait()
	if got := srv.Now(); !got.Equal(noon.Add(time.Hour)) {
		t.Errorf("the clock shows %v", got)
	}
}

func TestServerEndsWithItsTest(t *testing.T) {
	var srv *servertest.Server
	var dir, addr string
	t.Run("inner", func(t *testing.T) {
		srv = servertest.Start(t, noon, func(o *server.Options) { dir, o.Password = o.Dir, "secret" })
		addr = srv.Addr()
		client := redis.NewClient(&redis.Options{Addr: addr, Password: "secret"})
		defer client.Close()
		if got, err := client.Time(t.Context()).Result(); !got.Equal(noon) || srv.Addr() != addr {
			t.Errorf("TIME gave %v, %v at %s, then %s", got, err, addr, srv.Addr())
		}
	})
	if err := srv.Do("PING").Err(); !errors.Is(err, server.ErrClosed) {
		t.Errorf("PING gave %v", err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder is left: %v", err)
	}
	if l, err := net.Listen("tcp", addr); err != nil {
		t.Errorf("the port is still taken: %v", err)
	} else {
		l.Close()
	}
}
