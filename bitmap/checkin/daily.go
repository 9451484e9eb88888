package checkin

// Turnout is one day's figures.
type Turnout struct {
	Day    Day
	Signed int // How many users signed.
	New    int // How many of them had not signed on an earlier day.
}

// Daily returns the figures of each day of a period up to today. [All] starts
// at the first day on which anyone signed.
func (b *Board) Daily(p Period, today Day) []Turnout {
	p = b.reported(p, today)
	if p.Last = min(p.Last, today); p.empty() {
		return nil
	}
	rows := make([]Turnout, p.Last-p.First+1)
	for i := range rows {
		rows[i].Day = p.First + Day(i)
	}
	if b == nil {
		return rows
	}
	days := b.rolls.during(p)
	for i := range days {
		r := &days[i]
		rows[r.day-p.First] = Turnout{Day: r.day, Signed: int(r.signed.Count()), New: int(r.newcomers.Count())}
	}
	return rows
}

// reported returns the days that p stands for in a result with a row for each.
func (b *Board) reported(p Period, today Day) Period {
	switch {
	case !p.all:
		return p.clipped()
	case b == nil || len(b.rolls.days) == 0:
		return noDays()
	}
	return Period{First: b.rolls.days[0].day, Last: today}.clipped()
}
