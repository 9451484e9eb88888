package storage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

// life takes a store on a volatile folder through all its stages. It runs in a
// synctest bubble, so background work happens only when asked for and a seed
// repeats the same steps.
type life struct {
	*ledger
	t      *testing.T
	folder *volatileFolder
	policy SyncPolicy
	seed   uint64 // of the store's hash
	store  *Store

	acknowledged int // transactions that were answered
	promised     int // those that must survive a power cut
	steps        int
	onStep       func() error
	interleave   bool // whether writes come between commits
}

func live(t *testing.T, seed uint64, policy SyncPolicy, body func(*life)) {
	synctest.Test(t, func(t *testing.T) {
		l := &life{ledger: newLedger(rand.New(rand.NewPCG(seed, 1))), t: t, policy: policy, seed: seed + 1}
		l.folder = newVolatileFolder(t.TempDir(), rand.New(rand.NewPCG(seed, 2)), l.step)
		defer func() {
			if l.onStep = func() error { return nil }; l.store != nil {
				_ = l.store.Close() // The test has had its verdict.
			}
		}()
		body(l)
	})
}

func soaking() bool { return os.Getenv("BITROLL_SOAK") != "" }

func (l *life) step(kind stepKind) error {
	if kind == commitSync && l.interleave && l.steps%4 == 0 {
		if err := l.write(); err != nil {
			return err
		}
	}
	l.steps++
	return l.onStep()
}

func inTurn(stages ...func() error) error {
	for _, stage := range stages {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

// run creates the store, uses both journal files and then the first again,
// recovers from a kill, and starts again after a clean stop.
func (l *life) run() error {
	return inTurn(
		l.open, l.write, l.write, l.write, l.idle, l.write, l.checkpoint,
		l.write, l.write, l.checkpoint, l.write, l.write, l.kill,
		l.open, l.write, l.close,
		l.open, l.write,
	)
}

func (l *life) open() error {
	store, err := Open(string(l.folder.OS), Options{Sync: l.policy, Databases: 1, files: l.folder, Seed: l.seed})
	if l.store = store; err != nil {
		return err
	}
	count, err := l.audit(store)
	if err != nil {
		return err
	}
	if count < l.acknowledged {
		return fmt.Errorf("%d transactions were acknowledged, but a start found %d", l.acknowledged, count)
	}
	l.states, l.acknowledged, l.promised = l.states[:count+1], count, count
	return nil
}

func (l *life) write() error {
	tx := l.store.NewTx()
	if err := inTurn(func() error { return l.next(tx) }, tx.Sync); err != nil {
		return err
	}
	if l.acknowledged = l.begun(); l.policy == SyncAlways {
		l.promised = l.acknowledged
	}
	return nil
}

// promising runs work that makes all earlier writes durable under any policy.
func (l *life) promising(work func() error) error {
	before := l.acknowledged
	err := work()
	if err == nil {
		l.promised = max(l.promised, before)
	}
	return err
}

func (l *life) idle() error {
	return l.promising(func() error {
		l.store.journal.End() // Its lock hands the folder to the background sync, which a sleep does not.
		time.Sleep(time.Second)
		synctest.Wait()
		return l.store.Err()
	})
}

func (l *life) checkpoint() error {
	l.interleave = true
	defer func() { l.interleave = false }()
	return l.promising(l.store.Checkpoint)
}

func (l *life) close() error { return l.promising(l.store.Close) }

// kill stops the store without another step.
func (l *life) kill() error {
	killed := l.store.fail(errors.New("killed"))
	if err := l.store.Close(); !errors.Is(err, killed) {
		return fmt.Errorf("a killed store closed with: %w", err)
	}
	return nil
}

// survivesPowerCut checks what a power cut would leave now.
func (l *life) survivesPowerCut() error {
	dir := l.t.TempDir()
	defer os.RemoveAll(dir)
	if err := l.folder.cutPower(dir); err != nil {
		l.t.Fatal(err)
	}
	if err := l.auditFolder(dir, l.promised); err != nil {
		return fmt.Errorf("after a power cut at step %d: %w", l.steps, err)
	}
	return nil
}
