package command

import (
	"fmt"
	"math"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// reportArgs reads the arguments of a command about everyone, from left to right.
type reportArgs struct {
	board *checkin.Board
	clock checkin.Clock
	rest  [][]byte
}

// openReport finds the board and takes a trailing TZ off args, as periods depend on both.
func (f *checkins) openReport(c *call, key []byte, args [][]byte) (q reportArgs, err error) {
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
	if len(q.rest) == 0 || !is(q.rest[0], keyword) {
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
		return 0, fmt.Errorf("%s needs a whole number of %d or more, not %q", owner, least, excerpt(q.rest[0], maxExcerpt))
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
	return fmt.Errorf("syntax error at %q; write %s [TZ zone]", excerpt(q.rest[0], maxExcerpt), usage)
}
