package main

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

const (
	keysAtOnce   = 512
	batchesAhead = 3
	shortString  = 4 << 10 // is read whole, in one step with its neighbours
	missingKey   = -2      // as PEXPIRETIME says
)

// A keyBatch is one step of a scan, with the first bytes and the deadline of each key.
type keyBatch struct {
	cursor    uint64 // where it starts
	keys      []string
	heads     []*redis.StringCmd
	deadlines []*redis.IntCmd
	done      chan error
}

// readAhead reads batches side by side and sends them in order, until the keys or ctx end.
func (e *exporter) readAhead(ctx context.Context, match string, batches chan<- *keyBatch) {
	defer close(batches)
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		b := &keyBatch{cursor: cursor, done: make(chan error, 1)}
		batches <- b
		scan := redis.NewScanCmd(ctx, nil, "SCAN", cursor, "MATCH", match, "COUNT", keysAtOnce)
		if err := e.client.Process(ctx, scan); err != nil {
			b.done <- err
			return
		}
		b.keys, cursor = scan.Val()
		go func() { b.done <- e.readHeads(ctx, b) }()
	}
}

func (e *exporter) readHeads(ctx context.Context, b *keyBatch) error {
	b.heads, b.deadlines = make([]*redis.StringCmd, len(b.keys)), make([]*redis.IntCmd, len(b.keys))
	return e.readTogether(ctx, func(tx redis.Pipeliner) {
		for i, key := range b.keys {
			b.heads[i], b.deadlines[i] = tx.GetRange(ctx, key, 0, shortString), readDeadline(ctx, tx, key)
		}
	})
}

// writeBatch needs no further read for short strings, which are usually all.
func (e *exporter) writeBatch(ctx context.Context, b *keyBatch) error {
	var others []string
	for i, key := range b.keys {
		switch deadline := b.deadlines[i].Val(); {
		case deadline == missingKey:
		case b.heads[i].Err() != nil || len(b.heads[i].Val()) > shortString:
			others = append(others, key)
		default:
			e.out.setString(key, b.heads[i].Val(), deadline)
			e.strings++
		}
	}
	for group := range slices.Chunk(others, othersAtOnce) {
		if err := e.writeOthers(ctx, group); err != nil {
			return err
		}
	}
	return e.out.err
}

func readDeadline(ctx context.Context, tx redis.Pipeliner, key string) *redis.IntCmd {
	cmd := redis.NewIntCmd(ctx, "PEXPIRETIME", key)
	_ = tx.Process(ctx, cmd) // It is only queued.
	return cmd
}

// readTogether reads as of one moment. Asking a key for a type that it has not is no failure.
func (e *exporter) readTogether(ctx context.Context, queue func(tx redis.Pipeliner)) error {
	tx := e.client.TxPipeline()
	queue(tx)
	cmds, err := tx.Exec(ctx)
	if !isWrongType(err) {
		return err
	}
	for _, cmd := range cmds {
		if err := cmd.Err(); err != nil && !isWrongType(err) {
			return err
		}
	}
	return nil
}

func isWrongType(err error) bool { return redis.HasErrorPrefix(err, "WRONGTYPE") }
