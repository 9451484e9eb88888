package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

const (
	maxRedisString = 512 << 20
	shortString    = 4 << 10 // is read whole, in one step with its neighbours
	pageBytes      = 256 << 10
	offsetsAtOnce  = 1024
	bitBytes       = 40 // what one bit takes in a BITFIELD command
	fewBits        = 4  // are not worth another read
	othersAtOnce   = 32
	firstMembers   = 16 // few, since nothing is known of their size yet
	maxMembers     = 4096

	missingKey = -2 // as PEXPIRETIME says
)

// writeKeys writes the short strings among keys, which are usually all of them,
// after one round trip.
func (e *exporter) writeKeys(ctx context.Context, keys []string) error {
	heads, deadlines := make([]*redis.StringCmd, len(keys)), make([]*redis.IntCmd, len(keys))
	err := e.readTogether(ctx, func(tx redis.Pipeliner) {
		for i, key := range keys {
			heads[i], deadlines[i] = tx.GetRange(ctx, key, 0, shortString), readDeadline(ctx, tx, key)
		}
	})
	if err != nil {
		return err
	}
	var others []string
	for i, key := range keys {
		switch deadline := deadlines[i].Val(); {
		case deadline == missingKey:
		case heads[i].Err() != nil || len(heads[i].Val()) > shortString:
			others = append(others, key)
		default:
			e.out.setString(key, heads[i].Val(), deadline)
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

// A glimpse is the start of a key of any type.
type glimpse struct {
	kind             *redis.StatusCmd
	deadline, length *redis.IntCmd
	offsets          *redis.IntSliceCmd
	members          *redis.ScanCmd
}

func (e *exporter) writeOthers(ctx context.Context, keys []string) error {
	glimpses := make([]glimpse, len(keys))
	err := e.readTogether(ctx, func(tx redis.Pipeliner) {
		for i, key := range keys {
			glimpses[i] = glimpse{
				tx.Type(ctx, key), readDeadline(ctx, tx, key), tx.StrLen(ctx, key),
				readOffsets(ctx, tx.Process, key, 0, maxRedisString), tx.SScan(ctx, key, 0, "", firstMembers),
			}
		}
	})
	for i := 0; i < len(keys) && err == nil; i++ {
		if err = e.writeOther(ctx, keys[i], glimpses[i]); isWrongType(err) {
			return fmt.Errorf("%q changed its type while it was read; export again", keys[i])
		}
	}
	return err
}

func (e *exporter) writeOther(ctx context.Context, key string, g glimpse) (err error) {
	switch kind := g.kind.Val(); {
	case kind == "none":
		return nil
	case kind == "checkin":
		e.boards++
		e.leaveOut(key, "a check-in board")
		return nil
	case g.length.Val() > maxRedisString:
		e.tooLong++
		e.leaveOut(key, "a bitmap of more than 2^32 bits")
		return nil
	case kind == "string":
		e.strings++
		err = e.writeLongString(ctx, key, g.length.Val(), g.offsets.Val())
	case kind == "set":
		e.sets++
		err = e.writeSet(ctx, key, g.members)
	default:
		return errors.New("the server has a type that this version cannot export: " + kind)
	}
	// The deadline comes last, or a later command would revive part of an expired key.
	e.out.expire(key, g.deadline.Val())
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
