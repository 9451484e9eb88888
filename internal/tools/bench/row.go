package main

import (
	"fmt"
	"io"
	"slices"
	"time"
)

func allRows(data string) []row {
	return slices.Concat(monthlyRows(), largeRows(), crowdRows(), bitopRows(data), memoryRows(), familyRows(), typeRows(), shapeRows(), commandRows(), checkinRows(), budgetRows())
}

// A row is one line of the table.
type row struct {
	work   string
	scene  *scene
	gauge  gauge
	target float64 // how many times better than the best peer Bitroll should be
	// against names the work of an earlier row. Bitroll alone runs this one, and
	// is compared with its own figure there.
	against string
	// bound, if set, is what Bitroll alone is compared with, in the gauge's unit.
	bound float64
	brief bool // its rounds take a fifth of the usual time
}

// A gauge is a kind of measurement.
type gauge interface {
	// conditions completes the row's title.
	conditions() string
	unit() unit
	// prepare readies a filled server and returns what measures one round on it.
	prepare(s *server) (sampler, error)
}

type sampler func(round time.Duration) (sample, error)

// A sample is the outcome of one round. Zero in cpu or p99 means not measured.
type sample struct {
	figure float64       // in the gauge's unit
	cpu    time.Duration // server time per command
	p99    time.Duration // of a pipeline's round trip
}

// A result holds a row's median sample by product name, unless the row was skipped.
type result struct {
	row     row
	medians map[string]sample
}

func (r row) title() string {
	return fmt.Sprintf("%s, %s, %s", r.work, r.gauge.conditions(), r.scene.sync)
}

func (r row) run(servers []*server, s settings, progress io.Writer) (res result, err error) {
	res = result{row: r, medians: map[string]sample{}}
	if r.against != "" || r.bound != 0 {
		servers = servers[:1]
	}
	samplers := make([]sampler, len(servers))
	for i, srv := range servers {
		if samplers[i], err = r.gauge.prepare(srv); err != nil {
			return res, fmt.Errorf("%s: %w", srv.product.name, err)
		}
	}
	if r.brief {
		s.duration /= 5
	}
	samples := make([][]sample, len(servers))
	for round := range s.rounds {
		for turn := range servers {
			i := (round + turn) % len(servers) // nobody always goes first
			got, err := samplers[i](s.duration)
			if err != nil {
				return res, fmt.Errorf("%s: %w", servers[i].product.name, err)
			}
			fmt.Fprintf(progress, "  round %d  %-8s %s\n", round+1, servers[i].product.name, r.gauge.unit().format(got.figure))
			samples[i] = append(samples[i], got)
		}
	}
	for i, rounds := range samples {
		res.medians[servers[i].product.name] = sample{
			figure: median(rounds, func(s sample) float64 { return s.figure }),
			cpu:    median(rounds, func(s sample) time.Duration { return s.cpu }),
			p99:    median(rounds, func(s sample) time.Duration { return s.p99 }),
		}
	}
	return res, nil
}

func median[T ~float64 | ~int64](samples []sample, field func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = field(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
