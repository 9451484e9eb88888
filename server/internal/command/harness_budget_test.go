package command

import (
	"os"
	"testing"
)

const (
	// tinyBudget is less than any value takes, so every write waits for a
	// checkpoint and no piece stays in memory.
	tinyBudget = 1
	// coolEvery is the number of requests after which the keys leave too.
	coolEvery = 5
)

// underEachBudget runs a seeded test with the default budget and with a tiny one.
func underEachBudget(t *testing.T, test func(h *harness)) {
	t.Parallel()
	t.Run("default budget", func(t *testing.T) { test(newHarness(t)) })
	t.Run("tiny budget", func(t *testing.T) {
		h := newHarnessIn(t, quickDir(t), tinyBudget)
		test(h)
		h.close()
		// Restarts alone cause far fewer.
		if h.misses < h.sent/(2*coolEvery) {
			t.Errorf("only %d cache misses in %d requests", h.misses, h.sent)
		}
	})
}

// quickDir returns a temporary folder, in memory where the system has a place for that.
func quickDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "bitroll-test") //nolint:usetesting // TempDir cannot choose the file system
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// steps shortens a test whose writes each cost a checkpoint.
func (h *harness) steps(n int) int {
	if h.budget == tinyBudget {
		return n / 4
	}
	return n
}

// cool evicts all keys. The store spares those in recent use, and each
// transaction looks at a few shards only, so that takes many idle ones.
func (h *harness) cool() {
	const twoSweeps = 64
	h.must(h.store.Checkpoint())
	tx := h.store.NewTx()
	for range twoSweeps {
		h.must(tx.Run(0, func() error { return nil }))
	}
}
