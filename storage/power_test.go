package storage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/bitroll/bitroll/storage/types"
)

// eachPolicyAndSeed uses just the first seed in a test's quick form.
func eachPolicyAndSeed(t *testing.T, seeds uint64, test func(t *testing.T, seed uint64, policy SyncPolicy)) {
	if !soaking() {
		seeds = 1
	}
	for _, policy := range []SyncPolicy{SyncAlways, SyncEverySecond} {
		for seed := range seeds {
			t.Run(fmt.Sprintf("%v/seed=%d", policy, seed), func(t *testing.T) { test(t, seed, policy) })
		}
	}
}

// firstLoss cuts the power before every step and after the last, until
// something is lost.
func (l *life) firstLoss() (loss error) {
	l.onStep = func() error {
		loss = cmp.Or(loss, l.survivesPowerCut())
		return loss
	}
	if err := l.run(); err == nil {
		return cmp.Or(loss, l.survivesPowerCut())
	} else if loss == nil {
		l.t.Fatal(err)
	}
	return loss
}

func TestSoakPowerCuts(t *testing.T) {
	eachPolicyAndSeed(t, 20, func(t *testing.T, seed uint64, policy SyncPolicy) {
		live(t, seed, policy, func(l *life) {
			l.huge = seed%4 == 3
			if loss := l.firstLoss(); loss != nil {
				l.t.Fatal(loss)
			}
			l.t.Logf("%d power cuts", l.steps+1)
		})
	})
}

func TestPowerCutsRevealAMissingSync(t *testing.T) {
	for _, kind := range []stepKind{firstSync, laterSync, folderSync, commitSync} {
		t.Run(string(kind), func(t *testing.T) {
			live(t, 0, SyncAlways, func(l *life) {
				l.folder.ignored = kind
				loss := l.firstLoss()
				if loss == nil {
					l.t.Fatal("no power cut lost anything")
				}
				l.t.Log(loss)
			})
		})
	}
}

// TestSoakPowerCutsOfEveryOperation cuts the power at each step of writing and saving
// every operation. What is left must be the state after some transaction, and no
// earlier one than was promised.
func TestSoakPowerCutsOfEveryOperation(t *testing.T) {
	eachPolicyAndSeed(t, 5, func(t *testing.T, seed uint64, policy SyncPolicy) {
		synctest.Test(t, func(t *testing.T) {
			var states []facts // from the promised one on
			var volatile *volatileFolder
			volatile = newVolatileFolder(t.TempDir(), rand.New(rand.NewPCG(seed, 3)), func(stepKind) error {
				if states == nil {
					return nil
				}
				cut := &fixture{t: t, dir: t.TempDir(), opts: Options{Databases: sampleDatabases}}
				cut.must(volatile.cutPower(cut.dir))
				cut.open()
				if got := cut.facts(); !slices.ContainsFunc(states, func(state facts) bool { return maps.Equal(state, got) }) {
					t.Errorf("a power cut left %v", got)
				}
				return errors.Join(cut.Close(), os.RemoveAll(cut.dir))
			})
			f := &fixture{t: t, dir: string(volatile.OS), opts: Options{Sync: policy, Seed: seed + 1, Databases: sampleDatabases, files: volatile}}
			f.open()
			defer func() { states = nil; f.must(f.Close()) }()
			f.saveSample()
			f.must(f.SetImportState(ImportFinished))
			f.must(f.Checkpoint())
			tail, err := f.Tail(f.LastIndex())
			f.must(err)

			var records [][]byte
			states = []facts{f.facts()}
			for i, step := range f.journalSteps() {
				step()
				states = append(states, f.facts())
				f.must(f.tx.Sync())
				saves := uint64(i)%11 == (10+seed)%11
				if saves {
					f.must(f.Checkpoint())
				}
				if saves || policy == SyncAlways {
					states = states[len(states)-1:]
				}
				if i == len(f.journalSteps())-1 {
					f.must(f.journal.Confirm())
				}
				f.must(tail.Read(func(_ Index, record []byte) error { records = append(records, slices.Clone(record)); return nil }))
			}
			if covered := opcodesIn(t, records); !slices.Equal(covered, types.Opcodes()) {
				t.Errorf("only the operations %v are covered", covered)
			}
		})
	})
}
