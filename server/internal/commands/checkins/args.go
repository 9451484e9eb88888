package checkins

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/server/internal/zones"
	"github.com/bitroll/bitroll/storage/types/boardtype"
)

const errMissingZone engine.Error = "ERR TZ needs a time zone; write it like TZ " + zones.Example

// userArgs is the arguments "board user [date|period] [TZ zone]".
type userArgs struct {
	key, user []byte
	board     *checkin.Board // nil if there is none yet
	when      []byte         // the date or period
	dated     bool           // whether there is one
	clock     checkin.Clock
}

func (f *family) parseUserArgs(c *engine.Call, args [][]byte) (q userArgs, err error) {
	q.key, q.user, args = args[0], args[1], args[2:]
	if err := checkin.CheckName(q.user); err != nil {
		return q, err
	}
	if len(args) > 0 && !engine.Is(args[0], "TZ") {
		q.when, q.dated, args = args[0], true, args[1:]
	}
	var zone *time.Location
	if len(args) > 0 && engine.Is(args[0], "TZ") {
		if len(args) == 1 {
			return q, errMissingZone
		}
		if zone, err = f.zones.Find(args[1]); err != nil {
			return q, err
		}
		args = args[2:]
	}
	if len(args) > 0 {
		return q, fmt.Errorf("syntax error at %q; after the user come one date or period, then TZ and a zone",
			engine.Excerpt(args[0], engine.MaxExcerpt))
	}
	q.board, q.clock, err = f.openBoard(c, q.key, zone)
	return q, err
}

// openBoard returns a board, which is nil if there is none, and its clock. A
// zone that is not nil replaces the board's own.
func (f *family) openBoard(c *engine.Call, key []byte, zone *time.Location) (*checkin.Board, checkin.Clock, error) {
	board, err := boardtype.Get(c.Tx.Key(key))
	if err != nil {
		return nil, checkin.Clock{}, err
	}
	settings := board.Settings()
	if zone == nil {
		if zone, err = f.zones.OfBoard(settings, c.Zone()); err != nil {
			return nil, checkin.Clock{}, err
		}
	}
	return board, engine.Scratch[lastClock](c).at(c.Tx.Now(), settings, zone), nil
}

// A lastClock spares a pipeline the zone's rules.
type lastClock struct {
	second   int64
	dayStart int
	zone     *time.Location
	clock    checkin.Clock
}

func (l *lastClock) at(now time.Time, settings checkin.Settings, zone *time.Location) checkin.Clock {
	if l.second != now.Unix() || l.dayStart != settings.DayStart || l.zone != zone {
		*l = lastClock{now.Unix(), settings.DayStart, zone, settings.Clock(now, zone)}
	}
	return l.clock
}

// cutZone takes a trailing "TZ zone" off args. The zone is nil if there is none.
func (f *family) cutZone(args [][]byte) (rest [][]byte, zone *time.Location, err error) {
	switch n := len(args); {
	case n >= 2 && engine.Is(args[n-2], "TZ"):
		zone, err = f.zones.Find(args[n-1])
		return args[:n-2], zone, err
	case n >= 1 && engine.Is(args[n-1], "TZ"):
		return nil, nil, errMissingZone
	}
	return args, nil, nil
}

func prefetchUsers(c *engine.Call, key []byte, users [][]byte) {
	boardtype.Prefetch(c.Tx.Key(key), users)
}

// changeBoard makes a change, and returns the board as it is then. A changed
// board that has no zone takes the server's in the same transaction, so that its
// days stay put when it is served from another zone.
func changeBoard(c *engine.Call, key []byte, change checkin.Change) (board *checkin.Board, changed int, err error) {
	if changed, err = boardtype.Change(c.Tx.Key(key), change); err != nil {
		return nil, 0, err
	}
	if board, err = boardtype.Get(c.Tx.Key(key)); err != nil || changed == 0 {
		return board, changed, err
	}
	if settings := board.Settings(); settings.Zone == "" && c.Zone().ForBoards != "" {
		settings.Zone = c.Zone().ForBoards
		if change, err = checkin.Configure(settings); err == nil {
			board, _, err = changeBoard(c, key, change)
		}
	}
	return board, changed, err
}

