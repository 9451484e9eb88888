package compat

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience turns a hang into a failure. No passing test waits for it.
const patience = time.Minute

// A request is a command's name and arguments.
type request []string

// parseRequest splits a line into words. Double quotes work as in redis-cli.
func parseRequest(t *testing.T, line string) (words request) {
	t.Helper()
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		source, _, _ := strings.Cut(line, " ")
		word := source
		if line[0] == '"' {
			source, _ = strconv.QuotedPrefix(line)
			var err error
			if word, err = strconv.Unquote(source); err != nil {
				t.Fatalf("bad quotes: %s", line)
			}
		}
		words, line = append(words, word), line[len(source):]
	}
	return words
}

func (r request) encode() []byte {
	wire := fmt.Appendf(nil, "*%d\r\n", len(r))
	for _, word := range r {
		wire = fmt.Appendf(wire, "$%d\r\n%s\r\n", len(word), word)
	}
	return wire
}

// A reply keeps all that was on the wire. Client libraries hide what these tests
// look for, such as a set sent as an array or one kind of null for another.
type reply struct {
	kind  byte    // RESP's first byte
	line  string  // the rest of the first line: a value or a length
	bytes string  // of a bulk
	items []reply // of an array, set or map
}

func (r reply) isBulk() bool      { return (r.kind == '$' || r.kind == '=') && r.line != "-1" }
func (r reply) isAggregate() bool { return strings.IndexByte("*~%>", r.kind) >= 0 && r.line != "-1" }

// String writes the reply on one line, like *[:1, $"a", $-1].
func (r reply) String() string {
	switch {
	case r.isBulk():
		return fmt.Sprintf("%c%+q", r.kind, r.bytes)
	case r.isAggregate():
		items := make([]string, len(r.items))
		for i, item := range r.items {
			items[i] = item.String()
		}
		return fmt.Sprintf("%c[%s]", r.kind, strings.Join(items, ", "))
	}
	return string(r.kind) + r.line
}

func readReply(in *bufio.Reader) (reply, error) {
	line, err := in.ReadString('\n')
	if err != nil {
		return reply{}, err
	}
	if len(line) < 3 || !strings.HasSuffix(line, "\r\n") {
		return reply{}, fmt.Errorf("malformed reply %q", line)
	}
	r := reply{kind: line[0], line: line[1 : len(line)-2]}
	if !r.isBulk() && !r.isAggregate() {
		return r, nil
	}
	size, err := strconv.Atoi(r.line)
	if err != nil {
		return r, err
	}
	if r.isBulk() {
		r.bytes, err = readBulk(in, size)
		return r, err
	}
	if r.kind == '%' {
		size *= 2
	}
	r.items = make([]reply, size)
	for i := 0; i < size && err == nil; i++ {
		r.items[i], err = readReply(in)
	}
	return r, err
}

func readBulk(in *bufio.Reader, size int) (string, error) {
	body := make([]byte, size+2)
	if _, err := io.ReadFull(in, body); err != nil {
		return "", err
	}
	if end := string(body[size:]); end != "\r\n" {
		return "", fmt.Errorf("a bulk ends in %q", end)
	}
	return string(body[:size]), nil
}

// A protocol is a version of RESP.
type protocol string

const (
	resp2 protocol = "resp2"
	resp3 protocol = "resp3"
)

func protocols() []protocol { return []protocol{resp2, resp3} }

type conn struct {
	t      *testing.T
	socket net.Conn
	in     *bufio.Reader
	last   request
}

func dial(t *testing.T, addr net.Addr, version protocol) *conn {
	t.Helper()
	socket, err := net.Dial(addr.Network(), addr.String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	c := &conn{t: t, socket: socket, in: bufio.NewReader(socket)}
	if version == resp3 {
		if hello := c.do("HELLO", "3"); hello.kind != '%' {
			t.Fatalf("HELLO 3: %s", hello)
		}
	}
	return c
}

func (c *conn) do(words ...string) reply {
	c.t.Helper()
	c.send(words...)
	return c.receive()
}

func (c *conn) send(words ...string) {
	c.t.Helper()
	_ = c.socket.SetDeadline(time.Now().Add(patience))
	if _, err := c.socket.Write(request(words).encode()); err != nil {
		c.t.Fatalf("%.80q: %v", words, err)
	}
	c.last = words
}

func (c *conn) receive() reply {
	c.t.Helper()
	r, err := readReply(c.in)
	if err != nil {
		c.t.Fatalf("%.80q: %v", c.last, err)
	}
	return r
}
