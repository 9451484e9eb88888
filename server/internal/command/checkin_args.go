package command

import (
	"fmt"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const errMissingZone replyError = "ERR TZ needs a time zone; write it like TZ " + sampleZone

// userArgs is the arguments "board user [date|period] [TZ zone]".
type userArgs struct {
	key, user []byte
	board     *checkin.Board // nil if there is none yet
	when      []byte         // the date or period
	dated     bool           // whether there is one
	clock     checkin.Clock
}

func (f *checkins) parseUserArgs(c *call, args [][]byte) (q userArgs, err error) {
	q.key, q.user, args = args[0], args[1], args[2:]
	if err := checkin.CheckName(q.user); err != nil {
		return q, err
	}
	if len(args) > 0 && !is(args[0], "TZ") {
		q.when, q.dated, args = args[0], true, args[1:]
	}
	var zone *time.Location
	if len(args) > 0 && is(args[0], "TZ") {
		if len(args) == 1 {
			return q, errMissingZone
		}
		if zone, err = f.zones.find(args[1]); err != nil {
			return q, err
		}
		args = args[2:]
	}
	if len(args) > 0 {
		return q, fmt.Errorf("syntax error at %q; after the user come one date or period, then TZ and a zone",
			excerpt(args[0], maxExcerpt))
	}
	q.board, q.clock, err = f.openBoard(c, q.key, zone)
	return q, err
}

// openBoard returns a board, which is nil if there is none, and its clock. A
// zone that is not nil replaces the board's own.
func (f *checkins) openBoard(c *call, key []byte, zone *time.Location) (*checkin.Board, checkin.Clock, error) {
	board, err := c.tx.Board(key)
	if err != nil {
		return nil, checkin.Clock{}, err
	}
	settings := board.Settings()
	if zone == nil {
		if zone, err = f.zones.ofBoard(settings, c.engine.zone); err != nil {
			return nil, checkin.Clock{}, err
		}
	}
	return board, c.clock.at(c.tx.Now(), settings, zone), nil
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
func (f *checkins) cutZone(args [][]byte) (rest [][]byte, zone *time.Location, err error) {
	switch n := len(args); {
	case n >= 2 && is(args[n-2], "TZ"):
		zone, err = f.zones.find(args[n-1])
		return args[:n-2], zone, err
	case n >= 1 && is(args[n-1], "TZ"):
		return nil, nil, errMissingZone
	}
	return args, nil, nil
}

func prefetchUsers(c *call, key []byte, users [][]byte) {
	if board, err := c.tx.Board(key); err == nil {
		board.Prefetch(users)
	}
}

// changeBoard makes a change, and returns the board as it is then. A changed
// board that has no zone takes the server's in the same transaction, so that its
// days stay put when it is served from another zone.
func (c *call) changeBoard(key []byte, change checkin.Change) (board *checkin.Board, changed int, err error) {
	if changed, err = c.tx.ChangeBoard(key, change); err != nil {
		return nil, 0, err
	}
	if board, err = c.tx.Board(key); err != nil || changed == 0 {
		return board, changed, err
	}
	if settings := board.Settings(); settings.Zone == "" && c.engine.zone.forBoards != "" {
		settings.Zone = c.engine.zone.forBoards
		if change, err = checkin.Configure(settings); err == nil {
			board, _, err = c.changeBoard(key, change)
		}
	}
	return board, changed, err
}

// pastDay returns the given date, which must not be after today, or else today.
func (q *userArgs) pastDay() (checkin.Day, error) {
	if !q.dated {
		return q.clock.Today(), nil
	}
	return parsePastDay(q.clock, q.when)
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
