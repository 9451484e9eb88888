package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// monitors are the clients that see every command.
type monitors struct {
	mu      sync.Mutex // orders the changes of clients
	clients atomic.Pointer[[]*Client]
}

// Monitor starts or stops showing the client every command.
func (s *Session) Monitor(on bool) {
	if on == s.monitoring {
		return
	}
	all := &s.call.Engine.monitors
	all.mu.Lock()
	defer all.mu.Unlock()
	var clients []*Client
	if before := all.clients.Load(); before != nil {
		clients = slices.DeleteFunc(slices.Clone(*before), func(c *Client) bool { return c == s.Client })
	}
	if s.monitoring = on; on {
		clients = append(clients, s.Client)
	}
	if len(clients) == 0 {
		all.clients.Store(nil)
	} else {
		all.clients.Store(&clients)
	}
}

// showMonitors is quick if there are none.
func (s *Session) showMonitors(cmd *Command, request [][]byte) {
	if clients := s.call.Engine.monitors.clients.Load(); clients != nil && cmd.Flags&Admin == 0 {
		s.show(*clients, cmd, request)
	}
}

func (s *Session) show(clients []*Client, cmd *Command, request [][]byte) {
	now, from := s.call.Engine.Now(), s.Client.Peer.Addr
	if s.guest.running {
		from = "lua"
	}
	line := fmt.Appendf(nil, "%d.%06d [%d %s]", now.Unix(), now.Nanosecond()/1000, s.db, from)
	for i, word := range request {
		if cmd.Flags&Secret != 0 && i >= cmd.Words {
			word = []byte("(redacted)")
		}
		// Whoever gets a line this long is dropped, so it need not be whole.
		line = appendQuoted(append(line, ' '), word[:min(len(word), max(0, maxOutboxBytes-len(line)))])
	}
	m := &message{form: monitored, payload: string(line)}
	for _, c := range clients {
		c.send(m)
	}
}

var escapes = [256]byte{'\\': '\\', '"': '"', '\n': 'n', '\r': 'r', '\t': 't', '\a': 'a', '\b': 'b'}

// appendQuoted writes a word as redis-cli reads it.
func appendQuoted(dst, word []byte) []byte {
	const digits = "0123456789abcdef"
	dst = append(dst, '"')
	for _, b := range word {
		switch {
		case escapes[b] != 0:
			dst = append(dst, '\\', escapes[b])
		case b < ' ' || b > '~':
			dst = append(dst, '\\', 'x', digits[b>>4], digits[b&15])
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
