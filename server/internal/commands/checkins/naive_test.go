package checkins_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

// A naiveDay counts days from 1970-01-01; the time package does the rest.
type naiveDay int

func naiveDayOf(t time.Time) naiveDay {
	return naiveDay(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60))
}

func (d naiveDay) time() time.Time { return time.Date(1970, 1, 1+int(d), 0, 0, 0, 0, time.UTC) }

func (d naiveDay) String() string { return d.time().Format(time.DateOnly) }

func (d naiveDay) quoted() string { return `"` + d.String() + `"` }

// unit returns the DAY, WEEK, MONTH or YEAR that comes n after the one that holds d.
func (d naiveDay) unit(name string, n int) naivePeriod {
	t := d.time()
	switch name {
	case "WEEK":
		monday := d - naiveDay(t.Weekday()+6)%7 + naiveDay(7*n)
		return naivePeriod{monday, monday + 6}
	case "MONTH":
		first := t.AddDate(0, n, 1-t.Day())
		return naivePeriod{naiveDayOf(first), naiveDayOf(first.AddDate(0, 1, -1))}
	case "YEAR":
		first := t.AddDate(n, 0, 1-t.YearDay())
		return naivePeriod{naiveDayOf(first), naiveDayOf(first.AddDate(1, 0, -1))}
	}
	return naivePeriod{d + naiveDay(n), d + naiveDay(n)}
}

type naivePeriod struct{ first, last naiveDay }

func naiveAll() naivePeriod {
	return naivePeriod{0, naiveDayOf(time.Date(2099, 12, 31, 0, 0, 0, 0, time.UTC))}
}

func (p naivePeriod) holds(d naiveDay) bool { return p.first <= d && d <= p.last }

// naiveMarks holds the calendar character of each marked day of a user.
type naiveMarks map[naiveDay]byte

const checkedIn = "1M"

// days returns, in order, the days of a period that bear one of the marks.
func (m naiveMarks) days(p naivePeriod, marks string) (days []naiveDay) {
	for day, mark := range m {
		if p.holds(day) && strings.IndexByte(marks, mark) >= 0 {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return days
}

func (m naiveMarks) count(p naivePeriod, marks string) int { return len(m.days(p, marks)) }

func (m naiveMarks) checkedIn(d naiveDay) bool { return m[d] == '1' || m[d] == 'M' }

type naiveSettings struct {
	zone          *time.Location
	dayStart      string // hh:mm
	window, quota int
	weekend       string
}

// A naiveBoard answers every question by looking at one day after another.
type naiveBoard struct {
	naiveSettings
	holidays map[naiveDay]string // REST or WORK
	joined   []string
	users    map[string]naiveMarks
}

func newNaiveBoard() *naiveBoard {
	return &naiveBoard{
		zone: time.UTC, dayStart: "00:00", window: 30, quota: 31, weekend: "none",
		holidays: map[naiveDay]string{},
		users:    map[string]naiveMarks{},
	}
}

// dayAt returns the latest day that the wall clock has shown.
func (b *naiveBoard) dayAt(instant time.Time, zone *time.Location) (latest naiveDay) {
	for ago := range time.Duration(61) {
		wall := instant.Add(-ago * time.Minute).In(zone)
		day := naiveDayOf(wall)
		if wall.Format("15:04") < b.dayStart {
			day--
		}
		latest = max(latest, day)
	}
	return latest
}

func (b *naiveBoard) mark(user string, day naiveDay, mark byte) {
	if b.users[user] == nil {
		b.users[user] = naiveMarks{}
		b.joined = append(b.joined, user)
	}
	b.users[user][day] = mark
}

func (m naiveMarks) erase(p naivePeriod) {
	maps.DeleteFunc(m, func(day naiveDay, _ byte) bool { return p.holds(day) })
}

func (b *naiveBoard) rests(day naiveDay) bool {
	if override := b.holidays[day]; override != "" {
		return override == "REST"
	}
	return strings.Contains(b.weekend, strings.ToLower(day.time().Weekday().String()[:3]))
}

func (b *naiveBoard) missed(user string, day naiveDay) bool {
	return b.users[user][day] == 0 && !b.rests(day)
}

// run counts the check-ins from a day to the nearest missed one, in one direction.
func (b *naiveBoard) run(user string, from, step naiveDay, within naivePeriod) (n int) {
	for day := from; within.holds(day) && !b.missed(user, day); day += step {
		if b.users[user].checkedIn(day) {
			n++
		}
	}
	return n
}

func (b *naiveBoard) liveStreak(user string, today naiveDay) int {
	if b.users[user][today] == 0 {
		today--
	}
	return b.run(user, today, -1, naiveAll())
}

func (b *naiveBoard) longest(user string, p naivePeriod) (n int) {
	for _, day := range b.users[user].days(p, checkedIn) {
		n = max(n, b.run(user, day, -1, p))
	}
	return n
}

func (b *naiveBoard) calendar(user string, p naivePeriod, today naiveDay) string {
	var text []byte
	for day := p.first; day <= p.last; day++ {
		switch mark := b.users[user][day]; {
		case mark != 0:
			text = append(text, mark)
		case b.rests(day):
			text = append(text, '-')
		case day > today:
			text = append(text, '.')
		default:
			text = append(text, '0')
		}
	}
	return commandtest.Quote(text)
}

// listed returns the days for which a reply has entries: `all` starts at the users' first such mark.
func (b *naiveBoard) listed(p naivePeriod, today naiveDay, marks string, users ...string) naivePeriod {
	if p != naiveAll() {
		return p
	}
	p = naivePeriod{today + 1, today}
	for _, user := range users {
		for _, day := range b.users[user].days(naiveAll(), marks) {
			p.first = min(p.first, day)
		}
	}
	return p
}

// selected returns the users who signed on ANY or ALL days of a period, or are NEW in it.
func (b *naiveBoard) selected(p naivePeriod, mode string, today naiveDay) []string {
	return slices.DeleteFunc(slices.Clone(b.joined), func(user string) bool {
		marks := b.users[user]
		switch mode {
		case "ALL":
			return !b.perfect(marks, naivePeriod{p.first, min(p.last, today)})
		case "NEW":
			return marks.count(p, "1") == 0 || marks.count(naivePeriod{0, p.first - 1}, "1") > 0
		}
		return marks.count(p, "1") == 0
	})
}

func (b *naiveBoard) perfect(marks naiveMarks, p naivePeriod) (worked bool) {
	for day := p.first; day <= p.last; day++ {
		if b.rests(day) {
			continue
		}
		if marks[day] != '1' {
			return false
		}
		worked = true
	}
	return worked
}

// absent returns those of the users who did not sign in a period.
func (b *naiveBoard) absent(users []string, p naivePeriod) []string {
	return slices.DeleteFunc(slices.Clone(users), func(user string) bool { return b.users[user].count(p, "1") > 0 })
}
