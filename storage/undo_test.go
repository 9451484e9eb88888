package storage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/hashtype"
	"github.com/bitroll/bitroll/storage/types/listtype"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/types/zsettype"
	"github.com/bitroll/bitroll/storage/value"
)

// Those who wait for a key read its holder's handles, as the race detector sees.
func TestUndoBesideWaitingWriters(t *testing.T) {
	const writers, rounds = 2, 2000
	f, key, errUndo := newFixture(t, Options{}), []byte("k"), errors.New("undo")
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			tx := f.NewTx()
			for range rounds {
				tx.DeclareUndo()
				err := run(tx, 0, Write, func(tx *Tx) error {
					if tx.Key(key).Kind() != value.None {
						t.Error("a write was not undone")
					}
					start := tx.Savepoint()
					stringtype.Put(tx.Key(key), key, 0)
					return errors.Join(tx.Undo(start), errUndo)
				}, string(key))
				if !errors.Is(err, errUndo) {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}

// A twin store runs only the steps that stay. Large values are changed many times
// between two undos and two checkpoints, so their histories grow.
func TestUndoLeavesWhatCameBefore(t *testing.T) {
	for _, budget := range []int64{0, 96 << 10} {
		f, twin := newFixture(t, Options{Databases: sampleDatabases, MaxMemory: budget}), newFixture(t, Options{Databases: sampleDatabases})
		f.saveSample()
		twin.saveSample()
		random := rand.New(rand.NewPCG(1, uint64(budget)))
		for round := range 300 {
			before, undone, after := randomSteps(random), randomSteps(random), randomSteps(random)
			if round%3 == 0 {
				undone = nil
			}
			f.runSteps(before, undone, after)
			twin.runSteps(before, nil, after)
			if round%40 == 39 {
				f.must(f.Checkpoint())
			}
			if round%10 == 9 {
				f.requireFacts(twin.facts())
			}
		}
		f.crash()
		f.requireFacts(twin.facts())
	}
}

// A keyStep changes one key, with the help of another.
type keyStep struct {
	key, other string
	change     func(tx *Tx, k, other *value.Key) error
}

func randomSteps(random *rand.Rand) (steps []keyStep) {
	names := []string{"hash", "zset", "queue", "many", "dense", "board", "short", "spare"}
	for range random.IntN(4) {
		at, n := random.IntN(len(names)), random.IntN(2000)
		step := keyStep{key: names[at], other: names[random.IntN(len(names))]}
		switch choice := random.IntN(200); {
		case choice == 0:
			step.change = func(tx *Tx, _, _ *value.Key) error { tx.Flush(0); return nil }
		case choice < 6:
			step.change = func(_ *Tx, k, other *value.Key) error { k.Rename(other); other.Rename(k); return nil }
		case choice < 12:
			step.change = func(_ *Tx, k, other *value.Key) error { k.Copy(other); return nil }
		case choice < 20:
			step.change = func(_ *Tx, k, _ *value.Key) error { k.Delete(); return nil }
		case choice < 30:
			step.change = func(_ *Tx, k, _ *value.Key) error { k.SetDeadline(farFuture + int64(n)); return nil }
		default:
			step.change = func(_ *Tx, k, _ *value.Key) error { return growKey(k, at, n) }
		}
		steps = append(steps, step)
	}
	return steps
}

// growKey adds to a key of any type. One that is missing gets a type by its place among the names.
func growKey(k *value.Key, at, n int) error {
	t := cmp.Or(types.Of(k.Kind()), []*value.Type{hashtype.Type, zsettype.Type, listtype.Type, settype.Type, stringtype.Type, boardtype.Type}[at%6])
	switch {
	case t.Collection != nil && !k.Exists():
		return addElements(k, t, 0, 600)
	case t.Collection != nil:
		return addElements(k, t, n, n+2)
	case t.Kind == value.String:
		return stringtype.SetRange(k, uint64(n), bytes.Repeat([]byte{byte(n)}, 40))
	}
	change, _ := checkin.Sign(fmt.Append(nil, n), sampleDay+checkin.Day(n%7))
	return ignore(boardtype.Change(k, change))
}

// runSteps opens its keys on demand, and undoes the steps in the middle.
func (f *fixture) runSteps(before, undone, after []keyStep) {
	tx := f.tx
	play := func(steps []keyStep) {
		for _, step := range steps {
			for _, name := range []string{step.key, step.other} {
				f.must(ignore(tx.Hold(0, []byte(name), Write)))
			}
			f.must(step.change(tx, tx.Key([]byte(step.key)), tx.Key([]byte(step.other))))
		}
	}
	tx.Declare(0, []byte("zset"), Read)
	tx.DeclareDatabase(0, Write)
	tx.DeclareUndo()
	f.must(tx.Run(0, func() error {
		play(before)
		start := tx.Savepoint()
		play(undone)
		f.must(tx.Undo(start))
		play(after)
		return nil
	}))
}

func TestKeyThatCannotBeOpenedLosesNoOtherWrite(t *testing.T) {
	f := newFixture(t, Options{})
	f.on(1, "damaged", func(tx *Tx, key []byte) error { stringtype.Put(tx.Key(key), []byte("telltale"), 0); return nil })
	f.must(f.Close())
	path := filepath.Join(f.dir, folder.DatabaseFile)
	file, err := os.ReadFile(path)
	f.must(err)
	f.must(os.WriteFile(path, bytes.ReplaceAll(file, []byte("telltale"), []byte("tellTALE")), 0o600))
	f.open()

	tx, key := f.NewTx(), []byte("k")
	tx.handles = nil // so that a second handle moves the first
	tx.Declare(0, key, Write)
	tx.DeclareDatabase(1, Write)
	f.must(tx.Run(0, func() error {
		if _, err := tx.Hold(1, []byte("damaged"), Read); err == nil {
			t.Error("the damage was not noticed")
		}
		stringtype.Put(tx.Key(key), []byte("kept"), 0)
		return nil
	}))
	f.must(run(tx, 0, Read, func(tx *Tx) error {
		if !tx.Key(key).Exists() {
			t.Error("the write was lost")
		}
		return nil
	}, "k"))
	_ = f.Close() // Its checkpoint may meet the damage.
}
