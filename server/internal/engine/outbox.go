package engine

import (
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/server/internal/quota"
)

const (
	// maxOutboxBytes is how much may wait for a client before it is dropped as too slow.
	maxOutboxBytes  = 32 << 20
	messageOverhead = 64
)

// A message is something that a client gets without asking. Clients share one.
type message struct {
	form                      messageForm
	pattern, channel, payload string
}

type messageForm uint8

const (
	published   messageForm = iota // to a channel; the next two follow the order of Audience
	matched                        // to a channel that fits a pattern
	sharded                        // to a shard channel
	invalidated                    // payload is a key that another client has read
	flushed                        // all keys are invalid
	monitored                      // payload is a line of MONITOR
)

// invalidationChannel is where a RESP2 client hears of invalid keys.
const invalidationChannel = "__redis__:invalidate"

func (m *message) size() int {
	return len(m.pattern) + len(m.channel) + len(m.payload) + messageOverhead
}

// An outbox holds a client's messages until its session is between two replies.
type outbox struct {
	pending atomic.Bool

	mu       sync.Mutex
	messages []*message
	size     int
	gauge    quota.Gauge
	overflow bool
}

// send leaves a message for the client. Any goroutine may call it, and it never waits.
func (c *Client) send(m *message) {
	o := &c.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size += m.size(); o.overflow || o.size > maxOutboxBytes {
		o.messages, o.size, o.overflow = nil, 0, true
		c.Drop()
	} else if o.messages = append(o.messages, m); !o.pending.Swap(true) {
		c.Peer.Wake()
	}
	o.gauge.Set(o.size)
}

// TooSlow reports whether the client was dropped for the messages that it left unread.
func (c *Client) TooSlow() bool {
	c.outbox.mu.Lock()
	defer c.outbox.mu.Unlock()
	return c.outbox.overflow
}

func (o *outbox) take() (messages []*message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	messages, o.messages, o.size = o.messages, nil, 0
	o.gauge.Set(0)
	o.pending.Store(false)
	return messages
}

// AppendPushes appends the invalidations and messages that are due. Call it after the
// last command of a batch, and when the peer is woken.
func (s *Session) AppendPushes() {
	if s.tracker != nil {
		s.appendInvalidations()
	}
	if s.Client.outbox.pending.Load() {
		s.appendMessages()
	}
}

func (s *Session) appendMessages() {
	s.stopwatch.stop()
	for _, m := range s.Client.outbox.take() {
		s.appendMessage(m)
	}
	s.call.Tx.DependOnAll() // A message may tell of any write before it.
}

func (s *Session) appendMessage(m *message) {
	reply := s.call.Reply
	push := func(more int, words ...string) {
		reply.Push(len(words) + more)
		for _, word := range words {
			reply.BulkString(word)
		}
	}
	switch {
	case m.form == monitored:
		reply.Status(m.payload)
	case reply.Protocol() == 2 && s.subscriptions.count() == 0: // It would take that for a reply.
	case m.form == published:
		push(0, "message", m.channel, m.payload)
	case m.form == matched:
		push(0, "pmessage", m.pattern, m.channel, m.payload)
	case m.form == sharded:
		push(0, "smessage", m.channel, m.payload)
	default:
		if reply.Protocol() == 2 {
			push(1, "message", invalidationChannel)
		} else {
			s.startInvalidation()
		}
		if m.form == flushed {
			reply.Null()
		} else {
			WriteStrings(reply, []string{m.payload})
		}
	}
}
