package main

import "time"

// A loop repeats a script.
type loop struct {
	script              *script
	period, depth, next int
}

func newLoop(s *script, depth int) *loop {
	period := s.len()
	s.wrap(depth - 1)
	return &loop{script: s, period: period, depth: depth}
}

// finishLoops plays the rest of the last row's scripts, so that the next row
// finds the data as it was.
func (s *server) finishLoops() error {
	for _, l := range s.unfinished {
		var rest script
		for i := l.next; 0 < i && i < l.period && !l.script.disposable; i++ {
			rest.addFrom(l.script, i)
		}
		if err := s.play(&rest); err != nil {
			return err
		}
	}
	s.unfinished = nil
	return nil
}

// run sends at least one pipeline, and records the round trip of each.
func (l *loop) run(c *client, until time.Time, latency *histogram) error {
	if err := c.conn.SetDeadline(until.Add(patience)); err != nil {
		return err
	}
	for sent := time.Now(); ; {
		if err := c.exchange(l.script, l.next, l.next+l.depth); err != nil {
			return err
		}
		if l.next = (l.next + l.depth) % l.period; l.next == 0 && l.script.renew != nil {
			l.script.renew(l.script)
		}
		now := time.Now()
		latency.record(now.Sub(sent))
		if now.After(until) {
			return nil
		}
		sent = now
	}
}

// wholeLoop repeats a script as one pipeline.
func wholeLoop(s *script) *loop { return &loop{script: s, period: s.len(), depth: s.len()} }
