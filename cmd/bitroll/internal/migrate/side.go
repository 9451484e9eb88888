package migrate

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
	keys   int64 // when the job began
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

// exec leaves with its command any error that only says what a key holds now.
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

func aboutKey(err error) bool {
	return errors.Is(err, redis.Nil) || strings.HasPrefix(err.Error(), "WRONGTYPE") || err.Error() == "ERR no such key"
}

// walk calls visit with batches of the keys that match, from several goroutines.
func (s *side) walk(ctx context.Context, match string, visit func(context.Context, []string) error) error {
	return share(ctx, visit, func(ctx context.Context, batches chan<- []string) error { return s.scan(ctx, match, batches) })
}

// share has the workers visit the batches that produce makes, until one fails.
func share[T any](ctx context.Context, visit func(context.Context, []T) error, produce func(context.Context, chan<- []T) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	batches := make(chan []T, workers)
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

func (s *side) scan(ctx context.Context, match string, batches chan<- []string) error {
	var batch []string
	for cursor := uint64(0); ctx.Err() == nil; {
		keys, next, err := s.client.Scan(ctx, cursor, match, batchKeys).Result()
		if err != nil {
			return s.blame(err)
		}
		batch, cursor = append(batch, keys...), next
		if len(batch) >= batchKeys/2 || cursor == 0 && len(batch) > 0 {
			batches <- batch
			batch = nil
		}
		if cursor == 0 {
			break
		}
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
