package transfer

import (
	"context"
	"slices"

	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/info"
)

const (
	// A string of up to shortString bytes arrives with the first question about its key.
	// MGET would save commands, but cannot bound its reply.
	shortString = 4 << 10
	// An import reads a value within chunkBytes and chunkMembers whole, and any other in chunks.
	chunkBytes   = 1 << 20
	chunkMembers = 4096

	pageBytes     = 256 << 10 // of members, or of a dense stretch between sparse ones
	firstMembers  = 16        // are few, since nothing is known of their size yet
	offsetsAtOnce = 1024
	fewBits       = 64 // are not worth another read
	bitBytes      = 40 // what one bit takes in a BITFIELD command
)

// kind is a reply of TYPE, or one of the reasons that a key cannot be copied.
type kind string

const (
	kindNone   kind = "none"
	kindString kind = "string"
	kindBoard  kind = "checkin"

	kindLongKey    kind = "name over 1 MB"
	kindLongBitmap kind = "bitmap over 512 MB"
	kindLifetimes  kind = "hash with fields that expire"

	maxKeyBytes    = 1 << 20
	maxStringBytes = 512 << 20
)

// entry is what one side holds under a key.
type entry struct {
	key      string
	kind     kind
	deadline int64 // in Unix milliseconds on the destination's clock; 0 for none
	size     int64 // a string's bytes, or the number of elements
	bytes    int64 // about what reading it whole would take

	loaded   bool // text or elements is the whole value
	text     string
	elements elements

	// An exact side reads the first page of a value together with its description:
	// these offsets of set bits, or the elements up to this cursor.
	bits   []int64
	cursor uint64
}

func (e *entry) copyable() bool { return e.kind == kindString || collectionOf(e.kind) != nil }

func (e *entry) large() bool {
	return e.bytes > chunkBytes || e.kind != kindString && e.size > chunkMembers
}

func (e *entry) tooLong() bool { return e.kind == kindString && e.size > maxStringBytes }

func (e *entry) needsMoreReads() bool { return e.cursor != 0 || len(e.bits) > fewBits && !e.tooLong() }

// inspect describes keys, and reads those that are short strings.
func (s *side) inspect(ctx context.Context, keys []string) ([]entry, error) {
	entries, others, err := s.readShort(ctx, keys)
	if err != nil {
		return nil, err
	}
	return entries, s.describe(ctx, others)
}

// readShort loads the keys that are short strings, which are usually all. The
// other entries have only their key, and are also returned apart.
func (s *side) readShort(ctx context.Context, keys []string) (entries []entry, others []*entry, err error) {
	prefixes := askPrefixes(ctx, keys, shortString+1)
	var deadlines []redis.Cmder
	var base int64
	if s.exact {
		deadlines, base = s.askDeadlines(ctx, keys)
		err = s.transact(ctx, slices.Concat(prefixes, deadlines)...)
	} else {
		// Half the commands are saved in a database where nothing expires.
		before, after := redis.NewStringCmd(ctx, "INFO", "keyspace"), redis.NewStringCmd(ctx, "INFO", "keyspace")
		err = s.send(ctx, slices.Concat([]redis.Cmder{before}, prefixes, []redis.Cmder{after})...)
		if err == nil && s.expiring(before)+s.expiring(after) > 0 {
			deadlines, base = s.askDeadlines(ctx, keys)
			err = s.send(ctx, deadlines...)
		}
	}
	entries = make([]entry, len(keys))
	for i, key := range keys {
		e, text := &entries[i], prefixes[i].(*redis.StringCmd).Val()
		size := int64(len(text))
		if size == 0 || size > shortString {
			e.key, others = key, append(others, e)
			continue
		}
		*e = entry{key: key, kind: kindString, size: size, bytes: size, loaded: true, text: text}
		if deadlines != nil {
			e.setDeadline(deadlines[i], base)
		}
	}
	return entries, others, err
}

// describe reads the kind, size and deadline of keys of any type.
func (s *side) describe(ctx context.Context, entries []*entry) error {
	type replies struct {
		kind   *redis.StatusCmd
		length *redis.IntCmd
		bits   *redis.IntSliceCmd
		counts [value.Kinds]*redis.IntCmd
		pages  [value.Kinds]page
	}
	all, keys := make([]replies, len(entries)), make([]string, len(entries))
	var commands []redis.Cmder
	for i, e := range entries {
		r := &all[i]
		r.kind, r.length, keys[i] = redis.NewStatusCmd(ctx, "type", e.key), redis.NewIntCmd(ctx, "strlen", e.key), e.key
		if commands = append(commands, r.kind, r.length); s.exact {
			r.bits = askBits(ctx, e.key, 0, maxStringBytes)
			commands = append(commands, r.bits)
		}
		for _, t := range types.All { // Only one type's commands will succeed.
			if t.Collection == nil {
				continue
			}
			r.counts[t.Kind] = redis.NewIntCmd(ctx, t.Collection.Commands.Count, e.key)
			if commands = append(commands, r.counts[t.Kind]); s.exact {
				r.pages[t.Kind] = askPage(ctx, t.Collection, e.key, 0, firstMembers)
				commands = append(commands, r.pages[t.Kind].Cmder)
			}
		}
	}
	deadlines, base := s.askDeadlines(ctx, keys)
	send := s.send
	if s.exact {
		send = s.transact
	}
	err := send(ctx, append(commands, deadlines...)...)
	for i, e := range entries {
		r := &all[i]
		*e = entry{key: e.key, kind: kind(r.kind.Val())}
		if t := types.Named(r.kind.Val()); e.kind == kindString {
			if e.size, e.bytes, e.loaded = r.length.Val(), r.length.Val(), r.length.Val() == 0; s.exact {
				e.bits = r.bits.Val()
			}
		} else if e.copyable() {
			if e.size = r.counts[t.Kind].Val(); s.exact {
				e.elements, e.cursor = r.pages[t.Kind].result()
			}
		}
		e.setDeadline(deadlines[i], base)
	}
	return err
}

