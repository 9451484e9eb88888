package command

import (
	"runtime"
	"sync/atomic"
	"time"
)

// usage is how much one command has been used.
type usage struct {
	calls    int64
	failed   int64 // among calls
	rejected int64 // before it could run
	took     time.Duration
}

// A usageBook has the usage of each command, by its number. Sessions are spread
// over several, so that busy cores seldom write to the same.
type usageBook []struct{ calls, failed, rejected, took atomic.Int64 }

func newUsageBooks(commands int) []usageBook {
	books := make([]usageBook, 8*runtime.GOMAXPROCS(0))
	for i := range books {
		books[i] = make(usageBook, commands)
	}
	return books
}

func (e *Engine) usageOf(cmd *command) (sum usage) {
	for _, book := range e.usageBooks {
		entry := &book[cmd.number]
		sum.calls += entry.calls.Load()
		sum.failed += entry.failed.Load()
		sum.rejected += entry.rejected.Load()
		sum.took += time.Duration(entry.took.Load())
	}
	return sum
}

// A meter counts a session's commands. It enters repeats of one in the book together.
type meter struct {
	book  usageBook
	cmd   *command
	calls int64
	took  time.Duration
}

func (m *meter) count(cmd *command, took time.Duration) {
	if cmd != m.cmd {
		m.flush()
		m.cmd = cmd
	}
	m.calls++
	m.took += took
}

func (m *meter) countFailure(cmd *command) { m.book[cmd.number].failed.Add(1) }

func (m *meter) countRejection(cmd *command) { m.book[cmd.number].rejected.Add(1) }

func (m *meter) flush() {
	if m.calls > 0 {
		m.book[m.cmd.number].calls.Add(m.calls)
	}
	if m.took > 0 {
		m.book[m.cmd.number].took.Add(int64(m.took))
	}
	m.calls, m.took = 0, 0
}
