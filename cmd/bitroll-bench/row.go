package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

func allRows(data string) []row {
	return slices.Concat(monthlyRows(), bitopRows(data), memoryRows())
}

// A row is one line of the table.
type row struct {
	work   string
	sync   syncPolicy
	gauge  gauge
	target float64 // how many times better than the best peer Bitroll should be
	skip   string  // why the row cannot run here, if so
}

// A gauge is a kind of measurement.
type gauge interface {
	// conditions completes the row's title.
	conditions() string
	unit() unit
	// prepare readies a running, empty server and returns what measures one round on it.
	prepare(s *server) (sampler, error)
}

type sampler func(round time.Duration) (sample, error)

// A sample is the outcome of one round. Zero in cpu or p99 means not measured.
type sample struct {
	figure float64       // in the gauge's unit
	cpu    time.Duration // server time per command
	p99    time.Duration // of a pipeline's round trip
}

// A result holds a row's median sample for each product, unless the row was skipped.
type result struct {
	row     row
	medians []sample
}

func (r row) title() string {
	return fmt.Sprintf("%s, %s, %s", r.work, r.gauge.conditions(), r.sync)
}

func (r row) run(ctx context.Context, s settings, progress io.Writer) (res result, err error) {
	res.row = r
	if r.skip != "" {
		return res, nil
	}
	samplers := make([]sampler, len(s.products))
	for i, p := range s.products {
		srv := &server{ctx: ctx, product: p, sync: r.sync, parent: s.dir}
		defer func() { err = errors.Join(err, srv.close()) }()
		if err = srv.startEmpty(); err == nil {
			samplers[i], err = r.gauge.prepare(srv)
		}
		if err != nil {
			return res, fmt.Errorf("%s: %w", p.name, err)
		}
	}

	samples := make([][]sample, len(s.products))
	for round := range s.rounds {
		for turn := range s.products {
			i := (round + turn) % len(s.products) // nobody always goes first
			got, err := samplers[i](s.duration)
			if err != nil {
				return res, fmt.Errorf("%s: %w", s.products[i].name, err)
			}
			fmt.Fprintf(progress, "  round %d  %-8s %s\n", round+1, s.products[i].name, r.gauge.unit().format(got.figure))
			samples[i] = append(samples[i], got)
		}
	}
	for _, rounds := range samples {
		res.medians = append(res.medians, sample{
			figure: median(rounds, func(s sample) float64 { return s.figure }),
			cpu:    median(rounds, func(s sample) time.Duration { return s.cpu }),
			p99:    median(rounds, func(s sample) time.Duration { return s.p99 }),
		})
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
