package main

import (
	"cmp"
	"time"
)

// elapsed gauges how long one job takes, sent as one pipeline on one connection.
type elapsed struct {
	setup, job func(s *script, p product) // setup may be nil
	// check, if set, verifies after each round what the job's replies do not show.
	check func(s *script, p product)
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
	job := scriptFor(s.product, e.job)
	if e.restart {
		return func(time.Duration) (sample, error) { return timeRestart(s, job) }, nil
	}
	setup, check := scriptFor(s.product, e.setup), scriptFor(s.product, e.check)
	return func(round time.Duration) (sample, error) {
		got, err := throughput{depth: job.len()}.measure(s, []*loop{wholeLoop(job)}, round)
		perJob := sample{figure: float64(job.len()) * float64(time.Second) / got.figure, cpu: got.cpu * time.Duration(job.len())}
		return perJob, cmp.Or(err, s.play(check))
	}, cmp.Or(s.play(setup), s.play(job))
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
