package compat

import (
	"net"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/server"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// startBitroll serves dir with default options, until stop or the end of the test.
func startBitroll(t *testing.T, dir string) (addr net.Addr, stop func()) {
	t.Helper()
	s, err := server.Open(server.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	l, served := listen(t), make(chan error)
	go func() { served <- s.Serve(l) }()
	stop = sync.OnceFunc(func() {
		if closed, served := s.Close(), <-served; closed != nil || served != nil {
			t.Errorf("Close = %v, Serve = %v", closed, served)
		}
	})
	t.Cleanup(stop)
	return l.Addr(), stop
}
