package web

import (
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage/types/boardtype"
)

// A span is twelve calendar months, or as much of them as has come.
type span struct {
	checkin.Period
	Year int // 0 for the twelve months that end with this one
}

type boardView struct {
	Key       entry
	Span      span
	Years     []int
	Tiles     []tile
	Chart     chart
	Retention retention
	Leaders   leaderboard
	Calendar  calendar
}

// Params is what names this page with this span.
func (b boardView) Params() url.Values {
	params := b.Key.Params()
	if b.Span.Year != 0 {
		params.Set("year", strconv.Itoa(b.Span.Year))
	}
	return params
}

func (b boardView) UserLink(user string) string {
	params := b.Params()
	params.Set("user", spell(user))
	return "key?" + params.Encode() + "#user"
}

// A boardReader reads one board, as of one day.
type boardReader struct {
	*view
	key   []byte
	today checkin.Day
}

func (r boardReader) read(use func(*checkin.Board)) { read(r.view, r.key, boardtype.Get, use) }

func (v *view) board(key []byte, e entry) boardView {
	r, b := boardReader{view: v, key: key}, boardView{Key: e}
	var history []checkin.Turnout
	r.read(func(board *checkin.Board) {
		today, err := v.engine.Today(board.Settings())
		v.fail(err)
		r.today = min(max(today, checkin.MinDay), checkin.MaxDay)
		history = board.Daily(checkin.All(), r.today)
	})
	latest := r.today
	for _, t := range history {
		if t.Signed > 0 {
			latest, b.Years = t.Day, append(b.Years, yearOf(t.Day))
		}
	}
	b.Years, b.Span = slices.Compact(b.Years), r.span(latest)
	r.read(func(board *checkin.Board) { history = board.Daily(b.Span.Period, r.today) })
	b.Chart, b.Tiles, b.Retention, b.Leaders = newChart(history), r.tiles(e), r.retention(b.Span.Last), r.leaderboard(b.Span)

	user := unspell(v.query.Get("user"))
	if user == "" {
		user = b.Leaders.first()
	}
	b.Calendar = r.calendar(user, b.Span)
	return b
}

// span is the year asked for, or else the last twelve months, unless the board's
// latest check-in is older.
func (r boardReader) span(latest checkin.Day) span {
	thisYear, month, _ := r.today.Date()
	recent := checkin.Period{First: max(checkin.Date(thisYear, month-11, 1), checkin.MinDay), Last: r.today}
	year := int(r.number("year", 0, uint64(yearOf(checkin.MinDay)), uint64(thisYear)))
	if year == 0 && latest >= recent.First {
		return span{Period: recent}
	} else if year == 0 {
		year = yearOf(latest)
	}
	whole := checkin.Date(year, time.January, 1).Year()
	return span{checkin.Period{First: whole.First, Last: min(whole.Last, r.today)}, year}
}

func yearOf(day checkin.Day) int {
	year, _, _ := day.Date()
	return year
}

// daysUpTo returns the n days that end with last, or as many of them as a board knows.
func daysUpTo(last, n checkin.Day) checkin.Period {
	return checkin.Period{First: max(last+1-n, checkin.MinDay), Last: last}
}

// preload reads who signed in a period, two days at a step, so that a report
// over all of it does not keep the board's writers waiting for the disk.
func (r boardReader) preload(p checkin.Period) {
	// One day alone is counted without being read.
	for day := p.First + 1; day <= min(p.Last+1, r.today) && !r.tired(); day += 2 {
		r.read(func(board *checkin.Board) { board.Active(checkin.SignedAny(daysUpTo(day, 2))) })
	}
}

func (r boardReader) tiles(e entry) []tile {
	r.preload(daysUpTo(r.today, 30))
	active := func(name string, days checkin.Day) (t tile) {
		r.read(func(board *checkin.Board) {
			recent := daysUpTo(r.today, days)
			t = tile{name, phrase.Count(board.Active(checkin.SignedAny(recent))), phrase.Count(board.Active(checkin.SignedFirst(recent))) + " new"}
		})
		return t
	}
	today := active("Signed today", 1)
	today.Note += " · " + date("Mon 2 Jan", r.today)
	return []tile{{"Users", phrase.Count(e.Count), "on the board"}, today, active("Active in 7 days", 7), active("Active in 30 days", 30)}
}
