package storage

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

func TestSmallValuesLieInTheirRecords(t *testing.T) {
	f := newFixture(t, Options{})
	f.addMembers(0, "three", 0, 3)
	f.addMembers(0, "ten", 0, 10)
	f.setBits("twenty", 20, func(i uint64) uint64 { return 4999 - 250*i })
	f.setBits("far", 3, func(i uint64) uint64 { return 20 + i<<50 })
	f.put("text", incompressible(rand.New(rand.NewPCG(1, 1)), 400), 0)
	if used := f.Stats().UsedMemory; used > 1500 {
		t.Errorf("five small values take %d bytes", used)
	}
	f.addMembers(0, "thirty", 0, 30)
	f.onBoard("board")(checkin.Sign([]byte("user"), sampleDay))
	f.on(0, "run", func(tx *Tx, key []byte) error { return ignore(stringtype.Fill(tx.Key(key), 1<<40, 1<<40+9999, true)) })
	want := f.facts()
	f.must(f.Close())
	values, _ := readSample(t, f.dir)
	for _, v := range values {
		if len(v.pieces) > 0 {
			t.Errorf("%s has %d pieces", v.Key, len(v.pieces))
		}
	}
	f.open()
	f.requireFacts(want)
}

func TestCommandsOnPackedValuesAllocateNothing(t *testing.T) {
	f := newFixture(t, Options{})
	f.addMembers(0, "set", 0, 10)
	f.setBits("bits", 20, func(i uint64) uint64 { return 4999 - 250*i })
	f.put("short", "x", 0)
	members, bits, short, few := []byte("set"), []byte("bits"), []byte("short"), [][]byte{[]byte("12345")}
	tx, on := f.tx, false
	use := func(key []byte, fn func() error) {
		tx.Declare(0, key, Write)
		f.must(tx.Run(0, fn))
	}
	allocations := testing.AllocsPerRun(200, func() {
		on = !on
		use(bits, func() error { return ignore(stringtype.SetBit(tx.Key(bits), 7, on)) })
		use(short, func() error { return ignore(stringtype.SetBit(tx.Key(short), 7, on)) })
		use(members, func() error { return ignore(settype.Add(tx.Key(members), few)) })
		use(members, func() error { return ignore(settype.Remove(tx.Key(members), few)) })
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestOneBitOfAHugeValueCostsAFewPieces(t *testing.T) {
	f := newFixture(t, Options{})
	f.setBits("huge", 64*20_000, func(i uint64) uint64 { return i << 10 })
	f.restart()
	f.setBit("huge", 1<<29+1)
	if stats := f.Stats(); stats.CacheMisses > 5 || stats.UsedMemory > 64<<10 {
		t.Errorf("it made %d reads and holds %d bytes", stats.CacheMisses, stats.UsedMemory)
	}
	f.must(f.Checkpoint())
	if cached := len(f.cache.queue); cached != 3 {
		t.Errorf("the checkpoint left %d pieces in memory, not two pages and one more", cached)
	}
}

// jobs each change all of a value that is several times their budget.
func jobs(f *fixture) map[string]func(tx *Tx, k func(string) *value.Key) error {
	const users, size = 40_000, 4 << 20
	r := rand.New(rand.NewPCG(1, 1))
	text := []byte(incompressible(r, size))
	f.put("a", string(text), 0)
	f.put("b", incompressible(r, size), 0)
	f.addMembers(0, "s", 0, 150_000)
	f.addMembers(0, "t", 100_000, 250_000)
	f.on(0, "board", func(tx *Tx, key []byte) (err error) {
		for user := 0; user < users && err == nil; user++ {
			change, refusal := checkin.SignDays(fmt.Appendf(nil, "%040d", user), []checkin.Day{sampleDay, sampleDay + 1 + checkin.Day(user%5)})
			err = errors.Join(refusal, ignore(boardtype.Change(tx.Key(key), change)))
		}
		return err
	})
	payload, err := new(bitmap.FromBytes(text)).Export(bitmap.Portable32, 2*size)
	f.must(err)
	trim, err := checkin.Trim(sampleDay + 1)
	f.must(err)
	var members [][]byte
	var offsets []uint64
	for i := range uint64(20_000) {
		members, offsets = append(members, fmt.Append(nil, "m", 7*i)), append(offsets, i*1601)
	}
	type keys = func(string) *value.Key
	return map[string]func(*Tx, keys) error{
		"TRIM":   func(_ *Tx, k keys) error { return ignore(boardtype.Change(k("board"), trim)) },
		"IMPORT": func(_ *Tx, k keys) error { return ignore(stringtype.MergeImport(k("b"), payload, bitmap.Portable32)) },
		"SREM":   func(_ *Tx, k keys) error { return ignore(settype.Remove(k("s"), members)) },
		"SET":    func(_ *Tx, k keys) error { return ignore(stringtype.SetBits(k("a"), offsets, true)) },
		"BITOP": func(_ *Tx, k keys) error {
			return ignore(stringtype.Combine(bitmap.Xor, k("result"), []*value.Key{k("a"), k("b")}))
		},
		"SUNIONSTORE": func(_ *Tx, k keys) error {
			return ignore(settype.Combine(set.Union, k("result"), []*value.Key{k("s"), k("t")}))
		},
	}
}

func TestJobsKeepToTheBudget(t *testing.T) {
	const budget = 1 << 20
	names := []string{"a", "b", "s", "t", "board", "result"}
	roomy := newFixture(t, Options{Sync: SyncEverySecond})
	jobs := jobs(roomy)
	roomy.restart()
	tight := newFixture(t, Options{MaxMemory: budget})
	tight.reopenAt(roomy.image())
	contents := func(f *fixture) (all string) {
		f.must(run(f.tx, 0, Read, func(tx *Tx) error {
			for _, name := range names {
				if v := tx.Key([]byte(name)).Value(); v != nil {
					all += fmt.Sprintln(name, v.Count(), v.Verify())
				}
			}
			return nil
		}, names...))
		return all
	}
	for _, name := range []string{"BITOP", "SET", "IMPORT", "SUNIONSTORE", "SREM", "TRIM"} {
		held := 0
		for _, f := range []*fixture{roomy, tight} {
			f.write(func(tx *Tx) error {
				k := func(name string) *value.Key { return tx.Key([]byte(name)) }
				err := jobs[name](tx, k)
				held = 0
				for _, name := range names {
					held += k(name).Held()
				}
				return err
			}, names...)
		}
		if want := contents(roomy); held > budget/2 || contents(tight) != want {
			t.Errorf("%s holds %d bytes and leaves\n%s, want\n%s", name, held, contents(tight), want)
		}
		tight.must(tight.Checkpoint())
	}
	tight.crash()
	if spills, _ := filepath.Glob(filepath.Join(tight.dir, "spill*")); contents(tight) != contents(roomy) || len(spills) > 0 {
		t.Errorf("after a crash: %v, and\n%s", spills, contents(tight))
	}
}

// interruption is a log that calls a function for each report of a recovery's progress.
type interruption func()

func (call interruption) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("recovering from")) {
		call()
	}
	return len(line), nil
}

func TestRecoveryKeepsToTheBudgetAndResumes(t *testing.T) {
	f := newFixture(t, Options{})
	f.saveSample()
	f.journalSample()
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 12 {
		f.put("mask", incompressible(r, 50_000), 0)
		f.write(func(tx *Tx) error { return xorInto(tx, fmt.Sprint("sum", n%6), "mask") }, fmt.Sprint("sum", n%6), "mask")
	}
	released := newFixture(t, Options{})
	released.saveSample()
	released.journalSample()
	for _, c := range []struct {
		dir    string
		budget int64
		want   facts
	}{{f.image(), 256 << 10, f.facts()}, {copyFolder(t, releasedSample), 1 << 10, released.facts()}} {
		var killed []string
		f.opts.MaxMemory, f.opts.Log = c.budget, slog.New(slog.NewTextHandler(interruption(func() { killed = append(killed, copyFolder(t, c.dir)) }), nil))
		f.reopenAt(c.dir)
		if f.opts.Log = nil; len(killed) < 2 {
			t.Errorf("only %d checkpoints during a recovery", len(killed))
		}
		for _, dir := range killed {
			f.must(ignore(backup.Check(t.Context(), dir, nil)))
			f.reopenAt(dir)
			f.requireFacts(c.want)
		}
	}
}

func TestFailedSpillStopsTheStore(t *testing.T) {
	f := newFixture(t, Options{MaxMemory: 1 << 20})
	f.put("a", strings.Repeat("Z", 1<<20), 0)
	f.restart()
	for _, spill := range []string{"spill.0", "spill.1"} {
		f.must(os.MkdirAll(filepath.Join(f.dir, spill), 0o700))
	}
	err := run(f.tx, 0, Write, func(tx *Tx) error {
		a := tx.Key([]byte("a"))
		return ignore(stringtype.Combine(bitmap.Not, a, []*value.Key{a}))
	}, "a")
	requireText(t, err, "spill.")
	requireText(t, f.Close(), "spill.")
	f.open()
	f.expectValues(map[string]string{"a": strings.Repeat("Z", 1<<20)})
}

// A value that is packed on disk refers to no piece, so it must not come to need one.
func TestPackedValueOutlivesItsCopy(t *testing.T) {
	for _, reopened := range []bool{false, true} {
		f := newFixture(t, Options{})
		f.on(0, "run", func(tx *Tx, key []byte) error { return ignore(stringtype.Fill(tx.Key(key), 100, 20_000, true)) })
		f.addMembers(0, "set", 0, 30)
		f.onBoard("board")(checkin.Sign([]byte("user"), sampleDay))
		f.setBit("far", 1<<30)
		want := f.facts()
		if f.must(f.Checkpoint()); reopened {
			f.restart()
		}
		for _, key := range []string{"run", "set", "board", "far"} {
			f.tx.Declare(0, []byte(key), Read)
		}
		f.write(func(tx *Tx) error {
			k := func(name string) *value.Key { return tx.Key([]byte(name)) }
			k("run").Copy(k("1"))
			k("set").Copy(k("2"))
			k("board").Copy(k("3"))
			holidays, err := checkin.Holiday(checkin.Period{First: 0, Last: 365}, checkin.Rest)
			for year := checkin.Day(1); year < 12 && err == nil; year++ { // They make it too large to pack.
				_, err = boardtype.Change(k("3"), holidays)
				holidays, _ = checkin.Holiday(checkin.Period{First: 366 * year, Last: 366*year + 365}, checkin.Rest)
			}
			return errors.Join(err, ignore(stringtype.SetBit(k("1"), 1<<30, true)),
				ignore(stringtype.Combine(bitmap.Or, k("4"), []*value.Key{k("run"), k("far")})))
		}, "1", "2", "3", "4")
		f.must(f.Checkpoint())
		for _, key := range []string{"1", "2", "3", "4"} {
			f.remove(key)
		}
		for range 2 {
			f.must(f.Checkpoint())
			f.put("doomed", "x", 0)
			f.remove("doomed")
		}
		f.requireFacts(want)
	}
}
