package storage

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// A team is keys of every type that its transactions change together: each signs a
// new user, adds the name to a set, and sets a bit of two bitmaps, one by a BITOP.
type team [4]string

func teamOf(n int) team {
	return team{fmt.Sprint("board", n), fmt.Sprint("set", n), fmt.Sprint("bits", n), fmt.Sprint("copy", n)}
}

const teams = 4

func (keys team) grow(tx *Tx) error {
	return run(tx, 0, Write, func(tx *Tx) error {
		k := func(i int) *value.Key { return tx.Key([]byte(keys[i])) }
		n := k(2).Text().Count()
		name := fmt.Append(nil, "user", n)
		sign, err := checkin.Sign(name, sampleDay+checkin.Day(n%7))
		return errors.Join(err, ignore(boardtype.Change(k(0), sign)), ignore(settype.Add(k(1), [][]byte{name})),
			ignore(stringtype.SetBit(k(2), n*997, true)), ignore(stringtype.Combine(bitmap.Or, k(3), []*value.Key{k(2)})))
	}, keys[:]...)
}

// size returns how many transactions a team has had, unless a reader sees half of one.
func (keys team) size(tx *Tx) (size uint64, err error) {
	err = run(tx, 0, Read, func(tx *Tx) error {
		var counts [len(keys)]uint64
		for i, key := range keys {
			if v := tx.Key([]byte(key)).Value(); v != nil {
				counts[i] = v.Count()
			}
		}
		if size = counts[0]; counts != [...]uint64{size, size, size, size} {
			return fmt.Errorf("half a transaction: %v have %v elements", keys, counts)
		}
		return nil
	}, keys[:]...)
	return size, err
}

var errKilled = errors.New("killed")

// revive opens a store that was killed.
func (f *fixture) revive() {
	f.t.Helper()
	if err := f.Close(); !errors.Is(err, errKilled) {
		f.t.Fatal(err)
	}
	f.open()
}

// feed gives a follower what the leader has, and reports whether that took a snapshot.
func feed(t *testing.T, leader, follower *Store, each func()) (installed bool, err error) {
	tail, err := leader.Tail(follower.LastIndex())
	if err == nil {
		err = tail.Read(func(index Index, record []byte) error { each(); return follower.Apply(index, record) })
	}
	if !errors.Is(err, ErrGone) {
		return false, err
	}
	snapshot, err := leader.Snapshot()
	if err != nil {
		return false, err
	}
	err = follower.Install(t.Context(), snapshot)
	if err == nil && follower.LastIndex() != snapshot.Holds().Through {
		t.Errorf("the follower is at %d after a snapshot of %+v", follower.LastIndex(), snapshot.Holds())
	}
	return true, errors.Join(err, snapshot.Close())
}

// repeatedly runs work in a group until stop is set, or a store is killed.
func repeatedly(t *testing.T, group *sync.WaitGroup, stop *atomic.Bool, work func() error) {
	group.Go(func() {
		for !stop.Load() {
			if err := work(); err != nil {
				if stop.Store(true); !errors.Is(err, errKilled) {
					t.Error(err)
				}
			}
		}
	})
}

func TestSoakFollowerEndsEqual(t *testing.T) {
	rounds := 8
	if soaking() {
		rounds = 30
	}
	r := rand.New(rand.NewPCG(1, 1))
	leader := newFixture(t, Options{CheckpointBytes: 32 << 10})
	follower := newFixture(t, Options{Follower: true, CheckpointBytes: 8 << 10, MaxMemory: 256 << 10})
	installs := 0
	for round := range rounds {
		var group sync.WaitGroup
		var stop atomic.Bool
		for n := range teams {
			writer := leader.NewTx()
			repeatedly(t, &group, &stop, func() error { return errors.Join(teamOf(n).grow(writer), writer.Sync()) })
		}
		reader, n := follower.NewTx(), 0
		repeatedly(t, &group, &stop, func() error { n++; return ignore(teamOf(n % teams).size(reader)) })
		victim, left := []*fixture{leader, follower}[round%2], 200+r.IntN(600)
		advance := func(records int) {
			if left -= records; left <= 0 {
				_ = victim.fail(errKilled)
			}
		}
		repeatedly(t, &group, &stop, func() error {
			installed, err := feed(t, leader.Store, follower.Store, func() { advance(1) })
			if installed { // The leader may outrun every snapshot, so those end a round too.
				installs++
				advance(200)
			}
			return err
		})
		if group.Wait(); t.Failed() {
			return
		}
		victim.revive()
	}
	for leader.must(leader.journal.Confirm()); follower.LastIndex() < leader.LastIndex(); {
		follower.must(ignore(feed(t, leader.Store, follower.Store, func() {})))
	}
	want := leader.facts()
	follower.requireFacts(want)
	follower.crash()
	if follower.requireFacts(want); installs == 0 || follower.size(0) != int64(teams*len(team{})) {
		t.Errorf("%d snapshots were installed, and there are %d keys", installs, follower.size(0))
	}
}

func TestFollowerAppliesEveryOperation(t *testing.T) {
	leader, follower := newFixture(t, Options{}), newFixture(t, Options{Follower: true})
	catchUp := func() {
		leader.must(leader.tx.Sync())
		follower.must(ignore(feed(t, leader.Store, follower.Store, func() {})))
		follower.requireFacts(leader.facts())
	}
	leader.saveSample()
	catchUp()
	for _, step := range leader.journalSteps() {
		step()
		catchUp()
	}
}

