package main

import "time"

// elapsed gauges how long one job takes, sent as one pipeline on one connection.
type elapsed struct {
	job func(s *script, p product)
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
	var job script
	e.job(&job, s.product)
	if e.restart {
		return func(time.Duration) (sample, error) { return timeRestart(s, &job) }, nil
	}
	return func(round time.Duration) (sample, error) {
		got, err := throughput{depth: job.len()}.measure(s, []*loop{{script: &job, period: job.len(), depth: job.len()}}, round)
		return sample{figure: float64(job.len()) * float64(time.Second) / got.figure, cpu: got.cpu * time.Duration(job.len())}, err
	}, s.play(&job)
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
