package checkin

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/bitmap"
)

type mark struct {
	user string
	day  Day
}

// model is a board that walks day by day.
type model struct {
	marks    map[mark]byte // as in a calendar
	present  map[string]bool
	holidays map[Day]Override
	settings Settings
}

func newModel() model {
	return model{map[mark]byte{}, map[string]bool{}, map[Day]Override{}, defaultSettings()}
}

func (m model) clone() model {
	return model{maps.Clone(m.marks), maps.Clone(m.present), maps.Clone(m.holidays), m.settings}
}

func (m model) rests(day Day) bool {
	if o, found := m.holidays[day]; found {
		return o == Rest
	}
	return m.settings.Weekend.Has(time.Unix(int64(day)*secondsPerDay, 0).UTC().Weekday())
}

func (m model) mark(user string, day Day, char byte) (changed int) {
	if old := m.marks[mark{user, day}]; old != 0 && (old != 'E' || char == 'E') {
		return 0
	}
	m.marks[mark{user, day}], m.present[user] = char, true
	return 1
}

func (m model) erase(doomed func(mark) bool) (marks, checkIns int) {
	for at, char := range m.marks {
		if doomed(at) {
			delete(m.marks, at)
			marks, checkIns = marks+1, checkIns+countCheckIns(string(char))
		}
	}
	return marks, checkIns
}

func (m model) calendar(user string, p Period, today Day) string {
	var calendar []byte
	for day := max(p.First, MinDay); day <= min(p.Last, MaxDay); day++ {
		switch char := m.marks[mark{user, day}]; {
		case char != 0:
			calendar = append(calendar, char)
		case m.rests(day):
			calendar = append(calendar, '-')
		case day > today:
			calendar = append(calendar, '.')
		default:
			calendar = append(calendar, '0')
		}
	}
	return string(calendar)
}

func countCheckIns(calendar string) int {
	return strings.Count(calendar, "1") + strings.Count(calendar, "M")
}

func longestRun(calendar string) (longest int) {
	for run := range strings.FieldsFuncSeq(calendar, func(r rune) bool { return r == '0' || r == '.' }) {
		longest = max(longest, countCheckIns(run))
	}
	return longest
}

func firstRun(calendar string) int {
	return countCheckIns(calendar[:strings.IndexAny(calendar+"0", "0.")])
}

func lastRun(calendar string) int {
	return countCheckIns(calendar[strings.LastIndexAny(calendar, "0.")+1:])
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
	p.First, p.Last = max(p.First, t.span.First), min(p.Last, t.span.Last)
	var got, want int
	switch choice := t.random.IntN(100); {
	case choice < 60:
		got, want = t.addMarks(user, p)
	case choice < 85:
		got = t.apply(Unsign([]byte(user), p))
		for day := p.First; day <= p.Last; day++ {
			if t.model.marks[mark{user, day}] != 0 {
				delete(t.model.marks, mark{user, day})
				want++
			}
		}
	case choice < 88:
		if got = t.apply(Forget([]byte(user))); t.model.present[user] {
			want = 1
		}
		delete(t.model.present, user)
		t.model.erase(func(m mark) bool { return m.user == user })
	case choice < 95:
		got, want = t.override(p)
	case choice < 99:
		s := Settings{"Asia/Tokyo", 240, 7, 3, []Weekdays{0, 0x41, 0x12, wholeWeek}[t.random.IntN(4)]}
		if got = t.apply(Configure(s)); s != t.model.settings {
			t.model.settings, want = s, 1
		}
	case t.random.IntN(len(t.users)) < 100:
		var checkIns int
		want, checkIns = t.model.erase(func(m mark) bool { return m.day < p.First })
		if counted := t.board.CheckInsBefore(p.First); counted != checkIns {
			t.Fatalf("%d check-ins before %s, want %d", counted, p.First, checkIns)
		}
		got = t.apply(Trim(p.First))
	}
	if got != want {
		t.Fatalf("writing %s for %q changed %d, want %d", p, user, got, want)
	}
}

func (t *trial) addMarks(user string, p Period) (got, want int) {
	way, name := t.random.IntN(4), []byte(user)
	var days []Day
	for day := p.Last; day >= p.First; day-- {
		want += t.model.mark(user, day, "11ME"[way])
		switch days = append(days, day, day); way {
		case 0:
			got += t.apply(Sign(name, day))
		case 2:
			got += t.apply(MakeUp(name, day))
		}
	}
	switch way {
	case 1:
		got = t.apply(SignDays(name, days))
	case 3:
		got = t.apply(Excuse(name, p))
	}
	return got, want
}

