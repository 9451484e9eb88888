package checkin

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

type mark struct {
	user string
	day  Day
}

// model is a board that walks day by day.
type model map[mark]bool

// run counts the signed days from day on, in steps of 1 or -1.
func (m model) run(user string, day, step Day) (length int) {
	for ; m[mark{user, day}]; day += step {
		length++
	}
	return length
}

func (m model) calendar(user string, p Period, today Day) string {
	var calendar []byte
	for day := max(p.First, MinDay); day <= min(p.Last, MaxDay); day++ {
		switch {
		case m[mark{user, day}]:
			calendar = append(calendar, '1')
		case day > today:
			calendar = append(calendar, '.')
		default:
			calendar = append(calendar, '0')
		}
	}
	return string(calendar)
}

// trial drives a board and its model with the same random writes.
type trial struct {
	*testing.T
	random *rand.Rand
	users  []string
	span   Period
	board  *Board
	model  model
}

func (t *trial) user() string { return t.users[t.random.IntN(len(t.users))] }

func (t *trial) days(below Day) Day { return Day(t.random.IntN(int(below))) }

func (t *trial) day() Day { return t.span.First + t.days(t.span.Last-t.span.First+1) }

// period is mostly short, and may reach a little outside the span.
func (t *trial) period() Period {
	day, reach := t.day(), Day(1)<<t.random.IntN(8)
	return Period{First: day - t.days(reach), Last: day + t.days(reach)}
}

// apply sends a change through its encoding, as a journal would.
func (t *trial) apply(c Change, err error) int {
	if err == nil {
		c, err = DecodeChange(c.Encode(nil))
	}
	if err != nil {
		t.Fatal(err)
	}
	return t.board.Apply(c)
}

func (t *trial) write() {
	user, p := t.user(), t.period()
	before, changed := len(t.model), 0
	if t.random.IntN(3) == 0 {
		changed -= t.apply(Unsign([]byte(user), p))
		for day := p.First; day <= p.Last; day++ {
			delete(t.model, mark{user, day})
		}
	} else {
		for day := max(p.First, t.span.First); day <= min(p.Last, t.span.Last); day++ {
			changed += t.apply(Sign([]byte(user), day))
			t.model[mark{user, day}] = true
		}
	}
	if want := len(t.model) - before; changed != want {
		t.Fatalf("writing %s for %q changed %d days, want %d", p, user, changed, want)
	}
}

func (t *trial) checkUser(name string) {
	user, day, p := t.board.User([]byte(name)), t.day(), t.period()
	expect := func(what string, got, want any) {
		if got != want {
			t.Fatalf("%s of %q on %s or in %s = %v, want %v", what, name, day, p, got, want)
		}
	}
	calendar := t.model.calendar(name, p, day)
	expect("calendar", string(user.AppendCalendar(nil, p, day)), calendar)
	expect("count", user.Count(p), strings.Count(calendar, "1"))
	expect("longest", user.Longest(p), longestOnes(calendar))

	whole := t.model.calendar(name, t.span, day)
	expect("total", user.Total(), strings.Count(whole, "1"))
	expect("count of all", user.Count(All()), user.Total())
	expect("longest of all", user.Longest(All()), longestOnes(whole))
	expect("calendar of all", string(user.AppendCalendar(nil, All(), day)), strings.TrimLeft(whole[:day-t.span.First+1], "0"))

	back, live := t.model.run(name, day, -1), t.model.run(name, day-1, -1)
	expect("streak", user.Streak(day), back)
	expect("live streak", user.LiveStreak(day), max(back, live))
	expect("run", user.Run(day), max(back+t.model.run(name, day, 1)-1, 0))
}

func longestOnes(calendar string) (longest int) {
	for run := range strings.FieldsFuncSeq(calendar, func(r rune) bool { return r != '1' }) {
		longest = max(longest, len(run))
	}
	return longest
}

func (t *trial) checkAll() {
	for _, name := range t.users {
		t.checkUser(name)
	}
	signed := map[Day]int{}
	for m := range t.model {
		signed[m.day]++
	}
	for day := t.span.First; day <= t.span.Last; day++ {
		if got := t.board.Signed(day); got != signed[day] {
			t.Fatalf("%d signed on %s, want %d", got, day, signed[day])
		}
	}
}

func (t *trial) run(steps int) {
	source := new(memorySource)
	for range 12 {
		snapshot := *t
		snapshot.board, snapshot.model = t.board.Clone(), maps.Clone(t.model)
		for range steps / 12 {
			t.write()
			t.checkUser(t.user())
		}
		snapshot.write()
		snapshot.checkAll()
		switch t.random.IntN(3) {
		case 0:
			source.save(t.board)
		case 1:
			t.board = source.reopen(t.T, t.board)
		}
	}
	t.checkAll()
}

func TestBoardAgreesWithModel(t *testing.T) {
	for i, c := range []struct {
		name         string
		users, steps int
		span         Period
	}{
		{"long runs", 3, 3000, Period{First: Date(2023, 11, 1), Last: Date(2025, 1, 31)}},
		{"first days", 70, 2000, Period{First: MinDay, Last: MinDay + 160}},
		{"last days", 5, 2000, Period{First: MaxDay - 160, Last: MaxDay}},
		{"many users", 3000, 8000, Period{First: 19_965, Last: 19_972}},
	} {
		t.Run(c.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			users := make([]string, c.users)
			for n := range users {
				users[n] = fmt.Sprintf("%0*d", 1<<random.IntN(9), n)
			}
			trial := trial{t, random, users, c.span, NewBoard(random.Uint64()), model{}}
			trial.run(c.steps)
		})
	}
}
