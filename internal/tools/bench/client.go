package main

import (
	"fmt"
	"net"
	"slices"
	"time"
)

// A client plays scripts on one connection. It allocates only when a reply outgrows its buffer.
type client struct {
	conn net.Conn
	buf  []byte // replies that have arrived
	next int    // where the first unchecked one begins
}

func dial(addr string) (*client, error) {
	conn, err := net.DialTimeout("tcp", addr, patience)
	if err != nil {
		return nil, err
	}
	return &client{conn: conn, buf: make([]byte, 0, 64<<10)}, nil
}

// play sends the whole script once.
func (c *client) play(s *script) error {
	const depth = 4096
	for first := 0; first < s.len(); first += depth {
		if err := c.conn.SetDeadline(time.Now().Add(patience)); err != nil {
			return err
		}
		if err := c.exchange(s, first, min(first+depth, s.len())); err != nil {
			return err
		}
	}
	return nil
}

// exchange sends the commands from first to end as one pipeline and checks every reply.
func (c *client) exchange(s *script, first, end int) error {
	if _, err := c.conn.Write(s.encoded(first, end)); err != nil {
		return err
	}
	for i := first; i < end; i++ {
		reply, err := c.readReply()
		if err != nil {
			return err
		}
		if want := s.wants[i]; len(reply) < len(want) || string(reply[:len(want)]) != want {
			return fmt.Errorf("%.120q got %.120q, want %.120q", s.encoded(i, i+1), reply, want)
		}
	}
	if c.next < len(c.buf) {
		return fmt.Errorf("more replies than commands: %.120q", c.buf[c.next:])
	}
	return nil
}

// ask sends one command and returns its reply, which is valid until the next call.
func (c *client) ask(args ...string) ([]byte, error) {
	var request script
	request.add("", args...)
	if _, err := c.conn.Write(request.wire); err != nil {
		return nil, err
	}
	return c.readReply()
}

// readReply returns bytes that are valid until the next call.
func (c *client) readReply() ([]byte, error) {
	for {
		unread := c.buf[c.next:]
		n, err := replyLen(unread)
		if n > 0 || err != nil {
			c.next += n
			return unread[:n], err
		}
		if c.next > 0 {
			c.buf, c.next = append(c.buf[:0], unread...), 0
		}
		c.buf = slices.Grow(c.buf, 1)
		n, err = c.conn.Read(c.buf[len(c.buf):cap(c.buf)])
		if err != nil {
			return nil, err
		}
		c.buf = c.buf[:len(c.buf)+n]
	}
}
