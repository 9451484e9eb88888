package web

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

func TestBoardAgreesWithTheCommands(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, now := range []string{"1970-02-01 03:00", "2023-12-31 23:30", "2024-01-01 00:30", "2024-02-29 12:00", "2099-12-31 01:00"} {
		f := newFixture(t)
		f.now, _ = time.Parse("2006-01-02 15:04", now)
		f.restart()
		for db, zone := range []string{"UTC", "Pacific/Kiritimati", "America/Los_Angeles"} {
			f.do("SELECT", db)
			f.do("CHECKIN.CONFIG", "b", "TZ", zone, "DAYSTART", fmt.Sprintf("0%d:00", 2*db), "WEEKEND", "sun")
			today := f.dayOf(f.ask("CHECKIN.STATS", "b", "u0")[1])
			for user := range 15 {
				if user < 2 {
					f.compareBoard(fmt.Sprint("?db=", db), today) // with nobody, and with one user
				}
				for day := max(today-checkin.Day(random.IntN(30*user+5)), checkin.MinDay); day <= today; day++ {
					if random.IntN(4) > 0 {
						f.do("CHECKIN.SIGN", "b", fmt.Sprint("u", user), day)
					}
				}
			}
			f.do("CHECKIN.FORGET", "b", "u3")
			f.restart()
			f.do("SELECT", db)
			for _, query := range []string{"user=u14", fmt.Sprint("year=", yearOf(today)), fmt.Sprint("year=", max(1970, yearOf(today)-1))} {
				f.compareBoard(fmt.Sprint("?db=", db, "&", query), today)
			}
		}
	}
}

func (f *fixture) dayOf(text string) checkin.Day {
	parsed, err := time.Parse(time.DateOnly, text)
	if err != nil {
		f.Fatal(err)
	}
	return checkin.Date(parsed.Date())
}

// compareBoard checks the page of board b against the selected database.
func (f *fixture) compareBoard(query string, today checkin.Day) {
	v := f.newView(f.request(query))
	b := v.board([]byte("b"), v.entry([]byte("b")))
	if err := v.close(); err != nil {
		f.Fatal(err)
	}
	agree := func(shown []any, command ...any) {
		if got, want := fmt.Sprint(shown), fmt.Sprint(f.ask(command...)); got != want {
			f.Errorf("%s on %s shows %s, but %v says %s", query, today, got, command, want)
		}
	}
	for i, days := range []checkin.Day{1, 7, 30} {
		period, shown := checkin.Period{First: max(today+1-days, checkin.MinDay), Last: today}, b.Tiles[1+i]
		agree([]any{shown.Value}, "CHECKIN.ACTIVE", "b", period)
		agree([]any{strings.Fields(shown.Note)[0]}, "CHECKIN.ACTIVE", "b", period, "NEW")
	}

	var daily, cohorts []any
	for i, tip := range b.Chart.Days {
		words := strings.Fields(tip)
		daily = append(daily, b.Span.First+checkin.Day(i), words[4], words[6])
	}
	agree(daily, "CHECKIN.DAILY", "b", b.Span.Period)

	for _, c := range b.Retention.Cohorts {
		cohorts = append(cohorts, c.First, c.Size)
		for _, cell := range c.Cells {
			cohorts = append(cohorts, cell.Users)
		}
	}
	agree(cohorts, "CHECKIN.RETENTION", "b", daysUpTo(b.Span.Last, 71), "BY", "WEEK", "OFFSETS", 1, 2, 3, 4, 5, 6, 7, 8)

	standings := func(list ranking) (flat []any) {
		for _, row := range list.Rows {
			flat = append(flat, row.User, row.Value)
		}
		return flat
	}
	agree(standings(b.Leaders.Lists[0]), "CHECKIN.TOP", "b", "STREAK", leaders)
	agree(standings(b.Leaders.Lists[1]), "CHECKIN.TOP", "b", "TOTAL", leaders, b.Span.Period)

	c := b.Calendar
	if c.User == "" {
		return
	}
	agree([]any{c.Streak}, "CHECKIN.STREAK", "b", c.User)
	agree([]any{c.Longest}, "CHECKIN.LONGEST", "b", c.User)
	agree([]any{c.Total}, "CHECKIN.COUNT", "b", c.User, "ALL")
	for _, m := range c.Months {
		var marks strings.Builder
		for _, day := range m.Days {
			marks.WriteString(map[string]string{"signed": "1", "missed": "0", "rest": "-", "to-come": "."}[day.Mark])
		}
		agree([]any{marks.String()}, "CHECKIN.CALENDAR", "b", c.User, m.Days[0].Day.Month())
	}
}

func TestExpiredKeysAreNotShown(t *testing.T) {
	f := newFixture(t)
	f.addOneOfEach()
	for _, key := range []string{"bits", "board", "set"} {
		f.do("EXPIRE", key, 90)
		f.get("key?name=" + key).shows("expires in 1 min 30 s")
	}
	f.now = f.now.Add(time.Hour)
	f.restart()
	for _, link := range []string{"", "keys", "keys?q=bits", "key?name=bits", "key?name=board", "key?name=set"} {
		body := f.send(f.request(link)).Body.String()
		if strings.Contains(body, `class="name"`) {
			t.Errorf("/%s names a key:\n%s", link, body)
		}
	}
}
