package web

import (
	"fmt"
	"slices"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const leaders = 10

// A span is twelve calendar months, or as much of them as has come.
type span struct {
	Year        int // 0 for the twelve months that end with this one
	First, Last time.Time
}

type boardView struct {
	Key             entry
	Span            span
	Link            string // to this page with this span
	Years           []int
	Tiles           []tile
	Chart           chart
	Retention       retention
	Streaks, Totals []standing
	Calendar        calendar
}

type turnout struct {
	day             time.Time
	signed, arrived uint64
}

type standing struct {
	Rank  int
	User  string
	Value uint64
}

func (v *view) board(name string, key entry) boardView {
	days := v.daily(name, "today")
	if len(days) == 0 {
		return boardView{}
	}
	today := days[0]
	b := boardView{Key: key, Link: key.Link(), Tiles: v.boardTiles(name, key, today)}
	var latest time.Time
	for _, t := range v.daily(name, "all") {
		if t.signed > 0 {
			latest, b.Years = t.day, append(b.Years, t.day.Year())
		}
	}
	b.Years = slices.Compact(b.Years)
	if b.Span = v.span(today.day, latest); b.Span.Year != 0 {
		b.Link += fmt.Sprint("&year=", b.Span.Year)
	}
	shown := period(b.Span.First, b.Span.Last)
	b.Chart = newChart(v.daily(name, shown))
	b.Retention = v.retention(name, b.Span.Last, today.day)
	b.Streaks = standings(v.do("CHECKIN.TOP", name, "STREAK", leaders))
	b.Totals = standings(v.do("CHECKIN.TOP", name, "TOTAL", leaders, shown))

	user := unspell(v.query.Get("user"))
	if first := slices.Concat(b.Streaks, b.Totals); user == "" && len(first) > 0 {
		user = first[0].User
	}
	b.Calendar = v.calendar(name, user, b.Span)
	return b
}

// span is the year asked for, or else the last twelve months, unless the board's
// latest check-in is older.
func (v *view) span(today, latest time.Time) span {
	recent := span{First: firstOfMonth(today).AddDate(0, -11, 0), Last: today}
	firstYear, _, _ := checkin.MinDay.Date()
	year := int(v.number("year", 0, uint64(firstYear), uint64(today.Year())))
	switch {
	case year != 0:
	case !latest.IsZero() && latest.Before(recent.First):
		year = latest.Year()
	case recent.First.Year() < firstYear:
		year = firstYear
	default:
		return recent
	}
	first := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
	return span{year, first, earlier(first.AddDate(1, 0, -1), today)}
}

func firstOfMonth(day time.Time) time.Time { return day.AddDate(0, 0, 1-day.Day()) }

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// daysUpTo returns the period of n days that ends with last, or as much of it as a board knows.
func daysUpTo(last time.Time, n int) string {
	first := last.AddDate(0, 0, 1-n)
	if first.Unix() < 0 {
		first = time.Unix(0, 0).UTC()
	}
	return period(first, last)
}

func (v *view) boardTiles(name string, key entry, today turnout) []tile {
	active := func(days int) tile {
		recent := daysUpTo(today.day, days)
		return tile{
			fmt.Sprintf("Active in %d days", days), count(v.do("CHECKIN.ACTIVE", name, recent).number()),
			count(v.do("CHECKIN.ACTIVE", name, recent, "NEW").number()) + " new",
		}
	}
	return []tile{
		{"Users", count(key.Count), "on the board"},
		{"Signed today", count(today.signed), count(today.arrived) + " new · " + today.day.Format("Mon 2 Jan")},
		active(7), active(30),
	}
}

func (v *view) daily(name, period string) (days []turnout) {
	for _, row := range v.do("CHECKIN.DAILY", name, period).list() {
		cells := row.list()
		days = append(days, turnout{date(cells[0]), cells[1].number(), cells[2].number()})
	}
	return days
}

func standings(top reply) (rows []standing) {
	for i, row := range top.list() {
		cells := row.list()
		rows = append(rows, standing{i + 1, cells[0].String(), cells[1].number()})
	}
	return rows
}
