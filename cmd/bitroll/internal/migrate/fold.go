package migrate

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// monthBytes hold any month, whichever bit its first day has.
const monthBytes = 4

// Layout says how an application keeps its check-ins, and where they go.
type Layout struct {
	Board     string
	Template  Template
	DayOneBit int // 0 or 1
}

type folder struct {
	*job
	Layout
	dates []any // by day, ready to send
}

// Fold adds the check-ins of monthly keys to a board in the same database. If
// the job ran to its end there is a report, even beside an error.
func Fold(ctx context.Context, source Source, destination Connect, options Options, layout Layout) (*Report, error) {
	options.Match = cmp.Or(options.Match, layout.Template.glob)
	j, err := newJob(ctx, source, destination, options)
	if err != nil {
		return nil, err
	}
	f := &folder{job: j, Layout: layout}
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
	switch err := f.repeat(ctx, "folding", f.foldDatabase); {
	case errors.Is(err, ErrChanging):
		return f.report, fmt.Errorf("%w; stop its writers, and run the import again", err)
	case err != nil:
		return nil, err
	case f.report.totals.strings.Load() == 0:
		f.report.verified = false
		return f.report, errors.New("no string in the source fits --template; compare it with the keys that redis-cli --scan shows")
	}
	return f.report, nil
}

// today asks the board, which may have a zone of its own.
func (f *folder) today(ctx context.Context, d database) (checkin.Day, error) {
	stats := redis.NewSliceCmd(ctx, "checkin.stats", f.Board, "anyone")
	if err := d.to.send(ctx, stats); err != nil {
		return 0, err
	} else if stats.Err() != nil {
		return 0, fmt.Errorf("%s exists in the destination and is not a board; choose another --board", d.to.name(f.Board))
	}
	date, _ := stats.Val()[1].(string)
	return checkin.At(time.Now(), time.UTC).ParseDate([]byte(date))
}

func (f *folder) foldDatabase(ctx context.Context, d database) error {
	today, err := f.today(ctx, d)
	if err != nil {
		return err
	}
	err = f.walk(ctx, d.from, func(ctx context.Context, keys []string) error { return f.foldBatch(ctx, d, keys, today) })
	if err != nil || f.DryRun {
		return err
	}
	return d.to.weigh(ctx, &f.report.totals.ownBytes, nil, []string{f.Board})
}

func (f *folder) foldBatch(ctx context.Context, d database, keys []string, today checkin.Day) error {
	months, err := f.readMonths(ctx, d.from, keys)
	if err != nil {
		return err
	}
	var short, long []string
	loads := make([]redis.Cmder, 0, len(months))
	for _, m := range months {
		if m.long {
			long = append(long, m.key)
		} else {
			short = append(short, m.key)
		}
		if days := f.days(d.from, m, today); days != 0 {
			f.report.totals.checkIns.Add(int64(bits.OnesCount32(days)))
			loads = append(loads, f.load(ctx, m, days))
		}
	}
	f.report.totals.strings.Add(int64(len(months)))
	if err := d.from.weigh(ctx, &f.report.totals.sourceBytes, short, long); err != nil || f.DryRun {
		return err
	}
	if err := d.to.send(ctx, loads...); err != nil {
		return err
	}
	var added int64
	for _, load := range loads {
		if load.Err() != nil {
			return d.to.blame(load.Err())
		}
		added += load.(*redis.IntCmd).Val()
	}
	f.report.added.Add(added)
	f.unmatched.Add(added)
	return nil
}

func (f *folder) load(ctx context.Context, m month, days uint32) *redis.IntCmd {
	args := append(make([]any, 0, 3+bits.OnesCount32(days)), "checkin.load", f.Board, m.user)
	for dates := f.dates[m.firstDay():]; days != 0; days &= days - 1 {
		args = append(args, dates[bits.TrailingZeros32(days)])
	}
	return redis.NewIntCmd(ctx, args...)
}

// days returns the check-ins of a month, day 1 lowest, and reports its other bits.
func (f *folder) days(s *side, m month, today checkin.Day) uint32 {
	first := m.firstDay()
	length := time.Date(m.year, time.Month(m.month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	inMonth := uint32(1<<length-1) << f.DayOneBit
	past := uint32(1<<min(max(int(today-first)+1, 0), length)-1) << f.DayOneBit
	if outside := m.bits &^ inMonth; outside != 0 || m.beyond > 0 {
		f.report.note(outsideMonth, s, m.key, describeBits(outside, m.beyond))
	}
	if future := m.bits & inMonth &^ past; future != 0 {
		f.report.note(inFuture, s, m.key, describeBits(future, 0))
	}
	return m.bits & past >> f.DayOneBit
}

func describeBits(set uint32, beyond int64) string {
	var words []string
	for ; set != 0; set &= set - 1 {
		words = append(words, fmt.Sprint("bit ", bits.TrailingZeros32(set)))
	}
	if beyond > 0 {
		words = append(words, amount(beyond, "bit")+" past bit 31")
	}
	return strings.Join(words, ", ")
}

// month is a key that fits the template.
type month struct {
	monthKey
	key    string
	bits   uint32 // Redis's bit 0 is the lowest
	long   bool   // than monthBytes
	beyond int64  // set bits after those
}

// readMonths reports the keys that are none.
func (f *folder) readMonths(ctx context.Context, s *side, keys []string) ([]month, error) {
	named, fitting := make([]monthKey, 0, len(keys)), keys[:0]
	for _, key := range keys {
		if k, ok := f.Template.match(key); ok {
			named, fitting = append(named, k), append(fitting, key)
		} else {
			f.report.note(misfit, s, key, "")
		}
	}
	heads := askHeads(ctx, fitting, monthBytes+1)
	if err := s.send(ctx, heads...); err != nil {
		return nil, err
	}
	months := make([]month, 0, len(fitting))
	var long []*month
	for i, key := range fitting {
		text, err := heads[i].(*redis.StringCmd).Result()
		if err != nil {
			f.report.note(notString, s, key, "")
			continue
		}
		var head [monthBytes]byte
		copy(head[:], text)
		m := month{monthKey: named[i], key: key, bits: bits.Reverse32(binary.BigEndian.Uint32(head[:])), long: len(text) > monthBytes}
		if months = append(months, m); m.long {
			long = append(long, &months[len(months)-1])
		}
	}
	counts, err := ask(ctx, s, long, func(m *month) *redis.IntCmd { return redis.NewIntCmd(ctx, "bitcount", m.key, monthBytes, -1) })
	for i, m := range long {
		m.beyond = counts[i].Val()
	}
	return months, err
}
