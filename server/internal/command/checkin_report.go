package command

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const (
	retentionSyntax = "period [NEW|ANY] [BY (DAY|WEEK|MONTH)] OFFSETS n [n ...]"
	topSyntax       = "(STREAK n|TOTAL n [period])"
)

func (f *checkins) reportCommands() []command {
	return []command{{
		name:    "CHECKIN.DAILY",
		syntax:  "board period [TZ zone]",
		summary: "Returns a row for each day of a period up to today: the date, how many signed, and how many of them were new.",
		arity:   -3,
		keys:    readsKey(1),
		flags:   readOnly,
		run:     f.daily,
		example: exampleCrowd + `
			> CHECKIN.DAILY daily 2024-10-04..2024-10-05
			1) 1) "2024-10-04"
			   2) (integer) 2
			   3) (integer) 2
			2) 1) "2024-10-05"
			   2) (integer) 1
			   3) (integer) 0`,
	}, {
		name:   "CHECKIN.RETENTION",
		syntax: "board " + retentionSyntax + " [TZ zone]",
		summary: "Returns a row for each day, or whole week or month, that a period touches: its first date, " +
			"the size of its cohort (by default the NEW users), then how many of them signed exactly n units later, " +
			fmt.Sprintf("or nil if that unit has not begun. Rows times offsets may be at most %d.", checkin.MaxRetentionCells),
		arity: -5,
		keys:  readsKey(1),
		flags: readOnly,
		run:   f.retention,
		example: exampleCrowd + `
			> CHECKIN.RETENTION daily 2024-10-04 OFFSETS 1 2
			1) 1) "2024-10-04"
			   2) (integer) 2
			   3) (integer) 1
			   4) (integer) 0`,
	}, {
		name:   "CHECKIN.TOP",
		syntax: "board " + topSyntax + " [TZ zone]",
		summary: "Returns up to n rows of user and value, by live streak or by check-ins in a period (by default all): " +
			"highest first, ties by who joined first, and no zeros.",
		arity: -4,
		keys:  readsKey(1),
		flags: readOnly,
		run:   f.top,
		example: exampleCrowd + `
			> CHECKIN.TOP daily TOTAL 10 2024-10
			1) 1) "1234"
			   2) (integer) 2
			2) 1) "77"
			   2) (integer) 1`,
	}}
}

func (f *checkins) daily(c *call, args [][]byte) error {
	q, err := f.openReport(c, args[0], args[1:])
	if err != nil {
		return err
	}
	period, err := q.period("CHECKIN.DAILY")
	if err != nil {
		return err
	}
	if err := q.finish("period"); err != nil {
		return err
	}
	rows := q.board.Daily(period, q.clock.Today())
	c.reply.Array(len(rows))
	for _, row := range rows {
		c.startDatedRow(row.Day, 2)
		c.reply.Int(int64(row.Signed))
		c.reply.Int(int64(row.New))
	}
	return nil
}

// startDatedRow starts an array of a date and the figures that must follow.
func (c *call) startDatedRow(day checkin.Day, figures int) {
	c.buffer = day.Append(c.buffer[:0])
	c.reply.Array(1 + figures)
	c.reply.Bulk(c.buffer)
}

func (f *checkins) retention(c *call, args [][]byte) error {
	q, err := f.openReport(c, args[0], args[1:])
	if err != nil {
		return err
	}
	query, err := q.retentionQuery()
	if err != nil {
		return err
	}
	rows, err := q.board.Retention(query, q.clock.Today())
	if err != nil {
		return err
	}
	c.reply.Array(len(rows))
	for _, row := range rows {
		c.startDatedRow(row.First, 1+len(row.Retained))
		c.reply.Int(int64(row.Size))
		for _, retained := range row.Retained {
			if retained == checkin.NotBegun {
				c.reply.Null()
			} else {
				c.reply.Int(int64(retained))
			}
		}
	}
	return nil
}

func (q *reportArgs) retentionQuery() (query checkin.RetentionQuery, err error) {
	if query.Period, err = q.period("CHECKIN.RETENTION"); err != nil {
		return query, err
	}
	query.Anyone = !q.take("NEW") && q.take("ANY")
	switch {
	case !q.take("BY"), q.take("DAY"):
	case q.take("WEEK"):
		query.By = checkin.Weeks
	case q.take("MONTH"):
		query.By = checkin.Months
	default:
		return query, q.unexpected(retentionSyntax)
	}
	if !q.take("OFFSETS") {
		return query, q.unexpected(retentionSyntax)
	}
	for len(q.rest) > 0 || len(query.Offsets) == 0 {
		offset, err := q.number("OFFSETS", 0)
		if err != nil {
			return query, err
		}
		query.Offsets = append(query.Offsets, offset)
	}
	return query, nil
}

func (f *checkins) top(c *call, args [][]byte) error {
	q, err := f.openReport(c, args[0], args[1:])
	if err != nil {
		return err
	}
	byStreak := q.take("STREAK")
	if !byStreak && !q.take("TOTAL") {
		return q.unexpected(topSyntax)
	}
	n, err := q.number("CHECKIN.TOP", 0)
	if err != nil {
		return err
	}
	period := checkin.All()
	if !byStreak && len(q.rest) > 0 {
		if period, err = q.period("TOTAL"); err != nil {
			return err
		}
	}
	if err := q.finish(topSyntax); err != nil {
		return err
	}
	if byStreak {
		c.replyStandings(q.board.TopStreaks(n, q.clock.Today()))
	} else {
		c.replyStandings(q.board.TopTotals(n, period))
	}
	return nil
}

func (c *call) replyStandings(rows []checkin.Standing) {
	c.reply.Array(len(rows))
	for _, row := range rows {
		c.reply.Array(2)
		c.reply.BulkString(row.User)
		c.reply.Int(int64(row.Value))
	}
}
