package server

import (
	"errors"
	"net"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestDataOutlivesTheServer(t *testing.T) {
	opts := Options{Dir: t.TempDir()}
	s, addr := start(t, opts)
	conntest.Dial(t, addr).Do("SETBIT k 888888888 1\r\n", ":0\r\n")
	if _, err := Open(opts); !errors.Is(err, ErrInUse) {
		t.Errorf("a second Open = %v", err)
	}
	_, other := start(t, Options{})
	conntest.Dial(t, other).Do("EXISTS k\r\n", ":0\r\n")

	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	_, addr = start(t, opts)
	conntest.Dial(t, addr).Do("STRLEN k\r\n", ":111111112\r\n")
}

func TestClockAndZoneReachTheCommands(t *testing.T) {
	_, addr := start(t, Options{
		Now:  func() time.Time { return time.Date(2024, 1, 31, 20, 0, 0, 0, time.UTC) },
		Zone: time.FixedZone("", 9*60*60),
	})
	conntest.Dial(t, addr).Do("CHECKIN.CALENDAR board ann\r\n", "$29\r\n0"+strings.Repeat(".", 28)+"\r\n")
}

func TestCloseEndsEveryClientAndGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	s, addr := start(t, Options{})
	idle, partway, deaf := conntest.Dial(t, addr), conntest.Dial(t, addr), conntest.Dial(t, addr)
	idle.Do("PING\r\n", "+PONG\r\n")
	partway.Do("PING\r\n*2\r\n$3\r\nGET", "+PONG\r\n")
	deaf.Do("SETBIT k 4000000000 1\r\nGET k\r\n", ":0\r\n$")

	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	idle.ExpectEnd()
	partway.ExpectEnd()
	// The one goroutine allowed is this test's, holding Serve's result.
	for limit := time.Now().Add(conntest.Patience); runtime.NumGoroutine() > before+1; time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			_ = pprof.Lookup("goroutine").WriteTo(t.Output(), 1)
			t.Fatal("goroutines are left")
		}
	}
}

func TestServeAfterClose(t *testing.T) {
	s, l := open(t, Options{}), conntest.Listen(t)
	if err := errors.Join(s.Close(), s.Serve(l)); err != nil {
		t.Fatal(err)
	}
	if _, err := l.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Accept = %v", err)
	}
}

// crowded is a listener that runs out of files once.
type crowded struct {
	net.Listener
	failed bool
}

func (l *crowded) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, &net.OpError{Op: "accept", Err: os.NewSyscallError("accept", syscall.EMFILE)}
	}
	return l.Listener.Accept()
}

func TestListenerFailures(t *testing.T) {
	s, l, served := open(t, Options{}), conntest.Listen(t), make(chan error, 1)
	go func() { served <- s.Serve(&crowded{Listener: l}) }()
	c := conntest.Dial(t, l.Addr().String())
	c.Do("PING\r\n", "+PONG\r\n")

	l.Close()
	if err := <-served; !errors.Is(err, net.ErrClosed) {
		t.Errorf("Serve = %v", err)
	}
	c.Do("PING\r\n", "+PONG\r\n")
}
