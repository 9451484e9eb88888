package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

type request []string

func words(args ...any) request {
	r := make(request, len(args))
	for i, arg := range args {
		r[i] = fmt.Sprint(arg)
	}
	return r
}

// reply is a RESP2 reply's scalars, in order.
type reply []string

var errReply = errors.New("the server replied")

// pipeliner is a client that, unlike a library's, tells exactly which replies
// arrived before the connection broke.
type pipeliner struct {
	net.Conn
	in *bufio.Reader
}

func connect(t *testing.T, p *process) pipeliner {
	t.Helper()
	conn, err := net.Dial("tcp", p.address("address"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return pipeliner{conn, bufio.NewReader(conn)}
}

func (c pipeliner) exchange(requests ...request) (replies []reply, err error) {
	var out []byte
	for _, r := range requests {
		out = fmt.Appendf(out, "*%d\r\n", len(r))
		for _, arg := range r {
			out = fmt.Appendf(out, "$%d\r\n%s\r\n", len(arg), arg)
		}
	}
	_ = c.SetDeadline(time.Now().Add(2 * time.Minute)) // turns a deadlock into a failure
	_, _ = c.Write(out)                                // The reads fail too, after any replies that did come.
	for _, r := range requests {
		got, err := c.read(nil)
		if err != nil {
			return replies, fmt.Errorf("%.40q: %w", r, err)
		}
		if r[0] == "SMEMBERS" {
			slices.Sort(got) // Each folder has an order of its own.
		}
		replies = append(replies, got)
	}
	return replies, nil
}

func (c pipeliner) read(into reply) (reply, error) {
	line, err := c.in.ReadString('\n')
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(line[1:])
	n, _ := strconv.Atoi(text)
	switch {
	case line[0] == '-':
		return nil, fmt.Errorf("%w %s", errReply, text)
	case line[0] == '*':
		for ; n > 0 && err == nil; n-- {
			into, err = c.read(into)
		}
		return into, err
	case line[0] == '$' && n >= 0:
		bulk := make([]byte, n+2)
		_, err = io.ReadFull(c.in, bulk)
		text = string(bulk[:n])
	}
	return append(into, text), err
}

// agree sends requests to a server and its twin, and reports the first reply that differs.
func agree(c, twin pipeliner, requests []request) error {
	got, err := c.exchange(requests...)
	if err != nil {
		return err
	}
	return twin.expect(requests, got)
}

func (c pipeliner) expect(requests []request, got []reply) error {
	want, err := c.exchange(requests...)
	if err != nil {
		return err
	}
	for i := range want {
		if !slices.Equal(got[i], want[i]) {
			return fmt.Errorf("%.40q gave %d items, %.200q; the twin gave %d, %.200q",
				requests[i], len(got[i]), strings.Join(got[i], " "), len(want[i]), strings.Join(want[i], " "))
		}
	}
	return nil
}
