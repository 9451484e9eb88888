// Package checkin keeps daily check-ins and derives counts, streaks and
// calendars from them. It does no I/O, takes no locks and reads no clock.
//
// A [Day] is a calendar date from 1970 to 2099, and a [Period] is a stretch of
// days. A [Clock] is an instant in a time zone: it knows which day is today,
// and reads dates and periods as people write them.
//
// A [Board] holds a whole programme. Every write is a [Change], which can be
// logged and applied again later with the same effect. [Board.User] reads one
// user's history. A board also keeps its [Settings] and holidays.
//
// A [Selection] describes users by the days on which they signed, for
// [Board.Active], [Board.Scan] and [Board.IDs]. [Board.Daily], [Board.Retention],
// [Board.TopStreaks] and [Board.TopTotals] report on everyone.
//
// A board numbers its users in joining order and keeps three tables of them,
// each in pieces that are loaded, copied and saved apart:
//
//	index   hash of a name -> number
//	pages   number -> name and history, 64 users a page
//	rolls   day -> bitmap of the numbers that signed, and of those new that day
//
// Any number of goroutines may read a board at once, but not beside a writer.
package checkin
