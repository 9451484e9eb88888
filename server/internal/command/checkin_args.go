package command

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const errMissingZone replyError = "ERR TZ needs a time zone; write it like TZ " + sampleZone

// userArgs is the arguments "board user [date|period] [TZ zone]".
type userArgs struct {
	board, user []byte
	when        []byte // the date or period
	dated       bool   // whether there is one
	clock       checkin.Clock
}

func (f *checkins) parseUserArgs(c *call, args [][]byte) (q userArgs, err error) {
	q.board, q.user, args = args[0], args[1], args[2:]
	if err := checkin.CheckName(q.user); err != nil {
		return q, err
	}
	if len(args) > 0 && !is(args[0], "TZ") {
		q.when, q.dated, args = args[0], true, args[1:]
	}
	zone := c.zone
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
	q.clock = checkin.At(c.tx.Now(), zone)
	return q, nil
}

// pastDay returns the given date, which must not be after today, or else today.
func (q *userArgs) pastDay() (checkin.Day, error) {
	today := q.clock.Today()
	if !q.dated {
		return today, nil
	}
	day, err := q.clock.ParseDate(q.when)
	if err == nil && day > today {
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
