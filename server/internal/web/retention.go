package web

import "time"

const (
	cohortWeeks = 11
	laterWeeks  = 8
)

// retention follows each week's new users through the weeks after it.
type retention struct {
	Weeks   []int
	Cohorts []cohort
}

type cohort struct {
	First time.Time
	Size  uint64
	Cells []retained
}

type retained struct {
	Known   bool // the week has begun, and the cohort has users
	Running bool // the week is not over
	Users   uint64
	Percent float64
	Shade   int
}

func (v *view) retention(name string, last, today time.Time) (r retention) {
	request := []any{"CHECKIN.RETENTION", name, daysUpTo(last, 7*(cohortWeeks-1)+1), "BY", "WEEK", "OFFSETS"}
	for week := 1; week <= laterWeeks; week++ {
		r.Weeks, request = append(r.Weeks, week), append(request, week)
	}
	for _, row := range v.do(request...).list() {
		cells := row.list()
		c := cohort{First: date(cells[0]), Size: cells[1].number()}
		for i, cell := range cells[2:] {
			users, end := cell.number(), c.First.AddDate(0, 0, 7*(r.Weeks[i]+1))
			c.Cells = append(c.Cells, retained{
				Known: !cell.null() && c.Size > 0, Running: today.Before(end),
				Users: users, Percent: percent(users, c.Size), Shade: shade(users, c.Size),
			})
		}
		r.Cohorts = append(r.Cohorts, c)
	}
	return r
}
