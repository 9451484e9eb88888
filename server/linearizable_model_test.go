package server

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/anishathalye/porcupine"
)

const (
	historyClients = 5
	keysOfAKind    = 3
	bitStride      = 100_000 // each of a bitmap's 8 bits has a chunk of its own
)

// database is the model of one database.
type database struct {
	counters [keysOfAKind]int // 0 is a missing key
	bitmaps  [keysOfAKind]modelBitmap
	// Of a hash, a sorted set and a list; 0 is a missing key.
	field, score, queued int
	sessions             [historyClients]modelSession
}

type modelBitmap struct {
	bits   uint8
	length int // 0 is a missing key
}

type modelSession struct {
	done     int // operations; a pipeline's share their times, but must run in order
	watching [keysOfAKind]bool
	spoiled  bool
}

func (d *database) set(counter, value int) {
	if d.counters[counter] == 0 && value == 0 {
		return
	}
	d.counters[counter] = value
	for i := range d.sessions {
		s := &d.sessions[i]
		s.spoiled = s.spoiled || s.watching[counter]
	}
}

func (d *database) get(counter int) any {
	if d.counters[counter] == 0 {
		return nil
	}
	return d.counters[counter]
}

func (d *database) unwatch(client int) {
	d.sessions[client] = modelSession{done: d.sessions[client].done}
}

// action is requests, and what they do to the model. Only the last one's reply counts.
type action struct {
	requests [][]any
	apply    func(*database) any
}

func act(apply func(*database) any, args ...any) action { return action{[][]any{args}, apply} }

// step is an action's place in a history.
type step struct {
	action
	client, number int
}

func databaseModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return database{} },
		Step: func(state, input, output any) (bool, any) {
			d, s := state.(database), input.(step)
			if d.sessions[s.client].done != s.number {
				return false, state
			}
			d.sessions[s.client].done++
			reply := fmt.Sprint(s.apply(&d))
			return reply == output, d
		},
	}
}

func counterKey(i int) string { return fmt.Sprint("counter", i) }
func bitmapKey(i int) string  { return fmt.Sprint("bitmap", i) }

func count[T comparable](values ...T) (present int) {
	var missing T
	for _, v := range values {
		if v != missing {
			present++
		}
	}
	return present
}

func getCounter(i int) action {
	return act(func(d *database) any { return d.get(i) }, "GET", counterKey(i))
}

func getCounters() action {
	return act(func(d *database) any { return []any{d.get(0), d.get(1), d.get(2)} }, "MGET", counterKey(0), counterKey(1), counterKey(2))
}

func setCounter(i, n int) action {
	return act(func(d *database) any { d.set(i, n); return "OK" }, "SET", counterKey(i), n)
}

// singleKeyAction uses the ith counter, or the ith bitmap.
func singleKeyAction(random *rand.Rand, onBitmap bool, i int) action {
	n, bit, value := 1+random.IntN(1_000_000), random.IntN(8), uint8(random.IntN(2))
	if !onBitmap {
		return pick(random, getCounter(i), setCounter(i, n),
			act(func(d *database) any { d.set(i, d.counters[i]+n); return d.counters[i] }, "INCRBY", counterKey(i), n))
	}
	return pick(random,
		act(func(d *database) any { return d.bitmaps[i].bits >> bit & 1 }, "GETBIT", bitmapKey(i), bit*bitStride),
		act(func(d *database) any { return bits.OnesCount8(d.bitmaps[i].bits) }, "BITCOUNT", bitmapKey(i)),
		act(func(d *database) any {
			old := d.bitmaps[i]
			d.bitmaps[i] = modelBitmap{old.bits&^(1<<bit) | value<<bit, max(old.length, bit*bitStride/8+1)}
			return old.bits >> bit & 1
		}, "SETBIT", bitmapKey(i), bit*bitStride, value))
}