// A record that was under way at a checkpoint may lie after some that the checkpoint lacks.
func TestFollowerSkipsWhatItsSnapshotHad(t *testing.T) {
	leader, follower := newFixture(t, Options{}), newFixture(t, Options{Follower: true})
	slow, quick := teamOf(0), teamOf(1)
	var snapshot *Snapshot
	var group sync.WaitGroup
	leader.write(func(tx *Tx) error {
		epoch := leader.epoch.Load()
		leader.must(errors.Join(quick.grow(leader.NewTx()), leader.journal.Confirm()))
		group.Go(func() { snapshot, _ = leader.Snapshot() })
		eventually(t, "the epoch ends", func() bool { return leader.epoch.Load() > epoch })
		leader.must(quick.grow(leader.NewTx()))
		return errors.Join(ignore(stringtype.SetBit(tx.Key([]byte("one")), 0, true)),
			ignore(stringtype.Combine(bitmap.Xor, tx.Key([]byte(slow[2])), tx.Keys([][]byte{[]byte("one"), []byte(slow[2])}))))
	}, "one", slow[2])
	group.Wait()
	if holds := snapshot.Holds(); holds.Through != 1 || holds.Has(2) || !holds.Has(3) {
		t.Fatalf("the snapshot holds %+v", holds)
	}
	follower.must(errors.Join(follower.Install(t.Context(), snapshot), snapshot.Close(), leader.tx.Sync()))
	follower.crash()
	follower.must(ignore(feed(t, leader.Store, follower.Store, func() {})))
	follower.requireFacts(leader.facts())
	follower.must(follower.journal.Confirm())
	follower.crash()
	follower.requireFacts(leader.facts())
}

func TestFollowerRefusesWhatWouldMakeItDiffer(t *testing.T) {
	leader, stranger := newFixture(t, Options{}), newFixture(t, Options{Seed: 2})
	follower := newFixture(t, Options{Follower: true, Databases: 1})
	leader.put("fleeting", "x", leader.clock.Load()+1)
	leader.must(leader.tx.Sync())
	follower.clock.Add(1000)
	follower.must(ignore(feed(t, leader.Store, follower.Store, func() {})))
	sound := leader.takeBackup()
	leader.addMembers(1, "beyond", 0, 1)
	for name, err := range map[string]error{
		"a write of its own":    teamOf(0).grow(follower.tx),
		"a gap":                 follower.Apply(3, nil),
		"a malformed record":    follower.Apply(2, []byte{0xff}),
		"a record for a leader": leader.Apply(3, nil),
		"another seed":          follower.Install(t.Context(), bytes.NewReader(stranger.takeBackup())),
		"too many databases":    follower.Install(t.Context(), bytes.NewReader(leader.takeBackup())),
		"half a snapshot":       follower.Install(t.Context(), bytes.NewReader(sound[:len(sound)/2])),
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	follower.clock.Add(-1000)
	if follower.expectValues(map[string]string{"fleeting": "x"}); follower.LastIndex() != 1 {
		t.Errorf("the follower is at %d", follower.LastIndex())
	}
}

func TestSnapshotInstallsUnderLoad(t *testing.T) {
	const given = 300
	source := newFixture(t, Options{Sync: SyncEverySecond})
	for n := range teams * given {
		source.must(teamOf(n % teams).grow(source.tx))
	}
	source.saveSample()
	snapshot := source.takeBackup()

	f := newFixture(t, Options{CheckpointBytes: 8 << 10, MaxMemory: 256 << 10})
	var fired atomic.Bool
	watcher := f.NewWatcher(func(Event) { fired.Store(true) })
	defer watcher.Close()
	f.write(func(tx *Tx) error { tx.Watch(watcher, 0, []byte("short")); return nil }, "short")
	f.put("replaced", "x", 0)
	var group sync.WaitGroup
	var stop atomic.Bool
	for n := range teams {
		writer, reader := f.NewTx(), f.NewTx()
		repeatedly(t, &group, &stop, func() error { return errors.Join(teamOf(n).grow(writer), writer.Sync()) })
		repeatedly(t, &group, &stop, func() error { f.Stats(); return ignore(teamOf(n).size(reader)) })
	}
	for range 4 {
		checkpoints := f.Stats().Checkpoints
		eventually(t, "a checkpoint", func() bool { return f.Stats().Checkpoints > checkpoints || stop.Load() })
		if err := f.Install(t.Context(), bytes.NewReader(snapshot)); err != nil {
			t.Error(err)
		}
	}
	stop.Store(true)
	group.Wait()
	for n := range teams {
		size, err := teamOf(n).size(f.tx)
		if f.must(err); size < given {
			t.Fatalf("team %d has %d transactions", n, size)
		}
		for range size - given {
			source.must(teamOf(n).grow(source.tx))
		}
	}
	f.requireFacts(source.facts())
	f.crash()
	if f.requireFacts(source.facts()); !fired.Load() {
		t.Error("a watch of a key that the snapshot brought did not fire")
	}
}

func TestImportStateIsAsDurableAsTheWrites(t *testing.T) {
	for name, reopen := range map[string]func(*fixture){"restart": (*fixture).restart, "crash": (*fixture).crash, "restore": func(f *fixture) { f.restore(f.takeBackup()) }} {
		f := newFixture(t, Options{})
		expect := func(after string, want ImportState) {
			t.Helper()
			before := f.ImportState()
			if reopen(f); before != want || f.ImportState() != want {
				t.Errorf("after %s: %d, and after a %s %d; want %d", after, before, name, f.ImportState(), want)
			}
		}
		f.put("early", "x", 0)
		expect("a write", NeverImported)
		f.must(f.SetImportState(ImportUnfinished))
		f.put("fleeting", "x", f.clock.Load()+1)
		expect("the import's writes", ImportUnfinished)
		f.must(f.SetImportState(ImportFinished))
		f.clock.Add(2)
		f.remove("fleeting")
		expect("an expiry", ImportFinished)
		f.put("late", "x", 0)
		expect("a client's write", WrittenSinceImport)
	}
}
