package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

// throughput gauges commands a second. Each connection sends a pipeline, waits for its
// replies and sends the next.
type throughput struct {
	conns, depth int
	// load writes what one connection sends in a loop. It must leave the data as it
	// found it, at least as far as its replies can tell.
	load func(s *script, p product, l lane) error
	// beside, if set, is what one more connection repeats meanwhile, uncounted.
	beside func(s *script)
	// check, if set, is played after each round to verify what the load's replies do not show.
	check func(s *script, p product) error
}

// A lane is one of count connections.
type lane struct{ index, count int }

// shuffled returns the lane's own share of the items, in an order that differs from pass to pass.
func (l lane) shuffled(items, pass int) []int {
	var own []int
	for item := l.index; item < items; item += l.count {
		own = append(own, item)
	}
	random := rand.New(rand.NewPCG(uint64(l.index), uint64(pass)))
	random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
	return own
}

func (t throughput) conditions() string { return fmt.Sprintf("%d×%d", t.conns, t.depth) }

func (throughput) unit() unit { return unit{formatRate, higherWins} }

func (t throughput) prepare(s *server) (sampler, error) {
	var check script
	if t.check != nil {
		if err := t.check(&check, s.product); err != nil {
			return nil, err
		}
	}
	loops := make([]*loop, t.conns)
	for i := range loops {
		var load script
		if err := t.load(&load, s.product, lane{i, t.conns}); err != nil {
			return nil, err
		}
		loops[i] = newLoop(&load, t.depth)
	}
	s.unfinished = loops
	return func(round time.Duration) (sample, error) {
		got, err := t.measure(s, loops, round)
		if err != nil {
			return got, err
		}
		return got, s.play(&check)
	}, nil
}

func (t throughput) measure(s *server, loops []*loop, round time.Duration) (sample, error) {
	counted := len(loops)
	if t.beside != nil {
		var beside script
		t.beside(&beside)
		loops = append(loops[:counted:counted], wholeLoop(&beside))
	}
	clients := make([]*client, len(loops))
	for i := range clients {
		c, err := s.dialMeasured()
		if err != nil {
			return sample{}, err
		}
		defer c.conn.Close()
		defer context.AfterFunc(s.ctx, func() { c.conn.Close() })()
		clients[i] = c
	}
	latencies, errs := make([]histogram, len(loops)), make([]error, len(loops))
	if s.scene.cached {
		if err := readFiles(s.dir); err != nil {
			return sample{}, err
		}
	}
	runtime.GC() // now, and so not during the round
	cpuBefore, err := s.settle()
	if err != nil {
		return sample{}, err
	}

	var running sync.WaitGroup
	start := time.Now()
	for i, l := range loops {
		running.Go(func() { errs[i] = l.run(clients[i], start.Add(round), &latencies[i]) })
	}
	running.Wait()
	elapsed := time.Since(start)
	if err := cmp.Or(errs...); err != nil {
		return sample{}, err
	}

	// Background work that outlasts the round counts towards its CPU time.
	cpuAfter, err := s.settle()
	var all histogram
	for i := range counted {
		all.merge(&latencies[i])
	}
	commands := all.count() * int64(t.depth)
	return sample{
		figure: float64(commands) / elapsed.Seconds(),
		cpu:    (cpuAfter - cpuBefore) / time.Duration(commands),
		p99:    all.percentile(99),
	}, err
}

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
