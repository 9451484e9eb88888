package server

import (
	"bufio"
	"io"
	"net"
	"testing"
	"time"
)

// patience turns a deadlock into a failure. No passing test waits for it.
const patience = 2 * time.Minute

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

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
	s, l, served := open(t, opts), listen(t), make(chan error)
	go func() { served <- s.Serve(l) }()
	t.Cleanup(func() {
		if closed, served := s.Close(), <-served; closed != nil || served != nil {
			t.Errorf("Close = %v, Serve = %v", closed, served)
		}
	})
	return s, l.Addr().String()
}

// client speaks raw bytes, so that tests see exactly what the server sends.
type client struct {
	t *testing.T
	net.Conn
	in *bufio.Reader
}

func dial(t *testing.T, addr string) *client {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	return newClient(t, conn)
}

func newClient(t *testing.T, conn net.Conn) *client {
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	return &client{t, conn, bufio.NewReader(conn)}
}

func (c *client) send(requests string) {
	c.t.Helper()
	if _, err := io.WriteString(c.Conn, requests); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) expect(want string) {
	c.t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(c.in, got); err != nil || string(got) != want {
		c.t.Fatalf("got %.200q, %v; want %.200q", got[:n], err, want)
	}
}

func (c *client) do(requests, want string) {
	c.t.Helper()
	c.send(requests)
	c.expect(want)
}

func (c *client) expectEnd() {
	c.t.Helper()
	if rest, err := io.ReadAll(c.in); err != nil || len(rest) > 0 {
		c.t.Fatalf("got %.200q, %v; want the end", rest, err)
	}
}
