// Package servertest starts a real Bitroll server for a test, on a temporary
// folder and with a clock that moves only when the test says so.
package servertest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server"
)

// Server is a [server.Server] and its clock, which decides expiry, check-in days
// and TIME. Its methods are safe for concurrent use.
type Server struct {
	*server.Server
	now  atomic.Pointer[time.Time]
	addr func() (string, error)
	t    testing.TB
}

// Start returns a server whose clock stands at now, and closes it when the test
// ends. Days begin in the zone of now, not in the machine's. Each function in
// configure may change the options first.
func Start(t testing.TB, now time.Time, configure ...func(*server.Options)) *Server {
	t.Helper()
	s := &Server{t: t}
	s.SetTime(now)
	opts := server.Options{Dir: t.TempDir(), Zone: now.Location(), Now: s.Now}
	for _, change := range configure {
		change(&opts)
	}
	var err error
	if s.Server, err = server.Open(opts); err != nil {
		t.Fatalf("start Bitroll: %v", err)
	}

	var serving sync.WaitGroup
	s.addr = sync.OnceValues(func() (string, error) { return s.listen(&serving) })
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("close Bitroll: %v", err)
		}
		serving.Wait()
	})
	return s
}

// Now returns the time on the server's clock.
func (s *Server) Now() time.Time { return *s.now.Load() }

// SetTime sets the clock, and leaves the server's zone as it is. Going back may
// or may not revive the keys that have expired.
func (s *Server) SetTime(now time.Time) { s.now.Store(new(now.Round(0))) }

// Advance moves the clock on by d.
func (s *Server) Advance(d time.Duration) {
	for {
		if before := s.now.Load(); s.now.CompareAndSwap(before, new(before.Add(d))) {
			return
		}
	}
}

// Addr returns a TCP address of the server, for code that cannot use Dial. The
// first call listens on a free port of 127.0.0.1.
func (s *Server) Addr() string {
	s.t.Helper()
	addr, err := s.addr()
	if err != nil {
		s.t.Fatalf("listen for Bitroll: %v", err)
	}
	return addr
}

func (s *Server) listen(serving *sync.WaitGroup) (string, error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	serving.Go(func() {
		if err := s.Serve(l); err != nil {
			s.t.Errorf("serve Bitroll: %v", err)
		}
	})
	return l.Addr().String(), nil
}
