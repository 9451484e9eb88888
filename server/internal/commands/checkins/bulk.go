package checkins

import (
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/boardtype"
)

const errNothingToLoad engine.Error = "ERR a date is missing; write it like CHECKIN.LOAD daily 1234 2024-10-05 MADEUP 2024-10-04"

func (f *family) bulkCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.LOAD",
		Syntax: "board user [date ...] [MADEUP date [date ...]] [TZ zone]",
		Summary: "Adds a user's history, all or none: signed days, then made-up ones, which are free of the window " +
			"and quota. A day given both ways is signed, and a check-in that is there already stays as it is. " +
			"Returns the number of new check-ins.",
		Arity:    -3,
		Keys:     engine.WritesKey(1),
		Flags:    engine.Write,
		Run:      f.load,
		Prefetch: prefetchUsers,
		Example: `
			> CHECKIN.LOAD daily 1234 2024-10-01 2024-10-03 MADEUP 2024-10-02
			(integer) 3
			> CHECKIN.CALENDAR daily 1234 2024-W40
			"01M1000"`,
	}, {
		Name:   "CHECKIN.RECORDS",
		Syntax: "board cursor [COUNT n]",
		Summary: "Returns the next cursor and a page of all users in joining order, each as the name and three " +
			"strings of dates: the signed, the made-up and the excused. Cursors work as in CHECKIN.USERS.",
		Arity: -3,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   listRecords,
		Example: `
			> CHECKIN.LOAD daily 1234 2024-10-01 2024-10-03 MADEUP 2024-10-02
			(integer) 3
			> CHECKIN.RECORDS daily 0
			1) "0"
			2) 1) 1) "1234"
			      2) "2024-10-01 2024-10-03"
			      3) "2024-10-02"
			      4) ""`,
	}}
}

func (f *family) load(c *engine.Call, args [][]byte) error {
	dates, zone, err := f.cutZone(args[2:])
	if err != nil {
		return err
	}
	_, clock, err := f.openBoard(c, args[0], zone)
	if err != nil {
		return err
	}
	changes, err := parseHistory(clock, args[1], dates)
	if err != nil {
		return err
	}
	added := 0
	for _, change := range changes {
		// Only the change by which the user joins can fail, and nothing has changed before it.
		_, changed, err := changeBoard(c, args[0], change)
		if err != nil {
			return err
		}
		added += changed
	}
	c.Reply.Int(int64(added))
	return nil
}

// parseHistory returns one change for the signed days, then one for each make-up.
func parseHistory(clock checkin.Clock, user []byte, dates [][]byte) ([]checkin.Change, error) {
	signed, madeUp := dates, [][]byte(nil)
	if i := slices.IndexFunc(dates, func(arg []byte) bool { return engine.Is(arg, "MADEUP") }); i >= 0 {
		signed, madeUp = dates[:i], dates[i+1:]
	}
	if len(madeUp) == 0 && (len(dates) == 0 || len(signed) < len(dates)) {
		return nil, errNothingToLoad
	}
	days := make([]checkin.Day, len(signed)+len(madeUp))
	var err error
	for i, date := range slices.Concat(signed, madeUp) {
		if days[i], err = parsePastDay(clock, date); err != nil {
			return nil, err
		}
	}
	changes := make([]checkin.Change, 1+len(madeUp))
	if changes[0], err = checkin.SignDays(user, days[:len(signed)]); err != nil {
		return nil, err
	}
	for i, day := range days[len(signed):] {
		if changes[1+i], err = checkin.MakeUp(user, day); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func listRecords(c *engine.Call, args [][]byte) error {
	cursor, err := scan.ParseCursor(args[1])
	if err != nil {
		return err
	}
	q, count := reportArgs{rest: args[2:]}, scan.DefaultScanCount
	if q.take("COUNT") {
		if count, err = q.number("COUNT", 1); err != nil {
			return err
		}
	}
	if len(q.rest) > 0 {
		return fmt.Errorf("syntax error at %q; only COUNT and a number may come there", engine.Excerpt(q.rest[0], engine.MaxExcerpt))
	}
	board, err := boardtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	records, next := board.Records(cursor, count)
	scan.ReplyCursor(c, next)
	c.Reply.Array(len(records))
	for _, record := range records {
		c.Reply.Array(4)
		c.Reply.BulkString(record.User)
		replyDays(c, record.Signed)
		replyDays(c, record.MadeUp)
		replyDays(c, record.Excused)
	}
	return nil
}

// replyDays overwrites c.Buffer.
func replyDays(c *engine.Call, days []checkin.Day) {
	c.Buffer = c.Buffer[:0]
	for i, day := range days {
		if i > 0 {
			c.Buffer = append(c.Buffer, ' ')
		}
		c.Buffer = day.Append(c.Buffer)
	}
	c.Reply.Bulk(c.Buffer)
}
