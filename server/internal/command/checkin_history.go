package command

import "github.com/bitroll/bitroll/bitmap/checkin"

func (f *checkins) historyCommands() []command {
	return []command{{
		name:     "CHECKIN.COUNT",
		syntax:   "board user [period] [TZ zone]",
		summary:  "Counts a user's check-ins in a period, by default all of them.",
		arity:    -3,
		keys:     readsKey(1),
		flags:    readOnly | fast,
		run:      f.measure(checkin.User.Count),
		prefetch: prefetchUsers,
		example: exampleSign + `
			> CHECKIN.COUNT daily 1234 2024-10
			(integer) 1`,
	}, {
		name:   "CHECKIN.STREAK",
		syntax: "board user [date] [TZ zone]",
		summary: "Returns a user's live streak, which counts back from today, or from yesterday while " +
			"today is unmarked. With a date, it counts back from that date, and is 0 if that was missed.",
		arity:    -3,
		keys:     readsKey(1),
		flags:    readOnly | fast | instant,
		run:      f.streak,
		prefetch: prefetchUsers,
		example: exampleSign + `
			> CHECKIN.STREAK daily 1234 2024-10-05
			(integer) 1
			> CHECKIN.STREAK daily 1234 2024-10-06
			(integer) 0`,
	}, {
		name:     "CHECKIN.LONGEST",
		syntax:   "board user [period] [TZ zone]",
		summary:  "Returns a user's longest run of check-ins within a period, by default ever.",
		arity:    -3,
		keys:     readsKey(1),
		flags:    readOnly | fast,
		run:      f.measure(checkin.User.Longest),
		prefetch: prefetchUsers,
		example: exampleSign + `
			> CHECKIN.LONGEST daily 1234 2024
			(integer) 1`,
	}, {
		name:   "CHECKIN.CALENDAR",
		syntax: "board user [period] [TZ zone]",
		summary: "Returns a character for each day of a period, by default this month: " +
			"1 signed, M made up, E excused; an unmarked day is a dash if it is a rest day, " +
			"else a dot if it is still to come, else 0.",
		arity: -3,
		keys:  readsKey(1),
		flags: readOnly,
		run:   f.calendar,
		example: exampleSign + `
			> CHECKIN.CALENDAR daily 1234 2024-W40
			"0000010"`,
	}}
}

// measure returns the handler that replies with one figure of a user's period.
func (f *checkins) measure(figure func(checkin.User, checkin.Period) int) handler {
	return func(c *call, args [][]byte) error {
		q, err := f.parseUserArgs(c, args)
		if err != nil {
			return err
		}
		period, err := q.periodOr(checkin.All())
		if err != nil {
			return err
		}
		c.reply.Int(int64(figure(q.board.User(q.user), period)))
		return nil
	}
}

func (f *checkins) streak(c *call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	day, err := q.pastDay()
	if err != nil {
		return err
	}
	if user := q.board.User(q.user); q.dated {
		c.reply.Int(int64(user.Streak(day)))
	} else {
		c.reply.Int(int64(user.LiveStreak(day)))
	}
	return nil
}

func (f *checkins) calendar(c *call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	today := q.clock.Today()
	period, err := q.periodOr(today.Month())
	if err != nil {
		return err
	}
	c.buffer = q.board.User(q.user).AppendCalendar(c.buffer[:0], period, today)
	c.reply.Bulk(c.buffer)
	return nil
}