func multiKeyAction(random *rand.Rand) action {
	order, n := random.Perm(keysOfAKind), 1+random.IntN(1_000_000)
	a, b, third := order[0], order[1], random.IntN(keysOfAKind)
	return pick(random, getCounters(),
		act(func(d *database) any { d.set(a, n); d.set(b, n); return "OK" }, "MSET", counterKey(a), n, counterKey(b), n),
		act(func(d *database) any {
			found := count(d.counters[a]) + count(d.bitmaps[b])
			d.set(a, 0)
			d.bitmaps[b] = modelBitmap{}
			return found
		}, "DEL", counterKey(a), bitmapKey(b)),
		act(func(d *database) any {
			if d.counters[a] == 0 {
				return "ERR no such key"
			}
			d.set(b, d.counters[a])
			d.set(a, 0)
			return "OK"
		}, "RENAME", counterKey(a), counterKey(b)),
		act(func(d *database) any {
			if d.bitmaps[a].length > 0 {
				d.bitmaps[b] = d.bitmaps[a]
			}
			return count(d.bitmaps[a])
		}, "COPY", bitmapKey(a), bitmapKey(b), "REPLACE"),
		act(func(d *database) any {
			x, y := d.bitmaps[a], d.bitmaps[b]
			d.bitmaps[third] = modelBitmap{x.bits ^ y.bits, max(x.length, y.length)}
			return d.bitmaps[third].length
		}, "BITOP", "XOR", bitmapKey(third), bitmapKey(a), bitmapKey(b)),
		act(func(d *database) any {
			return count(d.counters[:]...) + count(d.bitmaps[:]...) + count(d.field, d.score, d.queued)
		}, "DBSIZE"))
}

func typedAction(random *rand.Rand) action {
	n, counter := 1+random.IntN(1000), random.IntN(keysOfAKind)
	// A script that is new to the server meets its undeclared key only after two writes.
	script := fmt.Sprint(`redis.call('HINCRBY', KEYS[1], 'f', ARGV[1]) redis.call('LPUSH', KEYS[2], 'x') return redis.call('INCRBY', ARGV[2], ARGV[1]) --`, n)
	scripted := func(d *database) any {
		d.field, d.queued = d.field+n, d.queued+1
		d.set(counter, d.counters[counter]+n)
		return d.counters[counter]
	}
	pop := func(d *database) any {
		if d.queued == 0 {
			return nil
		}
		d.queued--
		return []any{"queue", "x"}
	}
	return pick(random,
		act(func(d *database) any { d.field += n; return d.field }, "HINCRBY", "hash", "f", n),
		act(func(d *database) any { d.score += n; return d.score }, "ZINCRBY", "points", n, "m"),
		act(func(d *database) any { d.queued++; return d.queued }, "RPUSH", "queue", "x"),
		act(pop, "BLPOP", "queue", 0.002),
		act(scripted, "EVAL", script, 2, "hash", "queue", n, counterKey(counter)),
		act(scripted, "EVAL", script, 3, "hash", "queue", counterKey(counter), n, counterKey(counter)))
}

func flush() action {
	return act(func(d *database) any {
		for i := range keysOfAKind {
			d.set(i, 0)
			d.bitmaps[i] = modelBitmap{}
		}
		d.field, d.score, d.queued = 0, 0, 0
		return "OK"
	}, "FLUSHDB")
}

func watch(client, counter int) action {
	return act(func(d *database) any { d.sessions[client].watching[counter] = true; return "OK" }, "WATCH", counterKey(counter))
}

func unwatch(client int) action {
	return act(func(d *database) any { d.unwatch(client); return "OK" }, "UNWATCH")
}

func transaction(client int, queued ...action) action {
	requests := [][]any{{"MULTI"}}
	for _, a := range queued {
		requests = append(requests, a.requests...)
	}
	return action{append(requests, []any{"EXEC"}), func(d *database) any {
		defer d.unwatch(client)
		if d.sessions[client].spoiled {
			return nil
		}
		var replies []any
		for _, a := range queued {
			replies = append(replies, a.apply(d))
		}
		return replies
	}}
}

func pick(random *rand.Rand, actions ...action) action { return actions[random.IntN(len(actions))] }
