package web

import (
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const (
	leaders = 10
	// usersPerStep is how many users are ranked while the board's writers wait.
	usersPerStep = 4096
)

type leaderboard struct {
	Lists [2]ranking
	Among int // how many users were ranked, if time ran out before the last
}

type ranking struct {
	Title string
	Rows  []checkin.Standing
}

func (r boardReader) leaderboard(shown span) (l leaderboard) {
	streaks, totals := &l.Lists[0], &l.Lists[1]
	streaks.Title, totals.Title = "Live streak", "Check-ins in 12 months"
	if shown.Year != 0 {
		totals.Title = fmt.Sprint("Check-ins in ", shown.Year)
	}
	var cursor uint64
	for ranked := usersPerStep; ; ranked += usersPerStep {
		r.read(func(board *checkin.Board) {
			var group checkin.Group
			group, cursor = board.Group(cursor, usersPerStep)
			streaks.merge(group.TopStreaks(leaders, r.today))
			totals.merge(group.TopTotals(leaders, shown.Period))
		})
		if cursor == 0 {
			return l
		}
		if r.tired() {
			l.Among = ranked
			return l
		}
	}
}

// merge takes in the leaders of users who joined later, and so lose ties.
func (r *ranking) merge(later []checkin.Standing) {
	r.Rows = append(r.Rows, later...)
	slices.SortStableFunc(r.Rows, func(a, b checkin.Standing) int { return b.Value - a.Value })
	r.Rows = r.Rows[:min(leaders, len(r.Rows))]
}

// first returns the topmost user, or "".
func (l leaderboard) first() string {
	for _, list := range l.Lists {
		if len(list.Rows) > 0 {
			return list.Rows[0].User
		}
	}
	return ""
}