func (t *trial) override(p Period) (got, want int) {
	o := Override(t.random.IntN(3))
	for day := p.First; day <= p.Last; day++ {
		if old, found := t.model.holidays[day]; found && old != o || !found && o != NoOverride {
			want++
		}
		if t.model.holidays[day] = o; o == NoOverride {
			delete(t.model.holidays, day)
		}
	}
	return t.apply(Holiday(p, o)), want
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
	expect("count", user.Count(p), countCheckIns(calendar))
	expect("made up", user.MadeUp(p), strings.Count(calendar, "M"))
	expect("longest", user.Longest(p), longestRun(calendar))

	whole, at := t.model.calendar(name, t.span, day), day-t.span.First
	expect("total", user.Total(), countCheckIns(whole))
	expect("count of all", user.Count(All()), user.Total())
	expect("longest of all", user.Longest(All()), longestRun(whole))
	expect("calendar of all", string(user.AppendCalendar(nil, All(), day)), strings.TrimLeft(whole[:at+1], "0-E"))
	span, found := user.Span()
	if expect("any check-in", found, user.Total() > 0); found {
		expect("first", int(span.First-t.span.First), strings.IndexAny(whole, "1M"))
		expect("last", int(span.Last-t.span.First), strings.LastIndexAny(whole, "1M"))
	}

	back, run := lastRun(whole[:at+1]), 0
	if whole[at] != '0' {
		run = back + firstRun(whole[at+1:])
	}
	expect("streak", user.Streak(day), back)
	expect("live streak", user.LiveStreak(day), max(back, lastRun(whole[:at])))
	expect("run", user.Run(day), run)
}

func (t *trial) checkAll() {
	if err := (*view)(t.board).Verify(); err != nil {
		t.Fatal(err)
	}
	if t.board.UserCount() != len(t.model.present) || t.board.Settings() != t.model.settings {
		t.Fatalf("%d users and %v, want %d and %v", t.board.UserCount(), t.board.Settings(), len(t.model.present), t.model.settings)
	}
	want := map[Day][2][]uint64{} // the signed, and the newcomers
	for _, name := range t.users {
		t.checkUser(name)
		number, _, found := t.board.find([]byte(name))
		if found != t.model.present[name] {
			t.Fatalf("%q is found: %v", name, found)
		}
		for day, lists := t.span.First, 2; day <= t.span.Last; day++ {
			if t.model.marks[mark{name, day}] == '1' {
				numbers := want[day]
				for i := range lists {
					numbers[i] = append(numbers[i], uint64(number))
				}
				want[day], lists = numbers, 1
			}
		}
	}
	t.checkRolls(want)
}

func (t *trial) checkRolls(want map[Day][2][]uint64) {
	if len(t.board.rolls.days) != len(want) {
		t.Fatalf("%d rolls, want %d", len(t.board.rolls.days), len(want))
	}
	for i := range t.board.rolls.days {
		r := &t.board.rolls.days[i]
		for which, users := range []*bitmap.Bitmap{&r.signed, &r.newcomers} {
			numbers := want[r.day][which]
			slices.Sort(numbers)
			if got := slices.Collect(users.Ones(0, math.MaxUint32)); !slices.Equal(got, numbers) {
				t.Fatalf("bitmap %d of %s holds %v, want %v", which, r.day, got, numbers)
			}
		}
		if got := t.board.Signed(r.day); got != len(want[r.day][0]) {
			t.Fatalf("%d signed on %s, want %d", got, r.day, len(want[r.day][0]))
		}
	}
}

func (t *trial) run(steps int) {
	source := new(shelf)
	for range 12 {
		snapshot := *t
		snapshot.board, snapshot.model = t.board.Clone(), t.model.clone()
		for range steps / 12 {
			t.write()
			t.checkUser(t.user())
		}
		snapshot.write()
		snapshot.checkAll()
		switch source.Full = t.random.IntN(2) == 0; t.random.IntN(3) {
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
		{"small enough to pack", 4, 600, Period{First: 19_965, Last: 19_999}},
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
			trial := trial{t, random, users, c.span, NewBoard(random.Uint64()), newModel()}
			trial.run(c.steps)
		})
	}
}
