package main

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// cannedConn records what it is sent, and answers from a reader.
type cannedConn struct {
	net.Conn
	replies io.Reader
	sent    bytes.Buffer
}

func (c *cannedConn) Read(p []byte) (int, error)  { return c.replies.Read(p) }
func (c *cannedConn) Write(p []byte) (int, error) { return c.sent.Write(p) }
func (c *cannedConn) SetDeadline(time.Time) error { return nil }

func TestReplyLenFindsTheEndOnlyOnceItHasArrived(t *testing.T) {
	for _, reply := range []string{
		":1\r\n", "+OK\r\n", "-ERR no\r\n", "$-1\r\n", "*-1\r\n", "*0\r\n", "$0\r\n\r\n",
		"$4\r\n\r\n\r\n\r\n", "*3\r\n:1\r\n*1\r\n$1\r\na\r\n$-1\r\n",
	} {
		stream := []byte(reply + ":7\r\n")
		for arrived := range len(stream) + 1 {
			want := 0
			if arrived >= len(reply) {
				want = len(reply)
			}
			if got, err := replyLen(stream[:arrived]); got != want || err != nil {
				t.Errorf("replyLen(%q) = %d, %v; want %d", stream[:arrived], got, err, want)
			}
		}
	}
}

func TestReplyLenRefusesMalformedReplies(t *testing.T) {
	for _, reply := range []string{"\n", ":1\n", "OK\r\n", "$x\r\n", "$-2\r\n", "*\r\n", "$9223372036854775807\r\n"} {
		if _, err := replyLen([]byte(reply)); err == nil {
			t.Errorf("replyLen(%q) succeeded", reply)
		}
	}
}

func TestEveryReplyIsChecked(t *testing.T) {
	var s script
	s.add(integer(1), "GETBIT", "k", "0")
	s.add("$", "GET", "k")
	for replies, complaint := range map[string]string{
		":0\r\n$1\r\na\r\n":       `got ":0\r\n"`,
		":10\r\n$1\r\na\r\n":      `got ":10\r\n"`,
		":1\r\n-ERR no\r\n":       `got "-ERR no\r\n"`,
		":1\r\n":                  "EOF",
		":1\r\n$1\r\na\r\n:1\r\n": "more replies than commands",
	} {
		c := client{conn: &cannedConn{replies: strings.NewReader(replies)}, buf: make([]byte, 0, 64)}
		if err := c.play(&s); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("replies %q: got %v, want %s", replies, err, complaint)
		}
	}
	c := client{conn: &cannedConn{replies: iotest.OneByteReader(strings.NewReader(":1\r\n$3\r\nabc\r\n"))}}
	if err := c.play(&s); err != nil {
		t.Errorf("right replies, a byte at a time: %v", err)
	}
}

func TestLoopKeepsItsPlaceAcrossRoundsAndTheScriptsEnd(t *testing.T) {
	var s, want script
	for _, name := range "abc" {
		s.add("+", string(name))
	}
	for _, name := range "abcabcab" {
		want.add("+", string(name))
	}
	conn := &cannedConn{replies: iotest.OneByteReader(strings.NewReader(strings.Repeat("+OK\r\n", want.len())))}
	l, c := newLoop(&s, 4), &client{conn: conn}
	var latency histogram
	for range 2 {
		if err := l.run(c, time.Time{}, &latency); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(conn.sent.Bytes(), want.wire) || latency.count() != 2 {
		t.Errorf("sent %q in %d pipelines, want %q in 2", conn.sent.Bytes(), latency.count(), want.wire)
	}
}

func TestTimedLoopDoesNotAllocate(t *testing.T) {
	var s script
	s.add("*2\r\n", "STATS")
	replies, reader := strings.Repeat("*2\r\n:1\r\n$2\r\nab\r\n", 128), new(strings.Reader)
	conn := &cannedConn{replies: reader}
	l, c := newLoop(&s, 128), &client{conn: conn, buf: make([]byte, 0, 100)}
	var latency histogram
	allocs := testing.AllocsPerRun(10, func() {
		reader.Reset(replies)
		conn.sent.Reset()
		if err := l.run(c, time.Time{}, &latency); err != nil {
			t.Fatal(err)
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations per pipeline", allocs)
	}
}
