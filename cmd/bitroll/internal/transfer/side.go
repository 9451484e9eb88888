package transfer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

const (
	// batchKeys is small enough that a live source answers its other clients in between.
	batchKeys = 1000
	// workers batches are under way at once, so that both servers stay busy.
	workers = 4
)

// side is one database of the source or of the destination.
type side struct {
	*server
	client *redis.Client
	db     int
	keys   int64 // how many it had when the job began
	// An exact side is a Bitroll whose keys are each read as of one moment, and
	// without their zeros. A copy that no later pass verifies needs that.
	exact bool
}

// database pairs the two sides.
type database struct{ from, to *side }

// send runs commands as a pipeline.
func (s *side) send(ctx context.Context, commands ...redis.Cmder) error {
	return s.exec(ctx, s.client.Pipeline(), commands)
}

// transact runs commands all or not at all.
func (s *side) transact(ctx context.Context, commands ...redis.Cmder) error {
	return s.exec(ctx, s.client.TxPipeline(), commands)
}

// exec does not fail for a key that is missing or has another type. Such an error
// stays with its command.
func (s *side) exec(ctx context.Context, pipe redis.Pipeliner, commands []redis.Cmder) error {
	_ = pipe.BatchProcess(ctx, commands...) // only queues
	_, first := pipe.Exec(ctx)
	if first == nil {
		return nil
	} else if !aboutKey(first) {
		return s.blame(first)
	}
	for _, command := range commands {
		if err := command.Err(); err != nil && !aboutKey(err) {
			return s.blame(err)
		}
	}
	return nil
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

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func aboutKey(err error) bool {
	return errors.Is(err, redis.Nil) || strings.HasPrefix(err.Error(), "WRONGTYPE") || err.Error() == "ERR no such key"
}

// walk calls visit with batches of the keys that match, from several goroutines.
func (s *side) walk(ctx context.Context, match string, visit func(context.Context, []string) error) error {
	return share(ctx, visit, func(ctx context.Context, batches chan<- []string) error {
		var batch []string
		err := s.scan(ctx, match, func(keys []string, _ uint64) {
			if batch = append(batch, keys...); len(batch) >= batchKeys/2 {
				batches <- batch
				batch = nil
			}
		})
		if err == nil && len(batch) > 0 {
			batches <- batch
		}
		return err
	})
}

// share has the workers visit the batches that produce makes, until one fails.
func share[T any](ctx context.Context, visit func(context.Context, T) error, produce func(context.Context, chan<- T) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	batches := make(chan T, workers)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for batch := range batches {
				if ctx.Err() != nil {
					continue
				}
				if err := visit(ctx, batch); err != nil {
					fail(err)
				}
			}
		})
	}
	if err := produce(ctx, batches); err != nil {
		fail(err)
	}
	close(batches)
	running.Wait()
	return context.Cause(ctx)
}

// scan gives found the keys of each step, and the cursor at which that step began.
func (s *side) scan(ctx context.Context, match string, found func(keys []string, cursor uint64)) error {
	for cursor, more := uint64(0), true; more && ctx.Err() == nil; more = cursor != 0 {
		step := redis.NewScanCmd(ctx, nil, "scan", cursor, "match", match, "count", batchKeys)
		if err := s.client.Process(ctx, step); err != nil {
			return s.blame(err)
		}
		keys, next := step.Val()
		found(keys, cursor)
		cursor = next
	}
	return nil
}

func (s *side) size(ctx context.Context) (keys int64, err error) {
	keys, err = s.client.DBSize(ctx).Result()
	return keys, s.blame(err)
}

// count returns how many of the keys exist.
func (s *side) count(ctx context.Context, keys []string) (int, error) {
	n, err := s.client.Exists(ctx, keys...).Result()
	return int(n), s.blame(err)
}

// name is how the report shows a key, whose bytes must not reach a terminal as they are.
func (s *side) name(key string) string {
	const longest = 300
	name := fmt.Sprintf("%q", key[:min(len(key), longest)])
	if len(key) > longest {
		name += "..."
	}
	if s.db != 0 {
		name += fmt.Sprintf(" in database %d", s.db)
	}
	return name
}
