package main

import (
	"errors"
	"time"
)

// memory gauges how much a fresh server's anonymous resident memory grows for each item stored.
type memory struct {
	item string
	// fill stores items and says how many: enough to dwarf the noise of a process.
	fill func(s *script, p product) (items int)
}

func (m memory) conditions() string { return "memory per " + m.item }

func (memory) unit() unit { return unit{formatBytes, lowerWins} }

func (m memory) prepare(s *server) (sampler, error) {
	var fill script
	items := m.fill(&fill, s.product)
	return func(time.Duration) (sample, error) {
		before, err := settledMemory(s)
		if err != nil {
			return sample{}, err
		}
		if err := s.play(&fill); err != nil {
			return sample{}, err
		}
		after, err := settledMemory(s)
		if err != nil {
			return sample{}, err
		}
		if after <= before {
			return sample{}, errors.New("memory did not grow; the row stores too few items to measure")
		}
		return sample{figure: float64(after-before) / float64(items)}, s.startEmpty()
	}, nil
}

func settledMemory(s *server) (int64, error) {
	if _, err := s.settle(); err != nil {
		return 0, err
	}
	return anonymousMemory(s.pid)
}
