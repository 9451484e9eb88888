package command

import "time"

// A stopwatch times commands for the slow log. Among commands that run back to
// back, the end of one is the start of the next, so each reads the clock once.
type stopwatch struct {
	running bool
	started time.Duration
}

// stop keeps the time until the next command out of its account.
func (w *stopwatch) stop() { w.running = false }

// startTiming leaves out short instant commands, unless the threshold is low
// enough for their own work to reach it.
func (s *Session) startTiming(cmd *command, request [][]byte) {
	const short = 8
	e := s.call.engine
	switch threshold := e.settings.SlowlogThreshold(); {
	case threshold < 0, threshold >= time.Millisecond && cmd.flags&instant != 0 && len(request) <= short:
		s.stopwatch.stop()
	case !s.stopwatch.running:
		s.stopwatch = stopwatch{running: true, started: e.clients.clock()}
	}
}

func (s *Session) endTiming(cmd *command, request [][]byte) {
	if !s.stopwatch.running {
		return
	}
	e := s.call.engine
	now := e.clients.clock()
	took := now - s.stopwatch.started
	s.stopwatch.started = now
	if threshold := e.settings.SlowlogThreshold(); took >= threshold {
		if threshold >= 0 && cmd.flags&secret == 0 {
			e.slowlog.record(request, took, s.client.peer.Addr, s.name)
		}
		s.stopwatch.stop()
	}
}
