package command

import (
	"slices"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// checkins runs the CHECKIN commands of one engine.
type checkins struct {
	zones zoneCache
}

func checkinCommands() []command {
	family := new(checkins)
	return slices.Concat(
		family.markCommands(),
		family.historyCommands(),
		family.amendCommands(),
		family.bulkCommands(),
		family.statsCommands(),
		family.selectionCommands(),
		family.reportCommands(),
		family.settingCommands(),
		family.boardCommands(),
	)
}

func (f *checkins) markCommands() []command {
	return []command{{
		name:   "CHECKIN.SIGN",
		syntax: "board user [date] [TZ zone]",
		summary: "Checks a user in today, or on an earlier date. Returns whether that is new, the date, " +
			"the run that holds it, the user's total, and how many have now signed that day (0 for a repeat).",
		arity:    -3,
		keys:     writesKey(1),
		flags:    write | fast | instant,
		run:      f.sign,
		prefetch: prefetchUsers,
		example:  exampleSign,
	}, {
		name:    "CHECKIN.UNSIGN",
		syntax:  "board user [period] [TZ zone]",
		summary: "Clears a user's marks in a period, by default today. Returns the number of days cleared.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write,
		run:     f.unsign,
		example: exampleSign + `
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

func (f *checkins) sign(c *call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	day, err := q.pastDay()
	if err != nil {
		return err
	}
	change, err := checkin.Sign(q.user, day)
	if err != nil {
		return err
	}
	board, changed, err := c.changeBoard(q.key, change)
	if err != nil {
		return err
	}
	rank := 0
	if changed > 0 {
		rank = board.Signed(day)
	}
	c.replyCheckIn(board.User(q.user), day, changed, rank)
	return nil
}

func (c *call) replyCheckIn(user checkin.User, day checkin.Day, changed, rank int) {
	c.reply.Map(5)
	c.intField("new", changed)
	c.dayField("date", day)
	c.intField("streak", user.Run(day))
	c.intField("total", user.Total())
	c.intField("rank", rank)
}

// dayField overwrites c.buffer.
func (c *call) dayField(name string, day checkin.Day) {
	c.buffer = day.Append(c.buffer[:0])
	c.reply.BulkString(name)
	c.reply.Bulk(c.buffer)
}

func (f *checkins) unsign(c *call, args [][]byte) error {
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
	return c.replyChanged(q.key, change)
}

// replyChanged makes a change and replies with how much it changed.
func (c *call) replyChanged(key []byte, change checkin.Change) error {
	_, changed, err := c.changeBoard(key, change)
	if err != nil {
		return err
	}
	c.reply.Int(int64(changed))
	return nil
}
