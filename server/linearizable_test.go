package server

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

// The clients crowd into one database after another, and come back when its
// keys have been saved and evicted. Each database has a history of its own.
const (
	historyDatabases = 6
	visitsPerStay    = 3 * historyClients
	historyVisits    = 3 * historyDatabases * visitsPerStay
)

func TestSoakHistoriesAreLinearizable(t *testing.T) {
	seeds := 2
	if os.Getenv("BITROLL_SOAK") != "" {
		seeds = 15
	}
	var operations, aborted int
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			for db, history := range recordHistories(t, uint64(seed)) {
				if result := judge(history); result != porcupine.Ok {
					t.Errorf("the history of database %d is %s", db, result)
				}
				for _, op := range history {
					if operations++; op.Input.(step).requests[0][0] == "MULTI" && op.Output == "<nil>" {
						aborted++
					}
				}
			}
		})
	}
	t.Logf("%d operations; WATCH stopped %d transactions", operations, aborted)
}

func judge(history []porcupine.Operation) porcupine.CheckResult {
	return porcupine.CheckOperationsTimeout(databaseModel(), history, conntest.Patience)
}

func TestDoctoredHistoriesAreRejected(t *testing.T) {
	history := recordHistories(t, 0)[0]
	// after adds operations that follow all the real ones, and each other.
	after := func(ending ...porcupine.Operation) []porcupine.Operation {
		var end int64
		var done [historyClients]int
		for _, op := range history {
			end = max(end, op.Return)
			done[op.ClientId]++
		}
		doctored := slices.Clone(history)
		for _, op := range ending {
			op.Input = step{op.Input.(action), op.ClientId, done[op.ClientId]}
			op.Call, op.Return, end = end+1, end+2, end+2
			done[op.ClientId]++
			doctored = append(doctored, op)
		}
		return doctored
	}
	op := func(client int, a action, reply string) porcupine.Operation {
		return porcupine.Operation{ClientId: client, Input: a, Output: reply}
	}
	for name, c := range map[string]struct {
		writes      []porcupine.Operation
		last        action
		right, fake string
	}{
		"a stale read": {
			[]porcupine.Operation{op(0, setCounter(0, 1), "OK"), op(0, setCounter(0, 2), "OK")},
			getCounter(0), "2", "1",
		},
		"half a transaction": {
			[]porcupine.Operation{op(0, flush(), "OK"), op(0, transaction(0, setCounter(0, 1), setCounter(1, 1)), "[OK OK]")},
			getCounters(), "[1 1 <nil>]", "[1 <nil> <nil>]",
		},
		"a missed WATCH": {
			[]porcupine.Operation{op(1, watch(1, 0), "OK"), op(0, setCounter(0, 1), "OK")},
			transaction(1, getCounter(0)), "<nil>", "[1]",
		},
	} {
		for reply, want := range map[string]porcupine.CheckResult{c.right: porcupine.Ok, c.fake: porcupine.Illegal} {
			if got := judge(after(append(c.writes, op(1, c.last, reply))...)); got != want {
				t.Errorf("%s: with the reply %s the history is %s, want %s", name, reply, got, want)
			}
		}
	}
}

type histories [historyDatabases][]porcupine.Operation

func recordHistories(t *testing.T, seed uint64) (all histories) {
	s, addr := start(t, Options{
		SyncEverySecond: seed%2 == 0,
		MaxMemory:       2 << 10, CheckpointBytes: 1 << 10,
	})
	pool := redis.NewClient(&redis.Options{Addr: addr, Protocol: 2, PoolSize: historyClients, MaxRetries: -1, ReadTimeout: conntest.Patience})
	defer pool.Close()
	var visits atomic.Int64
	var running sync.WaitGroup
	began := time.Now()
	recorders := make([]recorder, historyClients)
	for i := range recorders {
		r := &recorders[i]
		*r = recorder{t: t, id: i, random: rand.New(rand.NewPCG(seed, uint64(i))), began: began}
		r.client = pool.Conn()
		running.Go(func() {
			defer r.client.Close()
			for n := visits.Add(1); n < historyVisits; n = visits.Add(1) {
				r.visit(int(n) / visitsPerStay % historyDatabases)
			}
		})
	}
	running.Wait()
	for _, r := range recorders {
		for db := range all {
			all[db] = append(all[db], r.histories[db]...)
		}
	}
	// A new store looks on disk only for what it has evicted.
	if stats := s.store.Stats(); stats.Checkpoints == 0 || stats.CacheMisses == 0 {
		t.Errorf("%d checkpoints and %d reads from disk; want some of both", stats.Checkpoints, stats.CacheMisses)
	}
	return all
}

// recorder is one connection, and what it has seen.
type recorder struct {
	t         *testing.T
	id        int
	client    *redis.Conn
	random    *rand.Rand
	began     time.Time
	histories histories
}

// visit sends a few pipelines, so that a WATCH can span round trips.
func (r *recorder) visit(db int) {
	if err := r.client.Do(r.t.Context(), "SELECT", db).Err(); err != nil {
		r.t.Error(err)
	}
	for range 3 {
		var actions []action
		for range 1 + r.random.IntN(3) {
			actions = append(actions, r.invent()...)
		}
		r.send(db, actions...)
	}
	r.send(db, unwatch(r.id))
}

func (r *recorder) invent() (actions []action) {
	onBitmap, key := r.random.IntN(2) == 0, r.random.IntN(keysOfAKind)
	switch r.random.IntN(6) {
	case 0:
		return []action{watch(r.id, key)}
	case 1:
		return []action{transaction(r.id, r.command(), r.command(), r.command())}
	case 2: // The server runs a series on one key under one claim.
		for range 2 + r.random.IntN(4) {
			actions = append(actions, singleKeyAction(r.random, onBitmap, key))
		}
		return actions
	default:
		return []action{r.command()}
	}
}

func (r *recorder) command() action {
	switch n := r.random.IntN(100); {
	case n == 0:
		return flush()
	case n < 30:
		return typedAction(r.random)
	case n < 65:
		return multiKeyAction(r.random)
	default:
		return singleKeyAction(r.random, n%2 == 0, r.random.IntN(keysOfAKind))
	}
}

func (r *recorder) send(db int, actions ...action) {
	pipe := r.client.Pipeline()
	replies := make([]*redis.Cmd, len(actions))
	for i, a := range actions {
		for _, request := range a.requests {
			replies[i] = pipe.Do(r.t.Context(), request...)
		}
	}
	called := time.Since(r.began)
	_, _ = pipe.Exec(r.t.Context()) // Each reply has its own error.
	returned := time.Since(r.began)
	for i, a := range actions {
		reply, err := replies[i].Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			reply = err
		}
		r.histories[db] = append(r.histories[db], porcupine.Operation{
			ClientId: r.id, Input: step{a, r.id, len(r.histories[db])}, Output: fmt.Sprint(reply),
			Call: int64(called), Return: int64(returned),
		})
	}
}
