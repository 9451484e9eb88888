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
	cpuBefore, err := s.awaitIdle()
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
	cpuAfter, err := s.awaitIdle()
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

// tail gauges the 99th percentile of a load's round trips.
type tail struct{ load throughput }

func (t tail) conditions() string { return "p99 at " + t.load.conditions() }

func (tail) unit() unit { return unit{formatNanoseconds, lowerWins} }

func (t tail) prepare(s *server) (sampler, error) {
	measure, err := t.load.prepare(s)
	return func(round time.Duration) (sample, error) {
		got, err := measure(round)
		return sample{figure: float64(got.p99)}, err
	}, err
}
