package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/redis/go-redis/v9"
)

// load is one connection's fixed series of commands on keys of its own. Each
// command leaves a visible trace, so the keys show how far the series has got.
// After a kill they must show exactly a prefix of it, which holds every
// acknowledged command and nothing unsent.
type load struct {
	name          string
	random        *rand.Rand
	applied, sent int // commands known to have run, and that may have
}

// The series repeats these five kinds of command, in steps numbered from 0.
const (
	shortBit = iota
	largeBit
	counter
	bitop
	sign
	kinds
)

const (
	bitsPerShortKey = 32
	usersPerBoard   = 7
)

// largeOffset spreads steps over many pieces, clear of the counters, and gives
// each a bit of its own.
func largeOffset(step int) int { return 32 + step%61*50_000_000 + step/61 }

func date(step int) string {
	return time.Date(1990, 1, 1+step/usersPerBoard, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func (l *load) shortKey(step int) string { return fmt.Sprint(l.name, "short:", step/bitsPerShortKey) }

func (l *load) command(n int) []any {
	switch step := n / kinds; n % kinds {
	case shortBit:
		return []any{"SETBIT", l.shortKey(step), step % bitsPerShortKey, 1}
	case largeBit:
		return []any{"SETBIT", l.name + "large", largeOffset(step), 1}
	case counter:
		return []any{"BITFIELD", l.name + "counter", "INCRBY", "u32", 0, 1, "INCRBY", "u32", 1 << 30, 1}
	case bitop:
		// Replayed twice, or against later inputs, this gives another value.
		return []any{"BITOP", "XOR", l.name + "fold", l.name + "fold", l.name + "counter", l.name + "large"}
	default:
		return []any{"CHECKIN.SIGN", l.name + "board", step % usersPerBoard, date(step)}
	}
}

// write sends the next commands as one pipeline.
func (l *load) write(ctx context.Context, client *redis.Client) error {
	pipe := client.Pipeline()
	l.sent = l.applied + 1 + l.random.IntN(60)
	for n := l.applied; n < l.sent; n++ {
		pipe.Do(ctx, l.command(n)...)
	}
	replies, err := pipe.Exec(ctx)
	for _, reply := range replies {
		if reply.(*redis.Cmd).Val() == nil {
			break
		}
		l.applied++
	}
	return err
}

// verify finds the prefix that the keys show, and carries on from there.
func (l *load) verify(ctx context.Context, client *redis.Client) error {
	got, err := l.observe(ctx, client)
	if err != nil {
		return err
	}
	for n := l.applied; n <= l.sent; n++ {
		if got == expected(n) {
			l.applied, l.sent = n, n
			return nil
		}
	}
	return fmt.Errorf("%d commands acknowledged and %d sent:\n got %+v\nfrom %+v\n  to %+v",
		l.applied, l.sent, got, expected(l.applied), expected(l.sent))
}

// trace sums up a load's keys.
type trace struct {
	Short, Large, Signed bits
	LargeCount           int64
	Counter, FarCounter  int64
	Fold                 bits
	FoldedCounter        int64
}

// bits sums up a series of bits, each of which belongs to a step.
type bits struct{ Count, Sum int64 }

func (b *bits) add(step int, bit int64) { b.Count, b.Sum = b.Count+bit, b.Sum+bit*int64(step) }

// expected is the trace of the first n commands.
func expected(n int) (t trace) {
	done := func(kind int) int { return (n + kinds - 1 - kind) / kinds }
	for kind, b := range map[int]*bits{shortBit: &t.Short, largeBit: &t.Large, sign: &t.Signed} {
		for step := range done(kind) {
			b.add(step, 1)
		}
	}
	t.LargeCount = t.Large.Count
	t.Counter, t.FarCounter = int64(done(counter)), int64(done(counter))
	for step := range done(bitop) {
		t.Fold.add(step, int64(done(bitop)-step)%2) // flipped by its own step and each later one
		t.FoldedCounter ^= int64(step + 1)
	}
	return t
}

// observe reads the trace of every step that was sent, and of one more.
func (l *load) observe(ctx context.Context, client *redis.Client) (t trace, err error) {
	pipe := client.Pipeline()
	var readings []func()
	for step := range l.sent/kinds + 2 {
		for b, args := range map[*bits][]any{
			&t.Short:  {"GETBIT", l.shortKey(step), step % bitsPerShortKey},
			&t.Large:  {"GETBIT", l.name + "large", largeOffset(step)},
			&t.Fold:   {"GETBIT", l.name + "fold", largeOffset(step)},
			&t.Signed: {"CHECKIN.COUNT", l.name + "board", step % usersPerBoard, date(step)},
		} {
			reply := redis.NewIntCmd(ctx, args...)
			_ = pipe.Process(ctx, reply) // only queues it
			readings = append(readings, func() { b.add(step, reply.Val()) })
		}
	}
	count := pipe.BitCount(ctx, l.name+"large", nil)
	counters := pipe.BitFieldRO(ctx, l.name+"counter", "u32", 0, "u32", 1<<30)
	folded := pipe.BitFieldRO(ctx, l.name+"fold", "u32", 0)
	if _, err := pipe.Exec(ctx); err != nil {
		return t, err
	}
	for _, read := range readings {
		read()
	}
	t.LargeCount, t.FoldedCounter = count.Val(), folded.Val()[0]
	t.Counter, t.FarCounter = counters.Val()[0], counters.Val()[1]
	return t, nil
}
