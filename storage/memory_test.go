package storage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// A shape is a way to fill a few megabytes with keys of one kind.
type shape struct {
	name string
	keys int
	fill func(tx *Tx, key []byte, r *rand.Rand) error
}

func shapes() []shape {
	text := func(size int) func(*Tx, []byte, *rand.Rand) error {
		return func(tx *Tx, key []byte, r *rand.Rand) error {
			stringtype.Put(tx.Key(key), []byte(incompressible(r, size)), 0)
			return nil
		}
	}
	bits := func(count int, below uint64) func(*Tx, []byte, *rand.Rand) error {
		return func(tx *Tx, key []byte, r *rand.Rand) error {
			offsets := make([]uint64, count)
			for i := range offsets {
				offsets[i] = r.Uint64N(below)
			}
			return ignore(stringtype.SetBits(tx.Key(key), offsets, true))
		}
	}
	members := func(count int) func(*Tx, []byte, *rand.Rand) error {
		return func(tx *Tx, key []byte, r *rand.Rand) error {
			list := make([][]byte, count)
			for i := range list {
				list[i] = fmt.Append(nil, r.Uint32())
			}
			return ignore(settype.Add(tx.Key(key), list))
		}
	}
	signs := func(users, days, oneIn int) func(*Tx, []byte, *rand.Rand) error {
		return func(tx *Tx, key []byte, r *rand.Rand) (err error) {
			for i := 0; i < users*days && err == nil; i += 1 + r.IntN(2*oneIn-1) {
				change, refusal := checkin.Sign(fmt.Append(nil, i%users), sampleDay+checkin.Day(i/users))
				err = errors.Join(refusal, ignore(boardtype.Change(tx.Key(key), change)))
			}
			return err
		}
	}
	return []shape{
		{"monthly keys", 60_000, bits(5, 31)},
		{"strings of 400 bytes", 6000, text(400)},
		{"strings of 1 KB", 4000, text(1000)},
		{"long strings", 20, text(200_000)},
		{"bitmaps of a few bits", 8000, bits(20, 5000)},
		{"small arrays", 100, bits(10_000, 100<<16)},
		{"scattered ids", 20, bits(20_000, 1<<60)},
		{"filled ranges", 100, func(tx *Tx, key []byte, _ *rand.Rand) error {
			return ignore(stringtype.Fill(tx.Key(key), 0, 100_000_000, true))
		}},
		{"short runs", 200, func(tx *Tx, key []byte, _ *rand.Rand) (err error) {
			for chunk := uint64(0); chunk < 50 && err == nil; chunk++ {
				_, err = stringtype.Fill(tx.Key(key), chunk<<16, chunk<<16+100, true)
			}
			return err
		}},
		{"sets of 3", 8000, members(3)},
		{"sets just too large to pack", 3000, func(tx *Tx, key []byte, r *rand.Rand) error {
			return ignore(settype.Add(tx.Key(key), slices.Collect(slices.Chunk([]byte(incompressible(r, 15*36)), 36))))
		}},
		{"sets of 100", 2000, members(100)},
		{"large sets", 30, members(6000)},
		{"boards of 3", 1500, signs(3, 3, 1)},
		{"boards of a year", 20, signs(3000, 365, 200)},
		{"a large board", 1, signs(100_000, 10, 5)},
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // Pools take two cycles to empty.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func (f *fixture) eachKey(s shape, access Access, use func(tx *Tx, key []byte) error) {
	f.t.Helper()
	for i := range s.keys {
		key := fmt.Sprint("key:", i)
		f.must(run(f.tx, 0, access, func(tx *Tx) error { return use(tx, []byte(key)) }, key))
		if i%(1+s.keys/200) == 0 { // The journal's buffers are not the budget's.
			f.must(f.tx.Sync())
		}
	}
	f.must(f.tx.Sync())
}

func readWhole(tx *Tx, key []byte) error {
	return tx.Key(key).Value().Verify()
}

func TestBudgetCountsTheRealHeap(t *testing.T) {
	for _, s := range shapes() {
		t.Run(s.name, func(t *testing.T) {
			f, r := newFixture(t, Options{Sync: SyncEverySecond}), rand.New(rand.NewPCG(5, 5))
			empty := heapInUse()
			compare := func(state string) {
				const noise = 512 << 10
				heap, counted := heapInUse()-empty, f.Stats().UsedMemory
				if heap > counted*5/4+noise || counted > heap*3/2+noise {
					t.Errorf("%s: %d KB of heap count as %d KB", state, heap>>10, counted>>10)
				}
			}
			touch := func(tx *Tx, key []byte) error { tx.Key(key).SetDeadline(1 << 50); return nil }

			f.eachKey(s, Write, func(tx *Tx, key []byte) error { return s.fill(tx, key, r) })
			compare("written")
			f.must(f.Checkpoint())
			compare("saved")
			f.eachKey(s, Write, touch)
			compare("given a deadline")
			f.restart()
			f.eachKey(s, Read, func(*Tx, []byte) error { return nil })
			compare("opened")
			f.eachKey(s, Read, readWhole)
			compare("read")
			f.flushAll()
			f.must(f.Checkpoint())
			if compare("flushed"); f.Stats().UsedMemory != 0 {
				t.Errorf("%d bytes count after a flush", f.Stats().UsedMemory)
			}
		})
	}
}

func TestDeletedPiecesLeaveTheCache(t *testing.T) {
	f := newFixture(t, Options{})
	f.write(func(tx *Tx) error {
		return stringtype.SetRange(tx.Key([]byte("k")), stored.MaxShort, []byte(incompressible(rand.New(rand.NewPCG(1, 1)), 1<<20)))
	}, "k")
	f.must(f.Checkpoint())
	full := f.Stats().UsedMemory
	f.remove("k")
	f.must(f.Checkpoint())
	if left := f.Stats().UsedMemory; full < 1<<20 || left != 0 {
		t.Errorf("%d of %d bytes are left", left, full)
	}
}
