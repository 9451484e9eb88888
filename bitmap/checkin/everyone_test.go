package checkin

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

// census is a board beside each user's signed days, in joining order.
type census struct {
	*testing.T
	board  *Board
	random *rand.Rand
	span   Period
	names  []string
	signed [][]Day
}

func applier(t testing.TB, b *Board) func(Change, error) int {
	return func(c Change, err error) int {
		if err != nil {
			t.Fatal(err)
		}
		return b.Apply(c)
	}
}

func newCensus(t *testing.T, seed uint64, users int) *census {
	c := &census{T: t, board: NewBoard(seed), random: rand.New(rand.NewPCG(seed, 1))}
	c.span = Period{First: Date(2020, time.December, 10), Last: Date(2021, time.February, 10)}
	apply, settings := applier(t, c.board), c.board.Settings()
	settings.Weekend = settings.Weekend.With(time.Saturday).With(time.Sunday)
	apply(Configure(settings))
	for _, id := range c.random.Perm(users) {
		name, zeal := numeric(id*7), c.random.Float64()*1.1
		var days []Day
		apply(MakeUp(name, c.day()))
		for day := c.day(); day <= c.span.Last; day++ {
			if c.random.Float64() < zeal && apply(Sign(name, day)) == 1 {
				days = append(days, day)
			}
		}
		apply(Excuse(name, c.day().Period()))
		if id%50 == 1 {
			apply(Forget(name))
			continue
		}
		c.names, c.signed = append(c.names, string(name)), append(c.signed, days)
	}
	return c
}

func (c *census) day() Day {
	return c.span.First + Day(c.random.IntN(int(c.span.Last-c.span.First)+3))
}

func (c *census) period() Period {
	first := c.day()
	return Period{First: first, Last: first + Day(c.random.IntN(1<<c.random.IntN(6)))}
}

func (c *census) who(test func(days []Day) bool) (names []string) {
	for i, days := range c.signed {
		if test(days) {
			names = append(names, c.names[i])
		}
	}
	return names
}

func anyIn(days []Day, p Period) bool {
	return slices.ContainsFunc(days, func(d Day) bool { return p.First <= d && d <= p.Last })
}

func firstIn(days []Day, p Period) bool { return anyIn(days[:min(1, len(days))], p) }

func everyWeekdayIn(days []Day, p Period) (attended bool) {
	for day := p.First; day <= p.Last; day++ {
		if day-day.Week().First < 5 {
			if attended = slices.Contains(days, day); !attended {
				break
			}
		}
	}
	return attended
}

func (c *census) checkSelections(today Day) {
	p, except := c.period(), c.period()
	for s, test := range map[Selection]func([]Day) bool{
		SignedAny(p):          func(days []Day) bool { return anyIn(days, p) },
		SignedFirst(p):        func(days []Day) bool { return firstIn(days, p) },
		SignedEvery(p, today): func(days []Day) bool { return everyWeekdayIn(days, Period{First: p.First, Last: min(p.Last, today)}) },
	} {
		c.checkSelection(s, c.who(test))
		c.checkSelection(s.Except(except), c.who(func(days []Day) bool { return test(days) && !anyIn(days, except) }))
	}
}

func (c *census) checkSelection(s Selection, want []string) {
	if decoded, err := DecodeSelection(s.Encode(nil)); err != nil || decoded != s {
		c.Fatalf("%v decodes as %v, %v", s, decoded, err)
	}
	count := 1 + len(want)/(1+c.random.IntN(9))
	got, cursor := c.board.Scan(s, 0, count)
	for cursor != 0 {
		var users []string
		users, cursor = c.board.Scan(s, cursor, count)
		got = append(got, users...)
	}
	ids, err := c.board.IDs(s)
	if err != nil || c.board.Active(s) != len(want) || int(ids.Count()) != len(want) || !slices.Equal(got, want) {
		c.Fatalf("%v: %d active, %d scanned, %d ids, %v; want %d", s, c.board.Active(s), len(got), ids.Count(), err, len(want))
	}
	for _, name := range want {
		if id, _ := strconv.ParseUint(name, 10, 64); !ids.Bit(id) {
			c.Fatalf("%v: id %d is missing", s, id)
		}
	}
}

func (c *census) checkDaily(today Day) {
	p := c.period()
	var want []Turnout
	for day := p.First; day <= min(p.Last, today); day++ {
		signed := c.who(func(days []Day) bool { return anyIn(days, day.Period()) })
		fresh := c.who(func(days []Day) bool { return firstIn(days, day.Period()) })
		want = append(want, Turnout{day, len(signed), len(fresh)})
	}
	if got := c.board.Daily(p, today); !slices.Equal(got, want) {
		c.Fatalf("daily %v: got %v, want %v", p, got, want)
	}
}

