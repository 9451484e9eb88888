package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

const (
	maxRedisString = 512 << 20
	pageBytes      = 256 << 10
	offsetsAtOnce  = 1024
	bitBytes       = 40 // what one bit takes in a BITFIELD command
	fewBits        = 64 // are not worth another read
	othersAtOnce   = 32
	firstMembers   = 16 // few, since nothing is known of their size yet
	maxMembers     = 4096
)

// A glimpse is the start of a key of any type.
type glimpse struct {
	key              string
	kind             *redis.StatusCmd
	deadline, length *redis.IntCmd
	offsets          *redis.IntSliceCmd
	members          *redis.ScanCmd
}

func (e *exporter) readGlimpses(ctx context.Context, keys ...string) (glimpses []glimpse, err error) {
	err = e.readTogether(ctx, func(tx redis.Pipeliner) {
		for _, key := range keys {
			glimpses = append(glimpses, glimpse{
				key, tx.Type(ctx, key), readDeadline(ctx, tx, key), tx.StrLen(ctx, key),
				readOffsets(ctx, tx.Process, key, 0, maxRedisString), tx.SScan(ctx, key, 0, "", firstMembers),
			})
		}
	})
	return glimpses, err
}

func (g glimpse) needsMoreReads() bool {
	_, cursor := g.members.Val()
	return cursor != 0 || len(g.offsets.Val()) > fewBits && g.length.Val() <= maxRedisString
}

// writeOthers writes sets and long strings, and names what Redis cannot hold.
func (e *exporter) writeOthers(ctx context.Context, keys []string) error {
	glimpses, err := e.readGlimpses(ctx, keys...)
	if err != nil {
		return err
	}
	for _, g := range glimpses {
		if g.needsMoreReads() {
			g, err = e.writeWatched(ctx, g)
		} else {
			err = e.writeValue(ctx, g)
		}
		if err != nil {
			return err
		}
		e.account(g)
	}
	return nil
}

// writeWatched starts over if the key changes between two reads. It does so only
// once, since a busy key may never rest. It returns what the key then was.
func (e *exporter) writeWatched(ctx context.Context, g glimpse) (glimpse, error) {
	write := func(watcher *redis.Tx) error {
		fresh, err := e.readGlimpses(ctx, g.key)
		if err != nil {
			return err
		}
		g = fresh[0]
		if err := e.writeValue(ctx, g); err != nil && !isWrongType(err) {
			return err
		}
		_, err = watcher.TxPipelined(ctx, func(tx redis.Pipeliner) error { return tx.Ping(ctx).Err() })
		return err
	}
	err := e.client.Watch(ctx, write, g.key)
	if errors.Is(err, redis.TxFailedErr) {
		e.out.command("DEL", g.key)
		err = e.client.Watch(ctx, write, g.key)
	}
	if errors.Is(err, redis.TxFailedErr) {
		e.mixed++
		e.name(g.key, "kept changing, so its copy may mix old and new parts")
		return g, nil
	}
	return g, err
}

func (e *exporter) account(g glimpse) {
	switch kind := g.kind.Val(); {
	case kind == "none":
	case kind == "set":
		e.sets++
	case kind != "string":
		e.boards++
		e.name(g.key, "is left out: Redis has no check-in boards")
	case g.length.Val() > maxRedisString:
		e.tooLong++
		e.name(g.key, "is left out: Redis has no bitmaps of more than 2^32 bits")
	default:
		e.strings++
	}
}

// writeValue writes nothing for a key that Redis cannot hold.
func (e *exporter) writeValue(ctx context.Context, g glimpse) (err error) {
	switch kind := g.kind.Val(); {
	case kind == "string" && g.length.Val() <= maxRedisString:
		err = e.writeLongString(ctx, g.key, g.length.Val(), g.offsets.Val())
	case kind == "set":
		err = e.writeSet(ctx, g.key, g.members)
	default:
		return nil
	}
	// The deadline comes last, or a later command would revive part of an expired key.
	e.out.expire(g.key, g.deadline.Val())
	return err
}

// readOffsets asks for a page of the set bits from an offset on, within a length in bytes.
func readOffsets(ctx context.Context, process func(context.Context, redis.Cmder) error, key string, from, length int64) *redis.IntSliceCmd {
	cmd := redis.NewIntSliceCmd(ctx, "BITMAP.RANGE", key, from, 8*length-1, "LIMIT", offsetsAtOnce)
	_ = process(ctx, cmd) // cmd keeps the error.
	return cmd
}

// writeLongString copies dense stretches as bytes and sparse ones as bits, so
// that zeros cost neither time nor space. It is given the first page of offsets.
func (e *exporter) writeLongString(ctx context.Context, key string, length int64, offsets []int64) (err error) {
	e.out.setZeros(key, length)
	for len(offsets) > 0 && err == nil && e.out.err == nil {
		first, next := offsets[0], offsets[len(offsets)-1]+1
		more := len(offsets) == offsetsAtOnce
		if len(offsets) <= fewBits || (next-first)/8 > int64(len(offsets))*bitBytes {
			e.out.setBits(key, offsets)
		} else {
			if more {
				next = 8 * min(first/8+pageBytes, length)
			}
			page, err := e.client.GetRange(ctx, key, first/8, (next-1)/8).Result()
			if err != nil {
				return err
			}
			e.out.setBytes(key, first/8, page)
		}
		if !more || next >= 8*length {
			break
		}
		offsets, err = readOffsets(ctx, e.client.Process, key, next, length).Result()
	}
	return err
}

func (e *exporter) writeSet(ctx context.Context, key string, page *redis.ScanCmd) error {
	e.out.command("DEL", key)
	for e.out.err == nil {
		members, cursor, err := page.Result()
		size := e.out.addMembers(key, members)
		if err != nil || cursor == 0 {
			return err
		}
		count := min(max(len(members)*pageBytes/(size+1), 1), maxMembers)
		page = e.client.SScan(ctx, key, cursor, "", int64(count))
	}
	return e.out.err
}
