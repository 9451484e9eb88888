package main

import (
	"cmp"
	"time"
)

// elapsed gauges how long one job takes, sent as one pipeline on one connection.
type elapsed struct {
	setup, job func(s *script, p product) // setup may be nil
	// check, if set, verifies after each round what the job's replies do not show.
	check func(s *script, p product) error
	// restart stops the server cleanly before each job, and counts its start.
	restart bool
}

func (e elapsed) conditions() string {
	if e.restart {
		return "from a clean start"
	}
	return "time"
}

func (elapsed) unit() unit { return unit{formatNanoseconds, lowerWins} }

func (e elapsed) prepare(s *server) (sampler, error) {
	var setup, job, check script
	if e.setup != nil {
		e.setup(&setup, s.product)
	}
	e.job(&job, s.product)
	if e.restart {
		return func(time.Duration) (sample, error) { return timeRestart(s, &job) }, nil
	}
	if e.check != nil {
		if err := e.check(&check, s.product); err != nil {
			return nil, err
		}
	}
	return func(round time.Duration) (sample, error) {
		got, err := throughput{depth: job.len()}.measure(s, []*loop{wholeLoop(&job)}, round)
		perJob := sample{figure: float64(job.len()) * float64(time.Second) / got.figure, cpu: got.cpu * time.Duration(job.len())}
		return perJob, cmp.Or(err, s.play(&check))
	}, cmp.Or(s.play(&setup), s.play(&job))
}

// wholeLoop repeats a script as one pipeline.
func wholeLoop(s *script) *loop { return &loop{script: s, period: s.len(), depth: s.len()} }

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

func timeRestart(s *server, job *script) (sample, error) {
	if err := s.stop(); err != nil {
		return sample{}, err
	}
	started := time.Now()
	if err := s.start(); err != nil {
		return sample{}, err
	}
	err := s.play(job)
	return sample{figure: float64(time.Since(started))}, err
}
