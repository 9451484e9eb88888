package storage

import (
	"cmp"
	"fmt"
	"testing"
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
