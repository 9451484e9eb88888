package web

import (
	"net/http"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// A calendar is one user's twelve months.
type calendar struct {
	User                   string
	Streak, Longest, Total int
	Months                 []month
}

type month struct {
	Name string
	Days []calendarDay
}

type calendarDay struct {
	Day  checkin.Day
	X, Y int // in a grid of weeks from Monday
	Mark string
}

func (r boardReader) calendar(name string, shown span) calendar {
	c := calendar{User: name}
	if len(name) > checkin.MaxName {
		r.refuse(http.StatusBadRequest, "A user has at most %d bytes.", checkin.MaxName)
	}
	if name == "" {
		return c
	}
	var marks []byte
	r.read(func(board *checkin.Board) {
		user := board.User([]byte(name))
		c.Streak, c.Longest, c.Total = user.LiveStreak(r.today), user.Longest(checkin.All()), user.Total()
		year, first, _ := shown.First.Date()
		marks = user.AppendCalendar(nil, checkin.Period{First: shown.First, Last: checkin.Date(year+1, first, 0)}, r.today)
	})
	classes := map[byte]string{'1': "signed", 'M': "made-up", 'E': "excused", '0': "missed", '-': "rest", '.': "to-come"}
	for i, mark := range marks {
		day := shown.First + checkin.Day(i)
		first := day.Month().First
		if day == first {
			c.Months = append(c.Months, month{Name: date("Jan 2006", day)})
		}
		m, place := &c.Months[len(c.Months)-1], int(day-first.Week().First)
		m.Days = append(m.Days, calendarDay{day, place % 7, place / 7, classes[mark]})
	}
	return c
}
