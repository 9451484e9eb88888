// Package conntest is a client that speaks raw bytes, for the tests of connections
// and of the server. Only tests import it.
package conntest

import (
	"bufio"
	"io"
	"net"
	"testing"
	"time"
)

// Patience turns a deadlock into a failure. No passing test waits for it.
const Patience = 2 * time.Minute

func Listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

// Client speaks raw bytes, so that tests see exactly what the server sends.
type Client struct {
	T *testing.T
	net.Conn
	In *bufio.Reader
}

func Dial(t *testing.T, addr string) *Client {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	return NewClient(t, conn)
}

func NewClient(t *testing.T, conn net.Conn) *Client {
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(Patience))
	return &Client{t, conn, bufio.NewReader(conn)}
}

func (c *Client) Send(requests string) {
	c.T.Helper()
	if _, err := io.WriteString(c.Conn, requests); err != nil {
		c.T.Fatal(err)
	}
}

func (c *Client) Expect(want string) {
	c.T.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(c.In, got); err != nil || string(got) != want {
		c.T.Fatalf("got %.200q, %v; want %.200q", got[:n], err, want)
	}
}

func (c *Client) Do(requests, want string) {
	c.T.Helper()
	c.Send(requests)
	c.Expect(want)
}

func (c *Client) ExpectEnd() {
	c.T.Helper()
	if rest, err := io.ReadAll(c.In); err != nil || len(rest) > 0 {
		c.T.Fatalf("got %.200q, %v; want the end", rest, err)
	}
}
