package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/bitroll/bitroll/server/internal/glob"
)

// Audience is a way to subscribe. Each has names of its own.
type Audience uint8

// The audiences.
const (
	Channels Audience = iota
	Patterns
	ShardChannels
	audiences
)

const errSubscriptionsFull Error = "ERR the subscriptions exceed the limit of 1 GB"

// A Hub knows who has subscribed to what. It is safe for concurrent use. One mutex
// covers all of it, so that all subscribers get messages in the same order.
type Hub struct {
	mu     sync.Mutex
	topics [audiences]map[string]*topic
}

type topic struct {
	clients map[*Client]struct{}
	pattern []byte // as glob.Bound gave it
}

func (h *Hub) add(c *Client, a Audience, name string, pattern []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics[a] == nil {
		h.topics[a] = make(map[string]*topic)
	}
	if h.topics[a][name] == nil {
		h.topics[a][name] = &topic{make(map[*Client]struct{}), slices.Clone(pattern)}
	}
	h.topics[a][name].clients[c] = struct{}{}
}

func (h *Hub) remove(c *Client, a Audience, name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.topics[a][name].clients, c); len(h.topics[a][name].clients) == 0 {
		delete(h.topics[a], name)
	}
}

// Names returns the names that have a subscriber, in order.
func (h *Hub) Names(a Audience) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.topics[a]))
}

// Len returns how many names have a subscriber.
func (h *Hub) Len(a Audience) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.topics[a])
}

// Subscribers returns how many clients have subscribed to a name.
func (h *Hub) Subscribers(a Audience, name []byte) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.topics[a][string(name)]; t != nil {
		return len(t.clients)
	}
	return 0
}

// reach counts the subscriptions that a channel's message is for. If send is set, they get it.
func (h *Hub) reach(a Audience, channel, payload []byte, send bool) (receivers int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var shared *message
	deliver := func(t *topic, a Audience, pattern string) {
		if receivers += len(t.clients); !send {
			return
		}
		if shared == nil {
			shared = &message{channel: string(channel), payload: string(payload)}
		}
		m := &message{messageForm(a), pattern, shared.channel, shared.payload}
		for c := range t.clients {
			c.send(m)
		}
	}
	if t := h.topics[a][string(channel)]; t != nil {
		deliver(t, a, "")
	}
	for pattern, t := range h.topics[Patterns] {
		if a == Channels && glob.Match(t.pattern, channel) {
			deliver(t, Patterns, pattern)
		}
	}
	return receivers
}

// subscriptions are one session's.
type subscriptions struct {
	names [audiences]map[string]struct{}
	size  int
}

func (s *subscriptions) count() (n int) {
	for _, names := range s.names {
		n += len(names)
	}
	return n
}

// Subscribed reports whether the client can only take messages, as on RESP2 once it has subscribed.
func (s *Session) Subscribed() bool { return s.subscriptions.size > 0 && s.call.Reply.Protocol() == 2 }

// Subscriptions returns the names that the session has subscribed to, in order.
func (s *Session) Subscriptions(a Audience) []string {
	return slices.Sorted(maps.Keys(s.subscriptions.names[a]))
}

// SubscriptionCount returns the number that confirms a change: shard channels are counted apart.
func (s *Session) SubscriptionCount(a Audience) int {
	if sharded := len(s.subscriptions.names[ShardChannels]); a != ShardChannels {
		return s.subscriptions.count() - sharded
	}
	return len(s.subscriptions.names[a])
}

// CheckSubscriptions refuses names that would take too much memory.
func (s *Session) CheckSubscriptions(names [][]byte) error {
	size := s.subscriptions.size
	for _, name := range names {
		size += len(name) + watchOverhead
	}
	if size > maxQueuedBytes {
		return errSubscriptionsFull
	}
	return nil
}

// Subscribe adds a name. A pattern comes with what glob.Bound makes of it.
func (s *Session) Subscribe(a Audience, name string, pattern []byte) {
	own := &s.subscriptions
	if _, found := own.names[a][name]; found {
		return
	}
	if own.names[a] == nil {
		own.names[a] = make(map[string]struct{})
	}
	own.names[a][name], own.size = struct{}{}, own.size+len(name)+watchOverhead
	s.call.Engine.Hub.add(s.Client, a, name, pattern)
}

// Unsubscribe removes a name, and appends the messages that came for it before.
func (s *Session) Unsubscribe(a Audience, name string) {
	own := &s.subscriptions
	if _, found := own.names[a][name]; !found {
		return
	}
	if s.call.Engine.Hub.remove(s.Client, a, name); !s.queue.open {
		s.AppendPushes()
	}
	delete(own.names[a], name)
	own.size -= len(name) + watchOverhead
}

// endMessages ends all subscriptions and MONITOR, and drops what they have brought.
func (s *Session) endMessages() {
	for a, names := range s.subscriptions.names {
		for name := range names {
			s.call.Engine.Hub.remove(s.Client, Audience(a), name)
		}
	}
	s.subscriptions = subscriptions{}
	s.Monitor(false)
	s.Client.outbox.take()
}

// An announcement is a message that waits for its transaction to commit.
type announcement struct {
	audience         Audience
	channel, payload []byte
}

// Announce publishes a message and returns how many subscriptions it is for. Inside a
// transaction or a script it leaves only when that commits.
func (c *Call) Announce(a Audience, channel, payload []byte) (receivers int) {
	s := c.Session
	if c.InTransaction() {
		s.announcements = append(s.announcements, announcement{a, slices.Clone(channel), slices.Clone(payload)})
		s.announced += len(channel) + len(payload) + messageOverhead
		c.Tx.AtCommit(s.sendAnnouncements)
	}
	return c.Engine.Hub.reach(a, channel, payload, !c.InTransaction())
}

func (s *Session) sendAnnouncements() {
	for _, a := range s.announcements {
		s.call.Engine.Hub.reach(a.audience, a.channel, a.payload, true)
	}
	s.announcements, s.announced = nil, 0
}