// pastDay returns the given date, which must not be after today, or else today.
func (q *userArgs) pastDay(c *engine.Call) (checkin.Day, error) {
	const maxKept = 64
	if !q.dated {
		return q.clock.Today(), nil
	}
	last := engine.Scratch[lastDate](c)
	if len(q.when) > 0 && last.clock == q.clock && bytes.Equal(last.text, q.when) {
		return last.day, nil
	}
	day, err := parsePastDay(q.clock, q.when)
	if err == nil && len(q.when) <= maxKept {
		*last = lastDate{q.clock, append(last.text[:0], q.when...), day}
	}
	return day, err
}

// A lastDate spares a pipeline the parsing of the date that its commands share.
type lastDate struct {
	clock checkin.Clock
	text  []byte
	day   checkin.Day
}

func parsePastDay(clock checkin.Clock, date []byte) (checkin.Day, error) {
	day, err := clock.ParseDate(date)
	if today := clock.Today(); err == nil && day > today {
		err = fmt.Errorf("%s is in the future; today is %s", day, today)
	}
	return day, err
}

func (q *userArgs) periodOr(fallback checkin.Period) (checkin.Period, error) {
	if !q.dated {
		return fallback, nil
	}
	return q.clock.ParsePeriod(q.when)
}

// reportArgs reads the arguments of a command about everyone, from left to right.
type reportArgs struct {
	board *checkin.Board
	clock checkin.Clock
	rest  [][]byte
}

// openReport finds the board and takes a trailing TZ off args, as periods depend on both.
func (f *family) openReport(c *engine.Call, key []byte, args [][]byte) (q reportArgs, err error) {
	rest, zone, err := f.cutZone(args)
	if err != nil {
		return q, err
	}
	q.rest = rest
	q.board, q.clock, err = f.openBoard(c, key, zone)
	return q, err
}

// take passes the next argument if it is keyword.
func (q *reportArgs) take(keyword string) bool {
	if len(q.rest) == 0 || !engine.Is(q.rest[0], keyword) {
		return false
	}
	q.rest = q.rest[1:]
	return true
}

// period reads the period that owner needs.
func (q *reportArgs) period(owner string) (checkin.Period, error) {
	if len(q.rest) == 0 {
		return checkin.Period{}, fmt.Errorf("%s needs a period, like today or 2024-10", owner)
	}
	text := q.rest[0]
	q.rest = q.rest[1:]
	return q.clock.ParsePeriod(text)
}

// number reads the number that owner needs.
func (q *reportArgs) number(owner string, least int64) (int, error) {
	if len(q.rest) == 0 {
		return 0, fmt.Errorf("%s needs a whole number of %d or more", owner, least)
	}
	n, ok := resp.ParseInt(q.rest[0])
	if !ok || n < least {
		return 0, fmt.Errorf("%s needs a whole number of %d or more, not %q", owner, least, engine.Excerpt(q.rest[0], engine.MaxExcerpt))
	}
	q.rest = q.rest[1:]
	return int(min(n, math.MaxInt)), nil
}

// finish checks that no argument is left.
func (q *reportArgs) finish(usage string) error {
	if len(q.rest) == 0 {
		return nil
	}
	return q.unexpected(usage)
}

func (q *reportArgs) unexpected(usage string) error {
	if len(q.rest) == 0 {
		return fmt.Errorf("syntax error: an argument is missing; write %s [TZ zone]", usage)
	}
	return fmt.Errorf("syntax error at %q; write %s [TZ zone]", engine.Excerpt(q.rest[0], engine.MaxExcerpt), usage)
}
