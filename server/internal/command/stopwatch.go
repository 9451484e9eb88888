package command

import (
	"math/rand/v2"
	"time"
)

// sampleEvery is how many short instant commands one that is timed stands for.
const sampleEvery = 64

// A stopwatch times commands for the slow log and INFO. Among commands that run
// back to back, the end of one is the start of the next, so each reads the clock once.
type stopwatch struct {
	running bool
	sample  bool // the command stands for others that are not timed
	started time.Duration
	skip    int // short instant commands until the next sample
}

// stop keeps the time until the next command out of its account.
func (w *stopwatch) stop() { w.running = false }

// sampleGap gives each command the same chance, whatever a client's rhythm or lifetime.
func sampleGap() int { return int(rand.ExpFloat64() * sampleEvery) }

// startTiming only samples short instant commands, unless the slow log's
// threshold is low enough for their own work to reach it.
func (s *Session) startTiming(cmd *command, request [][]byte) {
	const short = 8
	e, w := s.call.engine, &s.stopwatch
	threshold := e.settings.SlowlogThreshold()
	if w.sample = cmd.flags&instant != 0 && len(request) <= short && (threshold < 0 || threshold >= time.Millisecond); w.sample {
		if w.skip--; w.skip >= 0 {
			w.stop()
			return
		}
		w.skip = sampleGap()
	}
	if !w.running {
		w.running, w.started = true, e.clients.clock()
	}
}

// endTiming returns the time to put down to the command.
func (s *Session) endTiming(cmd *command, request [][]byte) time.Duration {
	e, w := s.call.engine, &s.stopwatch
	if !w.running {
		return 0
	}
	now := e.clients.clock()
	took := now - w.started
	w.started = now
	if w.sample {
		w.stop()
		return took * sampleEvery
	}
	if threshold := e.settings.SlowlogThreshold(); took >= threshold && threshold >= 0 {
		if cmd.flags&secret == 0 {
			e.slowlog.record(request, took, s.client.peer.Addr, s.name)
		}
		w.stop()
	}
	return took
}
