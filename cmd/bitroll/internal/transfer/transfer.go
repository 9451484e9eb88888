// Package transfer copies keys from a source to a destination. It reaches servers
// only through the clients that it is given, and never writes to a source.
//
// Every copy scans and reads keys in the same way (side.go, read.go) and rebuilds
// them with the same commands (commands.go). What differs is the destination:
//
//   - [Copy] writes to a Bitroll. It works in passes, each of which writes what the
//     destination lacks, so one loop copies, resumes, catches up and verifies. The
//     job is done when a whole pass finds nothing to write.
//   - [Fold] works in the same passes, and adds monthly keys to a board.
//   - [Export] writes to a file. That cannot be read back or changed, so there is
//     one pass, which reads each key as of one moment.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// maxPasses leaves one pass to copy, one to catch up and one to find no change.
const maxPasses = 3

// Options apply to Copy and Fold.
type Options struct {
	Databases []int  // all, if empty
	Match     string // a glob; empty for all keys
	DryRun    bool
	// List, if set, gets a line for every key that the report only counts.
	List io.Writer
	// Progress is called at the start of each stage.
	Progress func(stage string) Meter
}

// Meter shows the progress of one stage. A total of 0 is unknown. The bytes read
// of large values show that one long key is not a standstill.
type Meter struct {
	Show   func(keys, total, largeBytes int64)
	Finish func()
}

// ErrIncomplete ends a job that ran to its end, but left out what its report
// names, or could not verify a source that kept changing.
var ErrIncomplete = errors.New("incomplete")

// Unfinished is what to say of a job that stopped on its way.
const Unfinished = "the import is unfinished, and goes on when it is run again"

// job is what copying and folding share.
type job struct {
	Options
	databases []database
	report    *Report
	// begin tells the destination, once, that an import writes to it, and end that it is over.
	begin, end func() error

	pass  int // from 1
	meter Meter
	// These count within a stage.
	total                       int64
	done, unmatched, largeBytes atomic.Int64
}

// repeat runs passes until one of them finds the destination complete, or maxPasses.
func (j *job) repeat(ctx context.Context, verb string, visit func(context.Context, database) error) error {
	for j.pass = 1; j.pass <= maxPasses; j.pass++ {
		j.report.startPass(j.pass)
		err := j.stage(ctx, verb, visit)
		if err != nil || j.DryRun {
			return err
		}
		if j.unmatched.Load() == 0 {
			j.report.verified = true
			return nil
		}
		verb = "verifying"
	}
	return nil
}

// conclude judges a job that ran to its end. again is how to run it again.
func (j *job) conclude(again string) error {
	if j.DryRun {
		return nil
	}
	if err := j.end(); err != nil {
		return err
	}
	var why string
	switch r := j.report; {
	case r.count(keptBoard) > 0:
		why = "a board is never overwritten; RENAME it and run the import again"
	case r.count(keptValue) > 0:
		why = "Bitroll has other values under some keys; to overwrite them with the source's, add --replace"
	case !r.verified:
		why = "the source is still changing, so the import is not verified; stop its writers and run the import again" + again
	case r.leftOut():
		why = "what is named above stays only in the source; the rest is verified"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", ErrIncomplete, why)
}

func (j *job) stage(ctx context.Context, name string, visit func(context.Context, database) error) error {
	if j.DryRun {
		name = "reading"
	}
	j.meter, j.total = j.Progress(name), 0
	defer j.meter.Finish()
	j.done.Store(0)
	j.unmatched.Store(0)
	j.largeBytes.Store(0)
	if j.Match == "" {
		for _, d := range j.databases {
			j.total += d.from.keys
		}
	}
	for _, d := range j.databases {
		if err := visit(ctx, d); err != nil {
			return fmt.Errorf("%w (%s)", err, Unfinished)
		}
	}
	return nil
}

// walk visits the chosen keys of one side, and shows how far it has come.
func (j *job) walk(ctx context.Context, s *side, visit func(context.Context, []string) error) error {
	return s.walk(ctx, cmp.Or(j.Match, "*"), func(ctx context.Context, keys []string) error {
		defer j.advance(len(keys), 0)
		return visit(ctx, keys)
	})
}

func (j *job) advance(keys, largeBytes int) {
	j.meter.Show(j.done.Add(int64(keys)), j.total, j.largeBytes.Add(int64(largeBytes)))
}
