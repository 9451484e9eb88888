package command

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

func (f *checkins) boardCommands() []command {
	return []command{{
		name:   "CHECKIN.HOLIDAY",
		syntax: "board period (REST|WORK|DEFAULT) [TZ zone]",
		summary: "Makes at most 366 days rest days or working days, whatever the weekend, or leaves them to it " +
			"again. Returns the number of days whose override changed.",
		arity: -4,
		keys:  writesKey(1),
		flags: write,
		run:   f.holiday,
		example: `
			> CHECKIN.HOLIDAY daily 2024-10-01..2024-10-03 REST
			(integer) 3
			> CHECKIN.CALENDAR daily 1234 2024-W40
			"0---000"`,
	}, {
		name:   "CHECKIN.TRIM",
		syntax: "board date [TZ zone]",
		summary: "Erases every user's marks before a date, which must not be after today; the users, settings " +
			"and holidays stay. Returns the number of check-ins erased.",
		arity: -3,
		keys:  writesKey(1),
		flags: write,
		run:   f.trim,
		example: exampleSign + `
			> CHECKIN.TRIM daily 2024-10-06
			(integer) 1`,
	}}
}

// parseBoardArgs checks that the key is followed by n arguments and at most a
// zone, and opens the board.
func (f *checkins) parseBoardArgs(c *call, args [][]byte, n int) (*checkin.Board, checkin.Clock, error) {
	extra, zone, err := f.cutZone(args[1+n:])
	if err != nil {
		return nil, checkin.Clock{}, err
	}
	if len(extra) > 0 {
		return nil, checkin.Clock{}, fmt.Errorf("syntax error at %q; only TZ and a zone may come there",
			excerpt(extra[0], maxExcerpt))
	}
	return f.openBoard(c, args[0], zone)
}

func (f *checkins) holiday(c *call, args [][]byte) error {
	_, clock, err := f.parseBoardArgs(c, args, 2)
	if err != nil {
		return err
	}
	period, err := clock.ParsePeriod(args[1])
	if err != nil {
		return err
	}
	override, err := parseOverride(args[2])
	if err != nil {
		return err
	}
	change, err := checkin.Holiday(period, override)
	if err != nil {
		return err
	}
	return c.replyChanged(args[0], change)
}

func parseOverride(arg []byte) (checkin.Override, error) {
	switch {
	case is(arg, "REST"):
		return checkin.Rest, nil
	case is(arg, "WORK"):
		return checkin.Work, nil
	case is(arg, "DEFAULT"):
		return checkin.NoOverride, nil
	}
	return 0, fmt.Errorf("unknown option %q; write REST, WORK or DEFAULT", excerpt(arg, maxExcerpt))
}

func (f *checkins) trim(c *call, args [][]byte) error {
	board, clock, err := f.parseBoardArgs(c, args, 1)
	if err != nil {
		return err
	}
	day, err := parsePastDay(clock, args[1])
	if err != nil {
		return err
	}
	change, err := checkin.Trim(day)
	if err != nil {
		return err
	}
	erased := board.CheckInsBefore(day)
	if _, _, err := c.changeBoard(args[0], change); err != nil {
		return err
	}
	c.reply.Int(int64(erased))
	return nil
}
