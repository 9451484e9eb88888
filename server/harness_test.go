package server

import (
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func open(t *testing.T, opts Options) *Server {
	t.Helper()
	if opts.Dir == "" {
		opts.Dir = t.TempDir()
	}
	s, err := Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// start serves until the test ends, and expects a clean stop.
func start(t *testing.T, opts Options) (s *Server, addr string) {
	t.Helper()
	s, l, served := open(t, opts), conntest.Listen(t), make(chan error)
	go func() { served <- s.Serve(l) }()
	t.Cleanup(func() {
		if closed, served := s.Close(), <-served; closed != nil || served != nil {
			t.Errorf("Close = %v, Serve = %v", closed, served)
		}
	})
	return s, l.Addr().String()
}
