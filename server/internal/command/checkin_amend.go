package command

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

func (f *checkins) amendCommands() []command {
	return []command{{
		name:   "CHECKIN.MAKEUP",
		syntax: "board user date [TZ zone]",
		summary: "Makes up a day before today, and replies as CHECKIN.SIGN does. The errors NOTPAST, WINDOW " +
			"and QUOTA say that the day is not over, is too long ago, or is in a month with no make-up left.",
		arity:    -4,
		keys:     writesKey(1),
		flags:    write | fast,
		run:      f.makeUp,
		prefetch: prefetchUsers,
		example: `
			> CHECKIN.MAKEUP daily 1234 yesterday
			 1) "new"
			 2) (integer) 1
			 3) "date"
			 4) "<text>"
			 5) "streak"
			 6) (integer) 1
			 7) "total"
			 8) (integer) 1
			 9) "rank"
			10) (integer) 0`,
	}, {
		name:   "CHECKIN.EXCUSE",
		syntax: "board user period [TZ zone]",
		summary: "Excuses a user's unmarked days in a period of at most 366 days, past or future, so that " +
			"they do not end a run. Returns the number of days excused.",
		arity: -4,
		keys:  writesKey(1),
		flags: write,
		run:   f.excuse,
		example: exampleSign + `
			> CHECKIN.EXCUSE daily 1234 2024-10-04..2024-10-07
			(integer) 3
			> CHECKIN.STREAK daily 1234 2024-10-06
			(integer) 1`,
	}, {
		name:    "CHECKIN.FORGET",
		syntax:  "board user",
		summary: "Erases a user's name and marks. Returns 1, or 0 if there is no such user.",
		arity:   3,
		keys:    writesKey(1),
		flags:   write,
		run:     forgetUser,
		example: exampleSign + `
			> CHECKIN.FORGET daily 1234
			(integer) 1
			> CHECKIN.COUNT daily 1234
			(integer) 0`,
	}}
}

func (f *checkins) makeUp(c *call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	if !q.dated {
		return wrongArity("CHECKIN.MAKEUP")
	}
	day, err := q.clock.ParseDate(q.when)
	if err != nil {
		return err
	}
	if err := q.checkMakeUp(day); err != nil {
		return err
	}
	change, err := checkin.MakeUp(q.user, day)
	if err != nil {
		return err
	}
	board, changed, err := c.changeBoard(q.key, change)
	if err != nil {
		return err
	}
	c.replyCheckIn(board.User(q.user), day, changed, 0)
	return nil
}

// checkMakeUp lets a repeat pass, so that a retry never fails on the window or quota.
func (q *userArgs) checkMakeUp(day checkin.Day) error {
	today, rules, user := q.clock.Today(), q.board.Settings(), q.board.User(q.user)
	switch {
	case day >= today:
		return replyError(fmt.Sprintf("NOTPAST %s is not before today, which is %s", day, today))
	case user.CheckedIn(day):
		return nil
	case int(today-day) > rules.Window:
		return replyError(fmt.Sprintf("WINDOW %s is too long ago; the board's window in days is %d", day, rules.Window))
	case user.MadeUp(day.Month()) >= rules.Quota:
		return replyError(fmt.Sprintf("QUOTA no make-up is left in the month of %s; the board's quota is %d", day, rules.Quota))
	}
	return nil
}

func (f *checkins) excuse(c *call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	if !q.dated {
		return wrongArity("CHECKIN.EXCUSE")
	}
	period, err := q.clock.ParsePeriod(q.when)
	if err != nil {
		return err
	}
	change, err := checkin.Excuse(q.user, period)
	if err != nil {
		return err
	}
	return c.replyChanged(q.key, change)
}

func forgetUser(c *call, args [][]byte) error {
	change, err := checkin.Forget(args[1])
	if err != nil {
		return err
	}
	return c.replyChanged(args[0], change)
}
