package command

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

func (f *checkins) statsCommands() []command {
	return []command{{
		name:   "CHECKIN.STATS",
		syntax: "board user [TZ zone]",
		summary: "Returns all that a check-in screen shows: today's date and calendar character, the live streak, " +
			"the longest run, the total, this month's count and calendar, the first and last check-in, " +
			"and the make-ups left this month.",
		arity:    -3,
		keys:     readsKey(1),
		flags:    readOnly | fast | instant,
		run:      f.stats,
		prefetch: prefetchUsers,
		example: exampleSign + `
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

func (f *checkins) stats(c *call, args [][]byte) error {
	q, err := f.parseUserArgs(c, args)
	if err != nil {
		return err
	}
	if q.dated {
		return fmt.Errorf("syntax error at %q; after the user come only TZ and a zone", excerpt(q.when, maxExcerpt))
	}
	today, user := q.clock.Today(), q.board.User(q.user)
	month := today.Month()

	c.reply.Map(10)
	c.dayField("date", today)
	c.buffer = user.AppendCalendar(c.buffer[:0], month, today)
	c.reply.BulkString("today")
	c.reply.Bulk(c.buffer[today-month.First:][:1])
	c.intField("streak", user.LiveStreak(today))
	c.intField("longest", user.Longest(checkin.All()))
	c.intField("total", user.Total())
	c.intField("month", user.Count(month))
	c.reply.BulkString("calendar")
	c.reply.Bulk(c.buffer)
	if span, found := user.Span(); found {
		c.dayField("first", span.First)
		c.dayField("last", span.Last)
	} else {
		c.reply.BulkString("first")
		c.reply.Null()
		c.reply.BulkString("last")
		c.reply.Null()
	}
	c.intField("makeups-left", max(q.board.Settings().Quota-user.MadeUp(month), 0))
	return nil
}
