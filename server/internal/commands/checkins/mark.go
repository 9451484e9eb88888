package checkins

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func (f *family) markCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.SIGN",
		Syntax: "board user [date] [TZ zone]",
		Summary: "Checks a user in today, or on an earlier date. Returns whether that is new, the date, " +
			"the run that holds it, the user's total, and how many have now signed that day (0 for a repeat).",
		Arity:    -3,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast | engine.Instant,
		Run:      f.sign,
		Prefetch: prefetchUsers,
		Example:  exampleSign,
	}, {
		Name:    "CHECKIN.UNSIGN",
		Syntax:  "board user [period] [TZ zone]",
		Summary: "Clears a user's marks in a period, by default today. Returns the number of days cleared.",
		Arity:   -3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     f.unsign,
		Example: exampleSign + `
			> CHECKIN.UNSIGN daily 1234 2024-10
			(integer) 1`,
	}}
}

// exampleSign also gives the examples of the other commands a check-in to work on.
const exampleSign = `
	> CHECKIN.SIGN daily 1234 2024-10-05
	 1) "new"
	 2) (integer) 1
	 3) "date"
	 4) "2024-10-05"
	 5) "streak"
	 6) (integer) 1
	 7) "total"
	 8) (integer) 1
	 9) "rank"
	10) (integer) 1`

func (f *family) sign(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	day, err := q.pastDay(c)
	if err != nil {
		return err
	}
	change, err := checkin.Sign(q.user, day)
	if err != nil {
		return err
	}
	board, changed, err := changeBoard(c, q.key, change)
	if err != nil {
		return err
	}
	rank := 0
	if changed > 0 {
		rank = board.Signed(day)
	}
	replyCheckIn(c, board.User(q.user), day, changed, rank)
	return nil
}

func replyCheckIn(c *engine.Call, user checkin.User, day checkin.Day, changed, rank int) {
	c.Reply.Map(5)
	c.IntField("new", changed)
	dayField(c, "date", day)
	c.IntField("streak", user.Run(day))
	c.IntField("total", user.Total())
	c.IntField("rank", rank)
}

// dayField overwrites c.Buffer.
func dayField(c *engine.Call, name string, day checkin.Day) {
	c.Buffer = day.Append(c.Buffer[:0])
	c.Reply.BulkString(name)
	c.Reply.Bulk(c.Buffer)
}

func (f *family) unsign(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	period, err := q.periodOr(q.clock.Today().Period())
	if err != nil {
		return err
	}
	change, err := checkin.Unsign(q.user, period)
	if err != nil {
		return err
	}
	return replyChanged(c, q.key, change)
}

// replyChanged makes a change and replies with how much it changed.
func replyChanged(c *engine.Call, key []byte, change checkin.Change) error {
	_, changed, err := changeBoard(c, key, change)
	if err != nil {
		return err
	}
	c.Reply.Int(int64(changed))
	return nil
}

func (f *family) amendCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.MAKEUP",
		Syntax: "board user date [TZ zone]",
		Summary: "Makes up a day before today, and replies as CHECKIN.SIGN does. The errors NOTPAST, WINDOW " +
			"and QUOTA say that the day is not over, is too long ago, or is in a month with no make-up left.",
		Arity:    -4,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write | engine.Fast,
		Run:      f.makeUp,
		Prefetch: prefetchUsers,
		Example: `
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
		Name:   "CHECKIN.EXCUSE",
		Syntax: "board user period [TZ zone]",
		Summary: "Excuses a user's unmarked days in a period of at most 366 days, past or future, so that " +
			"they do not end a run. Returns the number of days excused.",
		Arity: -4,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write,
		Run:   f.excuse,
		Example: exampleSign + `
			> CHECKIN.EXCUSE daily 1234 2024-10-04..2024-10-07
			(integer) 3
			> CHECKIN.STREAK daily 1234 2024-10-06
			(integer) 1`,
	}, {
		Name:    "CHECKIN.FORGET",
		Syntax:  "board user",
		Summary: "Erases a user's name and marks. Returns 1, or 0 if there is no such user.",
		Arity:   3,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write,
		Run:     forgetUser,
		Example: exampleSign + `
			> CHECKIN.FORGET daily 1234
			(integer) 1
			> CHECKIN.COUNT daily 1234
			(integer) 0`,
	}}
}

func (f *family) makeUp(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	if !q.dated {
		return engine.WrongArity("CHECKIN.MAKEUP")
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
	board, changed, err := changeBoard(c, q.key, change)
	if err != nil {
		return err
	}
	replyCheckIn(c, board.User(q.user), day, changed, 0)
	return nil
}

// checkMakeUp lets a repeat pass, so that a retry never fails on the window or quota.
func (q *userArgs) checkMakeUp(day checkin.Day) error {
	today, rules, user := q.clock.Today(), q.board.Settings(), q.board.User(q.user)
	switch {
	case day >= today:
		return engine.Error(fmt.Sprintf("NOTPAST %s is not before today, which is %s", day, today))
	case user.CheckedIn(day):
		return nil
	case int(today-day) > rules.Window:
		return engine.Error(fmt.Sprintf("WINDOW %s is too long ago; the board's window in days is %d", day, rules.Window))
	case user.MadeUp(day.Month()) >= rules.Quota:
		return engine.Error(fmt.Sprintf("QUOTA no make-up is left in the month of %s; the board's quota is %d", day, rules.Quota))
	}
	return nil
}

func (f *family) excuse(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	if !q.dated {
		return engine.WrongArity("CHECKIN.EXCUSE")
	}
	period, err := q.clock.ParsePeriod(q.when)
	if err != nil {
		return err
	}
	change, err := checkin.Excuse(q.user, period)
	if err != nil {
		return err
	}
	return replyChanged(c, q.key, change)
}

func forgetUser(c *engine.Call, args [][]byte) error {
	change, err := checkin.Forget(args[1])
	if err != nil {
		return err
	}
	return replyChanged(c, args[0], change)
}
