package web

import (
	"net/http"
	"time"
)

// A calendar is one user's twelve months.
type calendar struct {
	User                   string
	Streak, Longest, Total uint64
	Months                 []month
}

type month struct {
	Name string
	Days []calendarDay
}

type calendarDay struct {
	Date time.Time
	X, Y int // in a grid of weeks from Monday
	Mark string
}

func (v *view) calendar(name, user string, shown span) calendar {
	c := calendar{User: user}
	if len(user) > maxLabel {
		v.refuse(http.StatusBadRequest, "A user has at most %d bytes.", maxLabel)
	}
	if user == "" {
		return c
	}
	stats := v.do("CHECKIN.STATS", name, user).fields()
	c.Streak, c.Longest, c.Total = stats["streak"].number(), stats["longest"].number(), stats["total"].number()

	marks := map[rune]string{'1': "signed", 'M': "made-up", 'E': "excused", '0': "missed", '-': "rest", '.': "to-come"}
	for i, mark := range v.do("CHECKIN.CALENDAR", name, user, period(shown.First, shown.First.AddDate(1, 0, -1))).String() {
		day := shown.First.AddDate(0, 0, i)
		if day.Day() == 1 {
			c.Months = append(c.Months, month{Name: day.Format("Jan 2006")})
		}
		place := int(firstOfMonth(day).Weekday()+6)%7 + day.Day() - 1
		m := &c.Months[len(c.Months)-1]
		m.Days = append(m.Days, calendarDay{day, place % 7, place / 7, marks[mark]})
	}
	return c
}
