package migrate

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/info"
)

const (
	// A string shorter than headBytes arrives with the first question about its key.
	// MGET would save commands, but cannot bound its reply.
	headBytes = 2 << 10
	// A value within chunkBytes and chunkMembers is read whole, any other in chunks.
	chunkBytes   = 1 << 20
	chunkMembers = 4000
)

// kind is a reply of TYPE, or one of the reasons that a key cannot be copied.
type kind string

const (
	kindNone   kind = "none"
	kindString kind = "string"
	kindSet    kind = "set"
	kindBoard  kind = "checkin"

	kindLongKey    kind = "name over 1 MB"
	kindLongBitmap kind = "bitmap over 512 MB"

	maxKeyBytes    = 1 << 20
	maxStringBytes = 512 << 20
)

// entry is what one side holds under a key.
type entry struct {
	key      string
	kind     kind
	deadline int64 // in Unix milliseconds on the destination's clock; 0 for none
	size     int64 // a string's bytes or a set's members
	bytes    int64 // about what reading it whole would take

	loaded  bool // text or members is the whole value
	text    string
	members []string
}

func (e *entry) copyable() bool { return e.kind == kindString || e.kind == kindSet }

func (e *entry) large() bool {
	return e.bytes > chunkBytes || e.kind == kindSet && e.size > chunkMembers
}

// inspect describes keys, and reads those that are short strings.
func (s *side) inspect(ctx context.Context, keys []string) ([]entry, error) {
	commands := make([]redis.Cmder, 0, len(keys)+2)
	before, after := redis.NewStringCmd(ctx, "INFO", "keyspace"), redis.NewStringCmd(ctx, "INFO", "keyspace")
	heads := askHeads(ctx, keys, headBytes)
	commands = append(append(append(commands, before), heads...), after)
	if err := s.send(ctx, commands...); err != nil {
		return nil, err
	}
	entries := make([]entry, len(keys))
	var others []*entry
	for i, key := range keys {
		text := heads[i].(*redis.StringCmd).Val()
		if size := int64(len(text)); size > 0 && size < headBytes {
			entries[i] = entry{key: key, kind: kindString, size: size, bytes: size, loaded: true, text: text}
		} else {
			entries[i].key, others = key, append(others, &entries[i])
		}
	}
	if err := s.readKinds(ctx, others); err != nil {
		return nil, err
	}
	if err := s.readSizes(ctx, others); err != nil {
		return nil, err
	}
	if len(others) == 0 && s.expiring(before)+s.expiring(after) == 0 {
		return entries, nil // half the commands are saved
	}
	return entries, s.readDeadlines(ctx, entries)
}

// askHeads makes a StringCmd for the first bytes of each key.
func askHeads(ctx context.Context, keys []string, bytes int) []redis.Cmder {
	commands, last := make([]redis.Cmder, len(keys)), any(bytes-1)
	for i, key := range keys {
		commands[i] = redis.NewStringCmd(ctx, "getrange", key, "0", last)
	}
	return commands
}

func (s *side) expiring(keyspace *redis.StringCmd) uint64 {
	return info.Parse(keyspace.Val()).Database(s.db).Expiring
}

// ask sends one question about each item, and returns the commands with their replies.
func ask[T any, C redis.Cmder](ctx context.Context, s *side, items []T, question func(T) C) ([]C, error) {
	typed, commands := make([]C, len(items)), make([]redis.Cmder, len(items))
	for i, item := range items {
		typed[i] = question(item)
		commands[i] = typed[i]
	}
	return typed, s.send(ctx, commands...)
}

func (s *side) readKinds(ctx context.Context, entries []*entry) error {
	replies, err := ask(ctx, s, entries, func(e *entry) *redis.StatusCmd { return redis.NewStatusCmd(ctx, "type", e.key) })
	for i, e := range entries {
		e.kind = kind(replies[i].Val())
	}
	return err
}

func (s *side) readSizes(ctx context.Context, entries []*entry) error {
	entries = filter(entries, (*entry).copyable)
	replies, err := ask(ctx, s, entries, func(e *entry) *redis.IntCmd {
		if e.kind == kindSet {
			return redis.NewIntCmd(ctx, "scard", e.key)
		}
		return redis.NewIntCmd(ctx, "strlen", e.key)
	})
	for i, e := range entries {
		e.size, e.bytes = replies[i].Val(), replies[i].Val()
		e.loaded = e.kind == kindString && e.size == 0
	}
	return err
}

func (s *side) readDeadlines(ctx context.Context, entries []entry) error {
	name, base := any("pexpiretime"), s.shift.Milliseconds()
	if s.onlyPTTL {
		name, base = "pttl", base+s.now()
	}
	replies, err := ask(ctx, s, entries, func(e entry) *redis.IntCmd { return redis.NewIntCmd(ctx, name, e.key) })
	for i, reply := range replies {
		const missing = -2
		switch n := reply.Val(); {
		case n == missing:
			entries[i].kind = kindNone
		case n >= 0 && base > 0 && n+base < n:
			entries[i].deadline = n // too far off to shift
		case n >= 0:
			entries[i].deadline = n + base
		}
	}
	return err
}

// weighSets learns how much reading each set would take, which its size does not tell.
func (s *side) weighSets(ctx context.Context, entries []*entry) error {
	const perMember = 32 // its header and reply, where Redis may keep 2 bytes
	sets := filter(entries, func(e *entry) bool { return e.kind == kindSet })
	replies, err := ask(ctx, s, sets, func(e *entry) *redis.IntCmd {
		return redis.NewIntCmd(ctx, "memory", "usage", e.key, "samples", chunkMembers)
	})
	for i, e := range sets {
		e.bytes = replies[i].Val() + perMember*e.size
	}
	return err
}

// load reads values that are not large. One that has since gone, or outgrown a
// chunk, stays unloaded.
func (s *side) load(ctx context.Context, entries []*entry) error {
	entries = filter(entries, func(e *entry) bool { return !e.loaded })
	replies, err := ask(ctx, s, entries, func(e *entry) redis.Cmder {
		if e.kind == kindSet {
			return redis.NewStringSliceCmd(ctx, "smembers", e.key)
		}
		return redis.NewStringCmd(ctx, "getrange", e.key, 0, chunkBytes)
	})
	for i, e := range entries {
		switch reply := replies[i].(type) {
		case *redis.StringSliceCmd:
			e.members, e.size = reply.Val(), int64(len(reply.Val()))
		case *redis.StringCmd:
			e.text, e.size = reply.Val(), int64(len(reply.Val()))
		}
		e.loaded = e.size > 0 && len(e.text) <= chunkBytes
	}
	return err
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