// askPrefixes makes a StringCmd for the first bytes of each key.
func askPrefixes(ctx context.Context, keys []string, bytes int) []redis.Cmder {
	commands, last := make([]redis.Cmder, len(keys)), any(bytes-1)
	for i, key := range keys {
		commands[i] = redis.NewStringCmd(ctx, "getrange", key, "0", last)
	}
	return commands
}

func (s *side) expiring(keyspace *redis.StringCmd) uint64 {
	return info.Parse(keyspace.Val()).Database(s.db).Expiring
}

// askDeadlines also returns what setDeadline must add to the replies.
func (s *side) askDeadlines(ctx context.Context, keys []string) (commands []redis.Cmder, base int64) {
	name, base := any("pexpiretime"), s.shift.Milliseconds()
	if s.onlyPTTL {
		name, base = "pttl", base+s.now()
	}
	commands = make([]redis.Cmder, len(keys))
	for i, key := range keys {
		commands[i] = redis.NewIntCmd(ctx, name, key)
	}
	return commands, base
}

func (e *entry) setDeadline(reply redis.Cmder, base int64) {
	const missing = -2
	switch n := reply.(*redis.IntCmd).Val(); {
	case n == missing:
		e.kind = kindNone
	case n >= 0 && base > 0 && n+base < n:
		e.deadline = n // too far off to shift
	case n >= 0:
		e.deadline = n + base
	}
}

// askBits asks for a page of the set bits from an offset on, within a length in bytes.
func askBits(ctx context.Context, key string, from, length int64) *redis.IntSliceCmd {
	return redis.NewIntSliceCmd(ctx, "bitmap.range", key, from, 8*length-1, "limit", offsetsAtOnce)
}

// load reads values that are not large. One that has since gone, or outgrown a
// chunk, stays unloaded.
func (s *side) load(ctx context.Context, entries []*entry) error {
	entries = filter(entries, func(e *entry) bool { return !e.loaded })
	replies, err := ask(ctx, s, entries, func(e *entry) redis.Cmder {
		if of := collectionOf(e.kind); of != nil {
			return askAll(ctx, of, e.key)
		}
		return redis.NewStringCmd(ctx, "getrange", e.key, 0, chunkBytes)
	})
	for i, e := range entries {
		switch reply := replies[i].(type) {
		case *redis.StringSliceCmd:
			e.elements = elements{of: collectionOf(e.kind), words: reply.Val()}
			e.size = e.elements.count()
		case *redis.StringCmd:
			e.text, e.size = reply.Val(), int64(len(reply.Val()))
		}
		e.loaded = e.size > 0 && len(e.text) <= chunkBytes
	}
	return err
}

// A visitor takes the chunks of a value until it returns false.
type visitor func(chunk) (more bool, err error)

// chunks shows visit a value. It reports whether visit saw all of it, which it
// has not if the value was cut short meanwhile.
func (s *side) chunks(ctx context.Context, e *entry, visit visitor) (complete bool, err error) {
	switch {
	case e.loaded:
		return visit(e.whole())
	case e.kind != kindString:
		return s.elementChunks(ctx, e, visit)
	case s.exact:
		return s.sparseChunks(ctx, e, visit)
	}
	return s.textChunks(ctx, e.key, 0, e.size, visit)
}

func (s *side) textChunks(ctx context.Context, key string, offset, end int64, visit visitor) (complete bool, err error) {
	for ; offset < end; offset += chunkBytes {
		length := min(chunkBytes, end-offset)
		read := redis.NewStringCmd(ctx, "getrange", key, offset, offset+length-1)
		if err := s.send(ctx, read); err != nil || int64(len(read.Val())) != length {
			return false, err
		}
		if more, err := visit(chunk{offset: offset, text: read.Val()}); !more || err != nil {
			return false, err
		}
	}
	return true, nil
}

// sparseChunks reads dense stretches as text and sparse ones as bits, so that
// zeros cost neither time nor space.
func (s *side) sparseChunks(ctx context.Context, e *entry, visit visitor) (complete bool, err error) {
	for bits := e.bits; len(bits) > 0; {
		first, next := bits[0], bits[len(bits)-1]+1
		more := len(bits) == offsetsAtOnce
		if len(bits) <= fewBits || (next-first)/8 > int64(len(bits))*bitBytes {
			complete, err = visit(chunk{bits: bits})
		} else {
			if more {
				next = 8 * min(first/8+pageBytes, e.size)
			}
			complete, err = s.textChunks(ctx, e.key, first/8, (next+7)/8, visit)
		}
		if err != nil || !complete || !more || next >= 8*e.size {
			return complete, err
		}
		read := askBits(ctx, e.key, next, e.size)
		if err := s.send(ctx, read); err != nil {
			return false, err
		}
		bits = read.Val()
	}
	return true, nil
}
