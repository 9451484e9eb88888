package web

import "github.com/bitroll/bitroll/bitmap/checkin"

const cohortWeeks = 11

// retention follows each week's new users through the weeks after it.
type retention struct {
	Weeks   []int
	Cohorts []cohort
}

type cohort struct {
	First checkin.Day
	Size  int
	Cells []retained
}

type retained struct {
	Known   bool // the week has begun, and the cohort has users
	Running bool // the week is not over
	Users   int
	Percent float64
	Shade   int
}

func (r boardReader) retention(last checkin.Day) retention {
	grid := retention{Weeks: []int{1, 2, 3, 4, 5, 6, 7, 8}}
	query := checkin.RetentionQuery{Period: daysUpTo(last, 7*(cohortWeeks-1)+1), By: checkin.Weeks, Offsets: grid.Weeks}
	r.preload(checkin.Period{First: query.Period.First, Last: last.Week().Last + checkin.Day(7*len(grid.Weeks))})
	var rows []checkin.Cohort
	r.read(func(board *checkin.Board) {
		var err error
		rows, err = board.Retention(query, r.today)
		r.fail(err)
	})
	for _, row := range rows {
		c := cohort{First: row.First, Size: row.Size}
		for i, users := range row.Retained {
			c.Cells = append(c.Cells, retained{
				Known:   users != checkin.NotBegun && c.Size > 0,
				Running: c.First+checkin.Day(7*grid.Weeks[i]) == r.today.Week().First,
				Users:   users, Percent: percent(users, c.Size), Shade: shade(users, c.Size),
			})
		}
		grid.Cohorts = append(grid.Cohorts, c)
	}
	return grid
}
