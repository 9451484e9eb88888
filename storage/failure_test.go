package storage

import (
	"errors"
	"strings"
	"testing"
)

var errDisk = errors.New("the disk failed")

func (l *life) requireDiskError(what string, err error) {
	l.t.Helper()
	if !errors.Is(err, errDisk) || strings.Contains(err.Error(), "\n") {
		l.t.Fatalf("%s, after step %d: got %v; want the disk's error, on one line", what, l.steps, err)
	}
}

// TestSoakDiskFailures fails each step of a store's life in turn, or in its
// quick form every fifth.
func TestSoakDiskFailures(t *testing.T) {
	stride := 5
	if soaking() {
		stride = 1
	}
	eachPolicyAndSeed(t, 1, func(t *testing.T, seed uint64, policy SyncPolicy) {
		for step, reached := 1, true; reached && !t.Failed(); step += stride {
			live(t, seed<<32|uint64(step), policy, func(l *life) { reached = l.failAt(step) })
		}
	})
}

// failAt fails one step, and reports whether there is such a step. The disk
// works again at once, so a store that tried again would be noticed.
func (l *life) failAt(step int) (reached bool) {
	l.onStep = func() error {
		if l.steps == step {
			return errDisk
		}
		return nil
	}
	err := l.run()
	if err == nil && l.steps < step {
		return false
	}
	l.requireDiskError("the work in hand", err)
	if l.store != nil {
		l.requireRefusals()
	}

	l.onStep = func() error { return errDisk }
	l.requireDiskError("a start while the disk still fails", l.open())

	// The new start can read what never reached the disk, and must not rely on it.
	l.onStep = func() error {
		if !soaking() {
			return nil
		}
		return l.survivesPowerCut()
	}
	if err := inTurn(l.open, l.write, l.survivesPowerCut); err != nil {
		l.t.Fatalf("after a failure of step %d: %v", step, err)
	}
	return true
}

func (l *life) requireRefusals() {
	steps := l.steps
	if count, err := l.audit(l.store); err == nil {
		l.t.Fatalf("after a failure of step %d, a reader was told of %d transactions", steps, count)
	}
	if l.write() == nil {
		l.t.Fatalf("after a failure of step %d, a write was acknowledged", steps)
	}
	l.requireDiskError("closing", l.store.Close())
	if l.steps != steps {
		l.t.Fatalf("after a failure of step %d, the store went on writing", steps)
	}
}

func TestFailedBackgroundSyncStopsRepliesUnderWay(t *testing.T) {
	live(t, 0, SyncEverySecond, func(l *life) {
		l.onStep = func() error { return nil }
		if err := l.open(); err != nil {
			l.t.Fatal(err)
		}
		writer, reader := l.store.NewTx(), l.store.NewTx()
		if err := errors.Join(l.next(writer), run(reader, 0, Read, func(*Tx) error { return nil }, "count")); err != nil {
			l.t.Fatal(err)
		}
		l.folder.before = func(kind stepKind) error {
			if kind == laterSync {
				return errDisk
			}
			return nil
		}
		l.requireDiskError("the background sync", l.idle())
		l.requireDiskError("the writer", writer.Sync())
		l.requireDiskError("the reader", reader.Sync())
	})
}

// A start can read a last checkpoint that never reached the disk. Until it has,
// the journal is the only copy.
func TestStartKeepsTheJournalUntilItsEndIsDurable(t *testing.T) {
	live(t, 0, SyncAlways, func(l *life) {
		l.onStep = func() error { return nil }
		if err := inTurn(l.open, l.write, func() error { return l.store.Checkpoint() }); err != nil {
			l.t.Fatal(err)
		}
		published := l.steps + 2 // With nothing to stage, the first commit publishes.
		l.onStep = func() error {
			if l.steps == published {
				return errDisk
			}
			return nil
		}
		l.requireDiskError("closing", l.close())
		l.onStep = l.survivesPowerCut
		if err := l.open(); err != nil {
			l.t.Fatal(err)
		}
	})
}
