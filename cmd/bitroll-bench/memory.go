package main

import (
	"errors"
	"time"
)

// memory gauges how much a server's anonymous resident memory has grown with its scene's data.
type memory struct {
	item string
	// items says how many the scene stores.
	items func(p product) int
}

func (m memory) conditions() string { return "memory per " + m.item }

func (memory) unit() unit { return unit{formatBytes, lowerWins} }

func (m memory) prepare(s *server) (sampler, error) {
	return func(time.Duration) (sample, error) {
		if _, err := s.settle(); err != nil {
			return sample{}, err
		}
		used, err := anonymousMemory(s.pid)
		if err == nil && used <= s.emptyMemory {
			err = errors.New("memory did not grow; the scene stores too few items to measure")
		}
		return sample{figure: float64(used-s.emptyMemory) / float64(m.items(s.product))}, err
	}, nil
}
