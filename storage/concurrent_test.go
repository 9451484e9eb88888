package storage

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// Accounts lie in short strings and deep inside long ones. Transfers keep their sum.
const accounts = 12

func account(i int) (key string, offset uint64) {
	return fmt.Sprint("account:", i), uint64(i%2) * 1_000_000
}

func add(tx *Tx, i int, amount uint64) error {
	key, offset := account(i)
	b, _, err := stringtype.Get(tx.Key([]byte(key)))
	if err != nil {
		return err
	}
	return stringtype.SetField(tx.Key([]byte(key)), offset, 64, b.Field(offset, 64)+amount)
}

func balances(tx *Tx) (all [accounts]uint64, err error) {
	keys := make([]string, accounts)
	for i := range keys {
		keys[i], _ = account(i)
	}
	err = run(tx, 0, Read, func(tx *Tx) error {
		for i := range all {
			key, offset := account(i)
			b, _, err := stringtype.Get(tx.Key([]byte(key)))
			if err != nil {
				return err
			}
			all[i] = b.Field(offset, 64)
		}
		return nil
	}, keys...)
	return all, err
}

func requireBalanced(t *testing.T, tx *Tx) {
	t.Helper()
	all, err := balances(tx)
	var sum uint64
	for _, balance := range all {
		sum += balance
	}
	if err != nil || sum != 0 {
		t.Errorf("accounts sum to %d, error %v", int64(sum), err)
	}
}

func transferUntil(t *testing.T, stop <-chan struct{}, tx *Tx, rng *rand.Rand) {
	for {
		select {
		case <-stop:
			return
		default:
		}
		from, to, amount := rng.IntN(accounts), rng.IntN(accounts), rng.Uint64N(1000)
		a, _ := account(from)
		b, _ := account(to)
		flush := rng.IntN(3000) == 0
		if flush {
			tx.DeclareDatabase(0, Write)
		}
		err := run(tx, 0, Write, func(tx *Tx) error {
			if flush {
				tx.Flush(0)
			}
			if err := add(tx, from, -amount); err != nil {
				return err
			}
			return add(tx, to, amount)
		}, a, b)
		if err == nil && rng.IntN(20) == 0 {
			err = tx.Sync()
		}
		if err != nil {
			t.Error(err)
			return
		}
	}
}

func TestCheckpointsAreExactCuts(t *testing.T) {
	f := newFixture(t, Options{MaxMemory: 32 << 10})
	stop := make(chan struct{})
	var writers sync.WaitGroup
	for seed := range uint64(4) {
		writers.Go(func() { transferUntil(t, stop, f.NewTx(), rand.New(rand.NewPCG(seed, 0))) })
	}
	for range 15 {
		f.must(f.Checkpoint())
		requireBalanced(t, f.tx)
		// Copying a journal that is being written is no crash image, so check the cut alone.
		image := f.image()
		requireBalanced(t, openWithoutJournal(t, image).NewTx())
	}
	close(stop)
	writers.Wait()

	want, err := balances(f.tx)
	f.must(err)
	f.crash()
	if got, err := balances(f.tx); got != want || err != nil {
		t.Errorf("after a crash: %v, %v; want %v", got, err, want)
	}
}

// A transaction that spans the cut is both in the checkpoint and after its mark.
func TestWriteThatSpansACutIsNotReplayed(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("source", "\x01", 0)
	f.put("flipped", "\x00", 0)
	checkpointed := make(chan error)
	f.write(func(tx *Tx) error {
		epoch := f.epoch.Load()
		go func() { checkpointed <- f.Checkpoint() }()
		eventually(t, "the next epoch", func() bool { return f.epoch.Load() > epoch })
		return xorInto(tx, "flipped", "source")
	}, "flipped", "source")
	f.must(<-checkpointed)
	f.crash()
	f.requireValue("flipped", "\x01")
}

func TestLongCommandHoldsUpOnlyItsKeys(t *testing.T) {
	f := newFixture(t, Options{})
	f.write(func(*Tx) error {
		other := f.NewTx()
		for i := range 4 * shardCount {
			key := fmt.Sprint("other:", i)
			f.must(run(other, 0, Write, func(tx *Tx) error { return ignore(stringtype.SetBit(tx.Key([]byte(key)), 0, true)) }, key))
		}
		return other.Sync()
	}, "busy")
	if size := f.size(0); size != 4*shardCount {
		t.Errorf("%d keys", size)
	}
}

// claims counts the claims in all shards, granted or not.
func (f *fixture) claims() (n int) {
	for i := range f.shards {
		f.shards[i].mu.Lock()
		n += f.shards[i].claims.Len()
		f.shards[i].mu.Unlock()
	}
	return n
}

// touchEveryShard uses keys all over a database, and would hang if any had to wait.
func (f *fixture) touchEveryShard(db int, access Access) {
	tx := f.NewTx()
	for i := range 16 * shardCount {
		f.must(run(tx, db, access, func(*Tx) error { return nil }, fmt.Sprint("other:", i)))
	}
}

func TestWholeDatabaseHoldsUpOnlyItself(t *testing.T) {
	for _, access := range []Access{Read, Write} {
		f := newFixture(t, Options{})
		whole := func(db int) error {
			tx := f.NewTx()
			tx.DeclareDatabase(db, access)
			return tx.Run(db, func() error { return nil })
		}
		waited, busy := make(chan error), &f.shards[shardOf(f.hash([]byte("busy")))]
		f.write(func(*Tx) error {
			f.must(whole(1))
			go func() { waited <- whole(0) }()
			eventually(t, "the claim on database 0", func() bool {
				busy.mu.Lock()
				defer busy.mu.Unlock()
				return busy.claims.Len() == 2
			})
			f.touchEveryShard(1, Write)
			return whole(1)
		}, "busy")
		f.must(<-waited)
	}
}

func TestWriterThatWaitsForAnInspectionHoldsUpNoReader(t *testing.T) {
	f := newFixture(t, Options{})
	written := make(chan error)
	f.tx.DeclareDatabase(0, Read)
	f.must(f.tx.Run(0, func() error {
		go func() { written <- run(f.NewTx(), 0, Write, func(*Tx) error { return nil }, "waiting") }()
		eventually(t, "the writer's claim", func() bool { return f.claims() > shardCount })
		f.touchEveryShard(0, Read)
		return nil
	}))
	f.must(<-written)
}

func TestOnlyAWaitBehindASlowTransactionIsCalledLong(t *testing.T) {
	f := newFixture(t, Options{})
	var waiters sync.WaitGroup
	var long [3]atomic.Bool
	f.write(func(*Tx) error {
		for i := range long {
			tx := f.NewTx()
			tx.BeforeLongWait(func() { long[i].Store(true) })
			waiters.Go(func() { f.must(run(tx, 0, Read, func(*Tx) error { return nil }, "busy")) })
			eventually(t, "the claim", func() bool { return f.claims() == 2+i })
			time.Sleep(2 * time.Millisecond)
		}
		return nil
	}, "busy")
	waiters.Wait()
	if long[0].Load() || !long[1].Load() || !long[2].Load() {
		t.Errorf("called long: %t, %t and %t", long[0].Load(), long[1].Load(), long[2].Load())
	}
}
