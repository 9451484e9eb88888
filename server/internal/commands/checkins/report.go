package checkins

import (
	"fmt"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/engine"
)

const (
	retentionSyntax = "period [NEW|ANY] [BY (DAY|WEEK|MONTH)] OFFSETS n [n ...]"
	topSyntax       = "(STREAK n|TOTAL n [period])"
)

func (f *family) reportCommands() []engine.Command {
	return []engine.Command{{
		Name:    "CHECKIN.DAILY",
		Syntax:  "board period [TZ zone]",
		Summary: "Returns a row for each day of a period up to today: the date, how many signed, and how many of them were new.",
		Arity:   -3,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     f.daily,
		Example: exampleCrowd + `
			> CHECKIN.DAILY daily 2024-10-04..2024-10-05
			1) 1) "2024-10-04"
			   2) (integer) 2
			   3) (integer) 2
			2) 1) "2024-10-05"
			   2) (integer) 1
			   3) (integer) 0`,
	}, {
		Name:   "CHECKIN.RETENTION",
		Syntax: "board " + retentionSyntax + " [TZ zone]",
		Summary: "Returns a row for each day, or whole week or month, that a period touches: its first date, " +
			"the size of its cohort (by default the NEW users), then how many of them signed exactly n units later, " +
			fmt.Sprintf("or nil if that unit has not begun. Rows times offsets may be at most %d.", checkin.MaxRetentionCells),
		Arity: -5,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   f.retention,
		Example: exampleCrowd + `
			> CHECKIN.RETENTION daily 2024-10-04 OFFSETS 1 2
			1) 1) "2024-10-04"
			   2) (integer) 2
			   3) (integer) 1
			   4) (integer) 0`,
	}, {
		Name:   "CHECKIN.TOP",
		Syntax: "board " + topSyntax + " [TZ zone]",
		Summary: "Returns up to n rows of user and value, by live streak or by check-ins in a period (by default all): " +
			"highest first, ties by who joined first, and no zeros.",
		Arity: -4,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   f.top,
		Example: exampleCrowd + `
			> CHECKIN.TOP daily TOTAL 10 2024-10
			1) 1) "1234"
			   2) (integer) 2
			2) 1) "77"
			   2) (integer) 1`,
	}}
}

func (f *family) daily(c *engine.Call, args [][]byte) error {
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
	c.Reply.Array(len(rows))
	for _, row := range rows {
		startDatedRow(c, row.Day, 2)
		c.Reply.Int(int64(row.Signed))
		c.Reply.Int(int64(row.New))
	}
	return nil
}

// startDatedRow starts an array of a date and the figures that must follow.
func startDatedRow(c *engine.Call, day checkin.Day, figures int) {
	c.Buffer = day.Append(c.Buffer[:0])
	c.Reply.Array(1 + figures)
	c.Reply.Bulk(c.Buffer)
}

func (f *family) retention(c *engine.Call, args [][]byte) error {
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
	c.Reply.Array(len(rows))
	for _, row := range rows {
		startDatedRow(c, row.First, 1+len(row.Retained))
		c.Reply.Int(int64(row.Size))
		for _, retained := range row.Retained {
			if retained == checkin.NotBegun {
				c.Reply.Null()
			} else {
				c.Reply.Int(int64(retained))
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

func (f *family) top(c *engine.Call, args [][]byte) error {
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
		replyStandings(c, q.board.TopStreaks(n, q.clock.Today()))
	} else {
		replyStandings(c, q.board.TopTotals(n, period))
	}
	return nil
}

func replyStandings(c *engine.Call, rows []checkin.Standing) {
	c.Reply.Array(len(rows))
	for _, row := range rows {
		c.Reply.Array(2)
		c.Reply.BulkString(row.User)
		c.Reply.Int(int64(row.Value))
	}
}
