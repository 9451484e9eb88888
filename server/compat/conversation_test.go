package compat

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestConversations(t *testing.T) {
	t.Parallel()
	eachConversation(t, func(t *testing.T) net.Addr {
		addr, _ := startBitroll(t, t.TempDir())
		return addr
	})
}

// eachConversation plays testdata/conversations.txt, each block on a server of its own.
func eachConversation(t *testing.T, start func(*testing.T) net.Addr) {
	for block := range strings.SplitSeq(readFile(t, filepath.Join(testdata, "conversations.txt")), "\n\n") {
		title, lines, _ := strings.Cut(strings.TrimSpace(block), "\n")
		t.Run(strings.TrimPrefix(title, "# "), func(t *testing.T) {
			c := conversation{t: t, addr: start(t), clients: map[byte]*conn{}}
			for line := range strings.SplitSeq(lines, "\n") {
				c.play(line)
			}
		})
	}
}

type conversation struct {
	t       *testing.T
	addr    net.Addr
	clients map[byte]*conn
	id      string
}

func (c *conversation) client(name byte) *conn {
	if c.clients[name] == nil {
		c.clients[name] = dial(c.t, c.addr, resp2)
	}
	return c.clients[name]
}

func (c *conversation) play(line string) {
	if count, ok := strings.CutPrefix(line, "blocked "); ok {
		c.awaitBlocked(count)
		return
	}
	if c.id != "" {
		line = strings.ReplaceAll(line, "<id>", c.id)
	}
	switch client, text := c.client(line[0]), line[3:]; line[1] {
	case '>':
		client.send(parseRequest(c.t, text)...)
	case '<':
		got := client.receive()
		if end, open := strings.CutPrefix(text, "..."); text == ":<id>" {
			c.id = got.line
		} else if got.String() != text && (!open || !strings.HasSuffix(got.String(), end)) {
			c.t.Fatalf("%s\n got %s", line, got)
		}
	default:
		client.socket.Close()
	}
}

func (c *conversation) awaitBlocked(count string) {
	want := fmt.Sprintf("\nblocked_clients:%s\r", count)
	for deadline := time.Now().Add(patience); !strings.Contains(c.client(0).do("INFO", "clients").bytes, want); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("there are never %s blocked clients", count)
		}
	}
}
