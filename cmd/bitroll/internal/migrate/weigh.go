package migrate

import (
	"context"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// samples of a batch's short values stand for all of them. To weigh each would
// take as long as to copy it.
const samples = 32

// weigh adds to total the memory that keys take.
func (s *side) weigh(ctx context.Context, total *atomic.Int64, short, others []string) error {
	sample := short[:min(samples, len(short))]
	replies, err := ask(ctx, s, append(others[:len(others):len(others)], sample...), func(key string) *redis.IntCmd {
		return redis.NewIntCmd(ctx, "memory", "usage", key)
	})
	for i, reply := range replies {
		if i < len(others) {
			total.Add(reply.Val())
		} else {
			total.Add(reply.Val() * int64(len(short)) / int64(len(sample)))
		}
	}
	return err
}
