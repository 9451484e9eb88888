package engine

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"
)

// Usage is how much one command has been used.
type Usage struct {
	Calls    int64
	Failed   int64 // among calls
	Rejected int64 // before it could run
	Took     time.Duration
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

// EachUsage yields every command and subcommand with its usage, by label.
func (e *Engine) EachUsage(yield func(*Command, Usage) bool) {
	for _, cmd := range e.Commands.everyCommand() {
		if !yield(cmd, e.usageOf(cmd)) {
			return
		}
	}
}

func (e *Engine) usageOf(cmd *Command) (sum Usage) {
	for _, book := range e.usageBooks {
		entry := &book[cmd.number]
		sum.Calls += entry.calls.Load()
		sum.Failed += entry.failed.Load()
		sum.Rejected += entry.rejected.Load()
		sum.Took += time.Duration(entry.took.Load())
	}
	return sum
}

// A meter counts a session's commands. It enters repeats of one in the book together.
type meter struct {
	book  usageBook
	cmd   *Command
	calls int64
	took  time.Duration
}

func (m *meter) count(cmd *Command, took time.Duration) {
	if cmd != m.cmd {
		m.flush()
		m.cmd = cmd
	}
	m.calls++
	m.took += took
}

func (m *meter) countFailure(cmd *Command) { m.book[cmd.number].failed.Add(1) }

func (m *meter) countRejection(cmd *Command) { m.book[cmd.number].rejected.Add(1) }

func (m *meter) flush() {
	if m.calls > 0 {
		m.book[m.cmd.number].calls.Add(m.calls)
	}
	if m.took > 0 {
		m.book[m.cmd.number].took.Add(int64(m.took))
	}
	m.calls, m.took = 0, 0
}

// One in sampleEvery short Instant commands is timed, and counts for them all.
const sampleEvery = 64

// A stopwatch times commands for the slow log and INFO. Among commands that run
// back to back, the end of one is the start of the next, so each reads the clock once.
type stopwatch struct {
	running bool
	sample  bool // the command stands for others that are not timed
	started time.Duration
	skip    int // short instant commands until the next sample
}

// stop makes the next command read the clock, so that it is not charged for the time in between.
func (w *stopwatch) stop() { w.running = false }

// sampleGap gives each command the same chance, whatever a client's rhythm or lifetime.
func sampleGap() int { return int(rand.ExpFloat64() * sampleEvery) }

// startTiming only samples short instant commands, unless the slow log's
// threshold is low enough for their own work to reach it.
func (s *Session) startTiming(cmd *Command, request [][]byte) {
	const short = 8
	e, w := s.call.Engine, &s.stopwatch
	threshold := e.Settings.SlowlogThreshold()
	if w.sample = cmd.Flags&Instant != 0 && len(request) <= short && (threshold < 0 || threshold >= time.Millisecond); w.sample {
		if w.skip--; w.skip >= 0 {
			w.stop()
			return
		}
		w.skip = sampleGap()
	}
	if !w.running {
		w.running, w.started = true, e.Clients.Clock()
	}
}

// endTiming returns the time to put down to the command.
func (s *Session) endTiming(cmd *Command, request [][]byte) time.Duration {
	e, w := s.call.Engine, &s.stopwatch
	if !w.running {
		return 0
	}
	now := e.Clients.Clock()
	took := now - w.started
	w.started = now
	if w.sample {
		w.stop()
		return took * sampleEvery
	}
	if threshold := e.Settings.SlowlogThreshold(); took >= threshold && threshold >= 0 {
		if cmd.Flags&Secret == 0 {
			e.Slowlog.record(request, took, s.Client.Peer.Addr, s.Name)
		}
		w.stop()
	}
	return took
}
