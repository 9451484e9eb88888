package server

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestPipelineOfArraysAndInlineCommands(t *testing.T) {
	_, addr := start(t, Options{})
	c := conntest.Dial(t, addr)
	c.Do("*4\r\n$6\r\nSETBIT\r\n$1\r\nk\r\n$1\r\n1\r\n$1\r\n1\r\n\r\nsetbit\tk 7 1\nGET \"\\x6b\"\r\n*1\r\n$4\r\nPI",
		":0\r\n:0\r\n$1\r\nA\r\n")
	c.Do("NG\r\n", "+PONG\r\n")
}

func TestLastRepliesArriveBeforeTheHangUp(t *testing.T) {
	_, addr := start(t, Options{})
	bystander := conntest.Dial(t, addr)
	for request, reply := range map[string]string{
		"QUIT\r\n":                       "+OK\r\n",
		"*x\r\n":                         "-ERR Protocol error: invalid multibulk length\r\n",
		"*1\r\n$9223372036854775807\r\n": "-ERR Protocol error: invalid bulk length\r\n",
		"*1\r\n\r\n":                     "-ERR Protocol error: expected '$', got ' '\r\n",
		"ECHO 'a\r\n":                    "-ERR Protocol error: unbalanced quotes in request\r\n",
		strings.Repeat("a", 70_000):      "-ERR Protocol error: too big inline request\r\n",
	} {
		c := conntest.Dial(t, addr)
		c.Do("PING\r\n"+request+strings.Repeat("SET late 1\r\n", 10_000), "+PONG\r\n"+reply)
		c.ExpectEnd()
		bystander.Do("EXISTS late\r\n", ":0\r\n")
	}
}

func TestHalfClosedClientGetsItsReplies(t *testing.T) {
	_, addr := start(t, Options{})
	c, value := conntest.Dial(t, addr), strings.Repeat("\x00", 16<<20)
	c.Send(fmt.Sprintf("SETBIT k %d 0\r\nGET k\r\nPING\r\n", 8*len(value)-1))
	if err := c.Conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	c.Expect(fmt.Sprintf(":0\r\n$%d\r\n%s\r\n+PONG\r\n", len(value), value))
	c.ExpectEnd()
}

func TestHTTPBodyNeverRuns(t *testing.T) {
	_, addr := start(t, Options{})
	for _, method := range []string{"POST", "PUT"} {
		c := conntest.Dial(t, addr)
		c.Send(method + " / HTTP/1.1\r\nHost: localhost\r\n\r\nSET planted 1\r\n")
		c.ExpectEnd()
	}
	conntest.Dial(t, addr).Do("EXISTS planted\r\n", ":0\r\n")
}

func TestWholePipelineWrittenBeforeAnyRead(t *testing.T) {
	_, addr := start(t, Options{})
	var requests, replies []byte
	for i := range 1_000_000 {
		requests = fmt.Appendf(requests, "ECHO %030d\r\n", i)
		replies = fmt.Appendf(replies, "$30\r\n%030d\r\n", i)
	}
	conntest.Dial(t, addr).Do(string(requests), string(replies))
}

func TestSparseValueStreams(t *testing.T) {
	const size, block = 100_000_000, 1_000_000
	_, addr := start(t, Options{})
	c := conntest.Dial(t, addr)
	c.Do(fmt.Sprintf("SETBIT k 7 1\r\nSETBIT k %d 1\r\n", 8*size-1), ":0\r\n:0\r\n")
	got := make([]byte, block)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.Do("GET k\r\nPING\r\n", fmt.Sprintf("$%d\r\n\x01", size))
	// The reader is stalled. Its key is free, and its reply is a snapshot.
	conntest.Dial(t, addr).Do(fmt.Sprintf("SETBIT k %d 1\r\n", 8*size-100), ":0\r\n")
	for left := size - 2; left > 0; left -= block {
		n, err := io.ReadFull(c.In, got[:min(left, block)])
		if err != nil || bytes.Count(got[:n], []byte{0}) != n {
			t.Fatalf("bits set, or %v, with %d bytes to go", err, left)
		}
	}
	c.Expect("\x01\r\n+PONG\r\n")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/5 {
		t.Errorf("sending %d bytes allocated %d", size, allocated)
	}
}
