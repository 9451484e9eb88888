package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// Layout says how an application keeps its check-ins, and where they go.
type Layout struct {
	Board     string
	Template  Template
	DayOneBit int // 0 or 1
}

// A folding is one run of Fold.
type folding struct {
	*job
	Layout
	dates []any // each day's text, indexed by the day
}

// Fold adds the check-ins of monthly keys to a board in the same database. If
// the job ran to its end there is a report, even beside an error.
func Fold(ctx context.Context, source Source, destination Connect, options Options, layout Layout) (*Report, error) {
	options.Match = cmp.Or(options.Match, layout.Template.glob)
	j, err := newJob(ctx, source, destination, options)
	if err != nil {
		return nil, err
	}
	f := &folding{job: j, Layout: layout}
	f.report.folding = true
	f.databases = filter(f.databases, func(d database) bool { return d.from.keys > 0 })
	for day := range checkin.Date(2100, 1, 1) {
		f.dates = append(f.dates, day.String())
	}
	for _, d := range f.databases {
		if _, err := f.today(ctx, d); err != nil {
			return nil, err
		}
	}
	if err := f.repeat(ctx, "folding", f.foldDatabase); err != nil {
		return nil, err
	}
	f.report.match, f.report.unread = f.Match, -f.done.Load()
	for _, d := range f.databases {
		f.report.unread += d.from.keys
	}
	if f.report.totals.keys.total() == 0 {
		return f.report, errors.New("no string in the source fits --template; compare it with the keys that redis-cli --scan shows")
	}
	return f.report, f.conclude("")
}

// today asks the board, which may have a zone of its own.
func (f *folding) today(ctx context.Context, d database) (checkin.Day, error) {
	stats := redis.NewSliceCmd(ctx, "checkin.stats", f.Board, "anyone")
	if err := d.to.send(ctx, stats); err != nil {
		return 0, err
	} else if stats.Err() != nil {
		return 0, fmt.Errorf("%s exists in the destination and is not a board; choose another --board", d.to.name(f.Board))
	}
	date, _ := stats.Val()[1].(string)
	return checkin.At(time.Now(), time.UTC).ParseDate([]byte(date))
}

func (f *folding) foldDatabase(ctx context.Context, d database) error {
	today, err := f.today(ctx, d)
	if err != nil {
		return err
	}
	waiting := newBacklog(backlogBytes, func(ctx context.Context, batch []history) error {
		defer f.advance(0, 0)
		return f.store(ctx, d.to, batch)
	})
	err = f.walk(ctx, d.from, func(ctx context.Context, keys []string) error {
		months, err := f.readBatch(ctx, d, keys, today)
		if err != nil || f.DryRun {
			return err
		}
		return waiting.add(ctx, months)
	})
	if err != nil || f.DryRun {
		return err
	}
	if err := waiting.drain(ctx, 1); err != nil {
		return err
	}
	return d.to.weigh(ctx, &f.report.totals.ownBytes, nil, []string{f.Board})
}

func (f *folding) readBatch(ctx context.Context, d database, keys []string, today checkin.Day) ([]*month, error) {
	months, err := f.readMonths(ctx, d.from, keys)
	if err != nil {
		return nil, err
	}
	var short, long []string
	for _, m := range months {
		if m.long {
			long = append(long, m.key)
		} else {
			short = append(short, m.key)
		}
		m.days = f.days(d.from, m, today)
		f.report.totals.checkIns.Add(int64(bits.OnesCount32(m.days)))
		if f.DryRun {
			f.report.note(readAs, d.from, m.key, m.String())
		}
	}
	f.report.totals.keys.of(kindString).Add(int64(len(months)))
	return months, d.from.weigh(ctx, &f.report.totals.sourceBytes, short, long)
}

// store loads what the board lacks. The first pass loads everything without asking.
func (f *folding) store(ctx context.Context, s *side, batch []history) (err error) {
	if f.pass > 1 {
		if batch, err = f.lacking(ctx, s, batch); err != nil {
			return err
		}
	}
	if len(batch) == 0 {
		return nil
	}
	if err := f.begin(); err != nil {
		return err
	}
	f.unmatched.Add(int64(len(batch)))
	loads, err := ask(ctx, s, batch, func(h history) *redis.IntCmd { return f.load(ctx, h) })
	if err != nil {
		return err
	}
	var added int64
	for _, load := range loads {
		if load.Err() != nil {
			return s.blame(load.Err())
		}
		added += load.Val()
	}
	f.report.added.Add(added)
	return nil
}

// lacking reads months back, and returns those of which the board lacks a day.
func (f *folding) lacking(ctx context.Context, s *side, batch []history) (lacking []history, err error) {
	calendars, err := ask(ctx, s, batch, func(h history) *redis.StringCmd {
		return redis.NewStringCmd(ctx, "checkin.calendar", f.Board, h.user, f.dates[h.first].(string)[:len("2024-10")])
	})
	for i, h := range batch {
		var present uint32
		for day, mark := range []byte(calendars[i].Val()) {
			if mark == '1' || mark == 'M' {
				present |= 1 << day
			}
		}
		if h.days&^present != 0 {
			lacking = append(lacking, h)
		}
	}
	return lacking, err
}

func (f *folding) load(ctx context.Context, h history) *redis.IntCmd {
	args := append(make([]any, 0, 3+bits.OnesCount32(h.days)), "checkin.load", f.Board, h.user)
	for dates, days := f.dates[h.first:], h.days; days != 0; days &= days - 1 {
		args = append(args, dates[bits.TrailingZeros32(days)])
	}
	return redis.NewIntCmd(ctx, args...)
}
