// Package migrate brings the data of a live Redis or Valkey into Bitroll.
//
// Both of its jobs work in passes. A pass reads every chosen key of the source
// and writes what the destination lacks, so one loop copies, resumes, catches up
// and verifies: the job is done when a whole pass finds nothing to write. The
// source is only read.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"
)

// maxPasses leaves one pass to copy, one to catch up and one to find no change.
const maxPasses = 3

// Options apply to both jobs.
type Options struct {
	Databases []int  // all, if empty
	Match     string // a glob; empty for all keys
	DryRun    bool
	// List, if set, gets a line for every key that the report only counts.
	List io.Writer
	// Progress is called at the start of each stage.
	Progress func(stage string) Meter
}

// Meter shows the progress of one stage. A total of 0 is unknown.
type Meter struct {
	Show   func(done, total int64)
	Finish func()
}

// ErrIncomplete ends a job that left out what its report names, and verified the rest.
var ErrIncomplete = errors.New("incomplete")

// ErrChanging ends a job whose last pass still had to write.
var ErrChanging = errors.New("not verified: the source is still changing")

// job is what copying and folding share.
type job struct {
	Options
	databases []database
	report    *Report

	pass  int // from 1
	meter Meter
	// These count within a stage.
	total           int64
	done, unmatched atomic.Int64
}

// repeat runs passes until one of them finds the destination complete.
func (j *job) repeat(ctx context.Context, verb string, visit func(context.Context, database) error) error {
	for j.pass = 1; j.pass <= maxPasses; j.pass++ {
		j.report.startPass(j.pass)
		err := j.stage(ctx, verb, func(d database) int64 { return d.from.keys }, visit)
		if err != nil || j.DryRun {
			return err
		}
		if j.unmatched.Load() == 0 {
			j.report.verified = true
			return nil
		}
		verb = "verifying"
	}
	return ErrChanging
}

func (j *job) stage(ctx context.Context, name string, size func(database) int64, visit func(context.Context, database) error) error {
	if j.DryRun {
		name = "reading"
	}
	j.meter, j.total = j.Progress(name), 0
	defer j.meter.Finish()
	j.done.Store(0)
	j.unmatched.Store(0)
	if j.Match == "" {
		for _, d := range j.databases {
			j.total += size(d)
		}
	}
	for _, d := range j.databases {
		if err := visit(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// walk visits the chosen keys of one side, and shows how far it has come.
func (j *job) walk(ctx context.Context, s *side, visit func(context.Context, []string) error) error {
	return s.walk(ctx, cmp.Or(j.Match, "*"), func(ctx context.Context, keys []string) error {
		defer j.advance(len(keys))
		return visit(ctx, keys)
	})
}

func (j *job) advance(keys int) { j.meter.Show(j.done.Add(int64(keys)), j.total) }
