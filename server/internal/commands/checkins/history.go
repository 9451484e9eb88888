package checkins

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func (f *family) historyCommands() []engine.Command {
	return []engine.Command{{
		Name:     "CHECKIN.COUNT",
		Syntax:   "board user [period] [TZ zone]",
		Summary:  "Counts a user's check-ins in a period, by default all of them.",
		Arity:    -3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast,
		Run:      f.measure(checkin.User.Count),
		Prefetch: prefetchUsers,
		Example: exampleSign + `
			> CHECKIN.COUNT daily 1234 2024-10
			(integer) 1`,
	}, {
		Name:   "CHECKIN.STREAK",
		Syntax: "board user [date] [TZ zone]",
		Summary: "Returns a user's live streak, which counts back from today, or from yesterday while " +
			"today is unmarked. With a date, it counts back from that date, and is 0 if that was missed.",
		Arity:    -3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      f.streak,
		Prefetch: prefetchUsers,
		Example: exampleSign + `
			> CHECKIN.STREAK daily 1234 2024-10-05
			(integer) 1
			> CHECKIN.STREAK daily 1234 2024-10-06
			(integer) 0`,
	}, {
		Name:     "CHECKIN.LONGEST",
		Syntax:   "board user [period] [TZ zone]",
		Summary:  "Returns a user's longest run of check-ins within a period, by default ever.",
		Arity:    -3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast,
		Run:      f.measure(checkin.User.Longest),
		Prefetch: prefetchUsers,
		Example: exampleSign + `
			> CHECKIN.LONGEST daily 1234 2024
			(integer) 1`,
	}, {
		Name:   "CHECKIN.CALENDAR",
		Syntax: "board user [period] [TZ zone]",
		Summary: "Returns a character for each day of a period, by default this month: " +
			"1 signed, M made up, E excused; an unmarked day is a dash if it is a rest day, " +
			"else a dot if it is still to come, else 0.",
		Arity: -3,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   f.calendar,
		Example: exampleSign + `
			> CHECKIN.CALENDAR daily 1234 2024-W40
			"0000010"`,
	}}
}

// measure returns the handler that replies with one figure of a user's period.
func (f *family) measure(figure func(checkin.User, checkin.Period) int) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		q, err := f.parseUserArgs(c, args)
		if err != nil {
			return err
		}
		period, err := q.periodOr(checkin.All())
		if err != nil {
			return err
		}
		c.Reply.Int(int64(figure(q.board.User(q.user), period)))
		return nil
	}
}

func (f *family) streak(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	day, err := q.pastDay(c)
	if err != nil {
		return err
	}
	if user := q.board.User(q.user); q.dated {
		c.Reply.Int(int64(user.Streak(day)))
	} else {
		c.Reply.Int(int64(user.LiveStreak(day)))
	}
	return nil
}

func (f *family) calendar(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	today := q.clock.Today()
	period, err := q.periodOr(today.Month())
	if err != nil {
		return err
	}
	c.Buffer = q.board.User(q.user).AppendCalendar(c.Buffer[:0], period, today)
	c.Reply.Bulk(c.Buffer)
	return nil
}

func (f *family) statsCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.STATS",
		Syntax: "board user [TZ zone]",
		Summary: "Returns all that a check-in screen shows: today's date and calendar character, the live streak, " +
			"the longest run, the total, this month's count and calendar, the first and last check-in, " +
			"and the make-ups left this month.",
		Arity:    -3,
		Keys:     engine.ReadsKey(1),
		Flags:    engine.ReadOnly | engine.Fast | engine.Instant,
		Run:      f.stats,
		Prefetch: prefetchUsers,
		Example: exampleSign + `
			> CHECKIN.STATS daily 1234
			 1) "date"
			 2) "<text>"
			 3) "today"
			 4) "0"
			 5) "streak"
			 6) (integer) <number>
			 7) "longest"
			 8) (integer) 1
			 9) "total"
			10) (integer) 1
			11) "month"
			12) (integer) <number>
			13) "calendar"
			14) "<text>"
			15) "first"
			16) "2024-10-05"
			17) "last"
			18) "2024-10-05"
			19) "makeups-left"
			20) (integer) 31`,
	}}
}

func (f *family) stats(c *engine.Call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	if q.dated {
		return fmt.Errorf("syntax error at %q; after the user come only TZ and a zone", engine.Excerpt(q.when, engine.MaxExcerpt))
	}
	today, user := q.clock.Today(), q.board.User(q.user)
	month := today.Month()

	c.Reply.Map(10)
	dayField(c, "date", today)
	c.Buffer = user.AppendCalendar(c.Buffer[:0], month, today)
	c.Reply.BulkString("today")
	c.Reply.Bulk(c.Buffer[today-month.First:][:1])
	c.IntField("streak", user.LiveStreak(today))
	c.IntField("longest", user.Longest(checkin.All()))
	c.IntField("total", user.Total())
	c.IntField("month", user.Count(month))
	c.Reply.BulkString("calendar")
	c.Reply.Bulk(c.Buffer)
	if span, found := user.Span(); found {
		dayField(c, "first", span.First)
		dayField(c, "last", span.Last)
	} else {
		c.Reply.BulkString("first")
		c.Reply.Null()
		c.Reply.BulkString("last")
		c.Reply.Null()
	}
	c.IntField("makeups-left", max(q.board.Settings().Quota-user.MadeUp(month), 0))
	return nil
}
