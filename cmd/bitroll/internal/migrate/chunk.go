package migrate

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// chunk is a part of a value: some of a set's members, or else a stretch of a string.
type chunk struct {
	members []string
	offset  int64
	text    string
}

func (c chunk) bytes() int {
	n := len(c.text)
	for _, member := range c.members {
		n += len(member)
	}
	return n
}

func (e *entry) whole() chunk { return chunk{members: e.members, text: e.text} }

// askFor makes the command whose reply tells holds whether key has the chunk.
func askFor(ctx context.Context, key string, c chunk) redis.Cmder {
	if c.members != nil {
		return redis.NewBoolSliceCmd(ctx, words("smismember", key, c.members)...)
	}
	return redis.NewStringCmd(ctx, "getrange", key, c.offset, c.offset+int64(len(c.text))-1)
}

func holds(reply redis.Cmder, c chunk) bool {
	if found, ok := reply.(*redis.BoolSliceCmd); ok {
		return found.Err() == nil && !slices.Contains(found.Val(), false)
	}
	return reply.Err() == nil && reply.(*redis.StringCmd).Val() == c.text
}

// put makes the command that adds the chunk to key.
func put(ctx context.Context, key string, c chunk) redis.Cmder {
	if c.members != nil {
		return redis.NewIntCmd(ctx, words("sadd", key, c.members)...)
	}
	return redis.NewIntCmd(ctx, "setrange", key, c.offset, c.text)
}

func words(name, key string, rest []string) []any {
	all := append(make([]any, 0, 2+len(rest)), name, key)
	for _, word := range rest {
		all = append(all, word)
	}
	return all
}

// chunks shows visit a large value until it returns false. It reports whether
// visit saw all of it, which it has not if the value was cut short meanwhile.
func (s *side) chunks(ctx context.Context, e *entry, visit func(chunk) (bool, error)) (complete bool, err error) {
	if e.kind == kindSet {
		return s.setChunks(ctx, e, visit)
	}
	for offset := int64(0); offset < e.size; offset += chunkBytes {
		length := min(chunkBytes, e.size-offset)
		read := redis.NewStringCmd(ctx, "getrange", e.key, offset, offset+length-1)
		if err := s.send(ctx, read); err != nil || int64(len(read.Val())) != length {
			return false, err
		}
		if more, err := visit(chunk{offset: offset, text: read.Val()}); !more || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (s *side) setChunks(ctx context.Context, e *entry, visit func(chunk) (bool, error)) (complete bool, err error) {
	count := min(max(1, chunkBytes*e.size/e.bytes), chunkMembers)
	var seen int64
	for cursor := uint64(0); ; {
		read, size := redis.NewScanCmd(ctx, nil, "sscan", e.key, cursor, "count", count), redis.NewIntCmd(ctx, "scard", e.key)
		if err := s.send(ctx, read, size); err != nil || size.Val() == 0 {
			return false, err
		}
		var members []string
		if members, cursor = read.Val(); len(members) > 0 {
			if more, err := visit(chunk{members: members}); !more || err != nil {
				return false, err
			}
		}
		if seen += int64(len(members)); cursor == 0 {
			return seen >= min(e.size, size.Val()), nil
		}
	}
}