func (c *census) checkRetention(today Day) {
	q := RetentionQuery{c.period(), Unit(c.random.IntN(3)), c.random.IntN(2) == 0, []int{1, 0, 7, 1}}
	unitOf, member := [...]func(Day) Period{Day.Period, Day.Week, Day.Month}[q.By], firstIn
	if q.Anyone {
		member = anyIn
	}
	var want []Cohort
	for unit := unitOf(q.Period.First); unit.First <= q.Period.Last; unit = unitOf(unit.Last + 1) {
		row := Cohort{First: unit.First, Size: len(c.who(func(days []Day) bool { return member(days, unit) }))}
		for _, offset := range q.Offsets {
			later, retained := unit, NotBegun
			for range offset {
				later = unitOf(later.Last + 1)
			}
			if later.First <= today {
				retained = len(c.who(func(days []Day) bool { return member(days, unit) && anyIn(days, later) }))
			}
			row.Retained = append(row.Retained, retained)
		}
		want = append(want, row)
	}
	if got, err := c.board.Retention(q, today); err != nil || !reflect.DeepEqual(got, want) {
		c.Fatalf("retention %v: got %v, %v; want %v", q, got, err, want)
	}
}

func (c *census) checkTop(top func(n int) []Standing, value func(User) int) {
	var want []Standing
	for _, name := range c.names {
		if v := value(c.board.User([]byte(name))); v > 0 {
			want = append(want, Standing{name, v})
		}
	}
	slices.SortStableFunc(want, func(a, b Standing) int { return b.Value - a.Value })
	for _, n := range []int{0, 1, 10, math.MaxInt} {
		if got := top(n); !slices.Equal(got, want[:min(n, len(want))]) {
			c.Fatalf("top %d: got %.3v", n, got[:min(10, len(got))])
		}
	}
}

func TestEveryoneAgreesWithBruteForce(t *testing.T) {
	for users, rounds := range map[int]int{3: 100, 200: 100, 3000: 15, 17_000: 2} {
		c := newCensus(t, uint64(users), users)
		for range rounds {
			today, p := c.day(), c.period()
			c.checkSelections(today)
			c.checkDaily(today)
			c.checkRetention(today)
			c.checkTop(func(n int) []Standing { return c.board.TopStreaks(n, today) }, func(u User) int { return u.LiveStreak(today) })
			c.checkTop(func(n int) []Standing { return c.board.TopTotals(n, p) }, func(u User) int { return u.Count(p) })
			c.checkTop(func(n int) []Standing { return c.board.TopTotals(n, All()) }, User.Total)
		}
	}
}

func TestGroupsRankEveryoneOnce(t *testing.T) {
	c := newCensus(t, 1, 3000)
	for _, size := range []int{0, 100, 1024, math.MaxInt} {
		c.checkTop(func(n int) (rows []Standing) {
			for group, next := c.board.Group(0, size); ; group, next = c.board.Group(next, size) {
				if rows = append(rows, group.TopTotals(n, All())...); next == 0 {
					slices.SortStableFunc(rows, func(a, b Standing) int { return b.Value - a.Value })
					return rows[:min(n, len(rows))]
				}
			}
		}, User.Total)
	}
	if group, next := c.board.Group(math.MaxUint64, 1); next != 0 || len(group.TopTotals(1, All())) > 0 {
		t.Error("a cursor past the end has users")
	}
}

func TestScanBoundsTheWorkOfAPage(t *testing.T) {
	const users = 3 * minScan
	b := NewBoard(1)
	for n := range users {
		sign(t, b, numeric(n), Day(n/(users-1)))
	}
	var found []string
	pages := 0
	for cursor := uint64(0); pages == 0 || cursor != 0; pages++ {
		var page []string
		page, cursor = b.Scan(SignedAny(All()).Except(MinDay.Period()), cursor, 10)
		found = append(found, page...)
	}
	if pages < 2 || pages > 3 || !slices.Equal(found, []string{strconv.Itoa(users - 1)}) {
		t.Errorf("found %v in %d pages", found, pages)
	}
	if page, next := b.Scan(SignedAny(All()), math.MaxUint64, math.MaxInt); page != nil || next != 0 {
		t.Errorf("past the end: %v, %d", page, next)
	}
}

func TestIDsTakeOnlyOffsets(t *testing.T) {
	for name, valid := range map[string]bool{
		"0": true, "9223372036854775807": true, "9223372036854775808": false,
		"007": false, "+7": false, "-0": false, "-1": false, "7 7": false, "1_0": false, "ann": false,
	} {
		b := NewBoard(1)
		sign(t, b, []byte(name), 5)
		ids, err := b.IDs(SignedAny(All()))
		offset, _ := ids.Find(true, 0, bitmap.MaxOffset)
		if (err == nil) != valid || valid && strconv.FormatUint(offset, 10) != name {
			t.Errorf("%q: offset %d, %v", name, offset, err)
		}
	}
}

func TestFaultInAGoroutineReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	err := faultOf(func() {
		inParallel(2, 1, func(from, _ int) {
			if from == 1 {
				panic(piece.Fault{Err: piecetest.ErrUnreadable})
			}
		})
	})
	if !errors.Is(err, piecetest.ErrUnreadable) {
		t.Errorf("got %v", err)
	}
}
