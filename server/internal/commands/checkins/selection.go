package checkins

import (
	"slices"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/boardtype"
)

const selectionSyntax = "period [ANY|ALL|NEW] [EXCEPT period]"

// exampleCrowd gives the examples about everyone two users to count.
const exampleCrowd = exampleSign + `
	> CHECKIN.SIGN daily 1234 2024-10-04
	 1) "new"
	 2) (integer) 1
	 3) "date"
	 4) "2024-10-04"
	 5) "streak"
	 6) (integer) 2
	 7) "total"
	 8) (integer) 2
	 9) "rank"
	10) (integer) 1
	> CHECKIN.SIGN daily 77 2024-10-04
	 1) "new"
	 2) (integer) 1
	 3) "date"
	 4) "2024-10-04"
	 5) "streak"
	 6) (integer) 1
	 7) "total"
	 8) (integer) 1
	 9) "rank"
	10) (integer) 2`

func (f *family) selectionCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.ACTIVE",
		Syntax: "board " + selectionSyntax + " [TZ zone]",
		Summary: "Counts the users who signed on ANY day of a period (the default), on ALL its working days " +
			"up to today, or who are NEW in it, less those who signed in the EXCEPT period. Make-ups do not count.",
		Arity: -3,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   f.active,
		Example: exampleCrowd + `
			> CHECKIN.ACTIVE daily 2024-10
			(integer) 2
			> CHECKIN.ACTIVE daily 2024-10-04..2024-10-05 ALL
			(integer) 1`,
	}, {
		Name:   "CHECKIN.USERS",
		Syntax: "board cursor " + selectionSyntax + " [COUNT n] [TZ zone]",
		Summary: "Returns the next cursor and a page of the users that CHECKIN.ACTIVE counts, in joining order. " +
			"Start at cursor 0 and go on until it comes back; a page before then may be empty.",
		Arity: -4,
		Keys:  engine.ReadsKey(1),
		Flags: engine.ReadOnly,
		Run:   f.users,
		Example: exampleCrowd + `
			> CHECKIN.USERS daily 0 2024-10-04 EXCEPT 2024-10-05
			1) "0"
			2) 1) "77"`,
	}, {
		Name:   "CHECKIN.STORE",
		Syntax: "destination board " + selectionSyntax + " [TZ zone]",
		Summary: "Stores the users that CHECKIN.ACTIVE counts as a bitmap with their ids as offsets, and returns " +
			"how many. If there are none it deletes destination. A user that is no offset, " +
			"or a destination that holds a board, is an error and changes nothing.",
		Arity: -4,
		Keys:  slices.Concat(engine.WritesKey(1), engine.ReadsKey(2)),
		Flags: engine.Write | engine.Expands,
		Run:   f.store,
		Example: exampleCrowd + `
			> CHECKIN.STORE october daily 2024-10
			(integer) 2
			> GETBIT october 77
			(integer) 1`,
	}}
}

func (f *family) active(c *engine.Call, args [][]byte) error {
	board, selection, _, err := f.parseSelection(c, args[0], args[1:], false)
	if err != nil {
		return err
	}
	c.Reply.Int(int64(board.Active(selection)))
	return nil
}

func (f *family) users(c *engine.Call, args [][]byte) error {
	cursor, err := scan.ParseCursor(args[1])
	if err != nil {
		return err
	}
	board, selection, count, err := f.parseSelection(c, args[0], args[2:], true)
	if err != nil {
		return err
	}
	users, next := board.Scan(selection, cursor, count)
	scan.ReplyCursor(c, next)
	c.Reply.Array(len(users))
	for _, user := range users {
		c.Reply.BulkString(user)
	}
	return nil
}

func (f *family) store(c *engine.Call, args [][]byte) error {
	_, selection, _, err := f.parseSelection(c, args[1], args[2:], false)
	if err != nil {
		return err
	}
	stored, err := boardtype.Store(c.Tx.Key(args[0]), c.Tx.Key(args[1]), selection)
	if err != nil {
		return err
	}
	c.Reply.Int(int64(stored))
	return nil
}

// parseSelection reads a selection, then COUNT if paged, then TZ.
func (f *family) parseSelection(c *engine.Call, key []byte, args [][]byte, paged bool) (
	board *checkin.Board, s checkin.Selection, count int, err error,
) {
	q, err := f.openReport(c, key, args)
	if err != nil {
		return nil, s, 0, err
	}
	if s, err = q.selection(); err != nil {
		return nil, s, 0, err
	}
	usage, count := selectionSyntax, scan.DefaultScanCount
	if paged {
		usage = selectionSyntax + " [COUNT n]"
		if q.take("COUNT") {
			if count, err = q.number("COUNT", 1); err != nil {
				return nil, s, 0, err
			}
		}
	}
	return q.board, s, count, q.finish(usage)
}

func (q *reportArgs) selection() (s checkin.Selection, err error) {
	period, err := q.period("a selection")
	if err != nil {
		return s, err
	}
	switch {
	case q.take("ALL"):
		s = checkin.SignedEvery(period, q.clock.Today())
	case q.take("NEW"):
		s = checkin.SignedFirst(period)
	default:
		q.take("ANY")
		s = checkin.SignedAny(period)
	}
	if !q.take("EXCEPT") {
		return s, nil
	}
	except, err := q.period("EXCEPT")
	return s.Except(except), err
}
