package web

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
)

// A pipeListener accepts connections that need no socket, so that time can be faked.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (pipeListener) Close() error   { return nil }
func (pipeListener) Addr() net.Addr { return nil }

// withServer gives a test connections to a server, in fake time.
func withServer(t *testing.T, test func(t *testing.T, dial func() net.Conn)) {
	f := newFixture(t)
	synctest.Test(t, func(t *testing.T) {
		l := make(pipeListener)
		defer close(l)
		go func() { _ = Serve(t.Context(), l, f.store, f.engine, slog.New(slog.DiscardHandler), nil) }()
		test(t, func() net.Conn {
			near, far := net.Pipe()
			l <- far
			return near
		})
	})
}

// ask returns the status of the answer, or 0 if the connection ends.
func ask(conn net.Conn, headers string) int {
	go func() { _, _ = io.WriteString(conn, "HEAD /healthz HTTP/1.1\r\nHost: localhost\r\n"+headers) }()
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: http.MethodHead})
	if err != nil {
		return 0
	}
	return response.StatusCode
}

// Without a timeout, a read here would be reported as a deadlock.
func TestSlowAndIdleClientsAreDropped(t *testing.T) {
	withServer(t, func(t *testing.T, dial func() net.Conn) {
		if status := ask(dial(), "Unfinished: yes\r\n"); status != 0 {
			t.Errorf("half a request: %d", status)
		}
		if status := ask(dial(), "Long: "+strings.Repeat("x", 100_000)+"\r\n\r\n"); status != http.StatusRequestHeaderFieldsTooLarge {
			t.Errorf("a long header: %d", status)
		}
		idle := dial()
		status := ask(idle, "\r\n")
		if _, err := io.ReadAll(idle); status != http.StatusOK || err != nil {
			t.Errorf("an idle client: %d, %v", status, err)
		}
	})
}

func TestConnectionsAreLimited(t *testing.T) {
	withServer(t, func(t *testing.T, dial func() net.Conn) {
		var last net.Conn
		for range maxConnections {
			last = dial()
		}
		if status := ask(dial(), "\r\n"); status != 0 {
			t.Errorf("past the limit: %d", status)
		}
		last.Close()
		synctest.Wait()
		if status := ask(dial(), "\r\n"); status != http.StatusOK {
			t.Errorf("after one left: %d", status)
		}
	})
}
