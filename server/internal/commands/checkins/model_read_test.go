package checkins_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func (tr *boardTrial) measure(user string) {
	period, text := tr.periodOr(naiveAll())
	tr.Expect(tr.line("COUNT", user, text), commandtest.Integer(tr.users[user].count(period, checkedIn)))
	tr.Expect(tr.line("LONGEST", user, text), commandtest.Integer(tr.longest(user, period)))
}

func (tr *boardTrial) streak(user string) {
	tr.Expect(tr.line("STREAK", user), commandtest.Integer(tr.liveStreak(user, tr.today)))
	if day, text := tr.someDate(); day > tr.today {
		expectError(tr.Harness, tr.line("STREAK", user, text), "future", day.String())
	} else {
		tr.Expect(tr.line("STREAK", user, text), commandtest.Integer(tr.run(user, day, -1, naiveAll())))
	}
}

func (tr *boardTrial) showCalendar(user string) {
	period, text := tr.periodOr(tr.today.unit("MONTH", 0))
	tr.Expect(tr.line("CALENDAR", user, text), tr.calendar(user, tr.listed(period, tr.today, checkedIn, user), tr.today))
}

func (tr *boardTrial) stats(user string) {
	marks, month := tr.users[user], tr.today.unit("MONTH", 0)
	days := marks.days(naiveAll(), checkedIn)
	first, last := "(nil)", "(nil)"
	if len(days) > 0 {
		first, last = days[0].quoted(), days[len(days)-1].quoted()
	}
	tr.Expect(tr.line("STATS", user), commandtest.Numbered(
		`"date"`, tr.today.quoted(),
		`"today"`, tr.calendar(user, tr.today.unit("DAY", 0), tr.today),
		`"streak"`, commandtest.Integer(tr.liveStreak(user, tr.today)),
		`"longest"`, commandtest.Integer(tr.longest(user, naiveAll())),
		`"total"`, commandtest.Integer(len(days)),
		`"month"`, commandtest.Integer(marks.count(month, checkedIn)),
		`"calendar"`, tr.calendar(user, month, tr.today),
		`"first"`, first, `"last"`, last,
		`"makeups-left"`, commandtest.Integer(max(0, tr.quota-marks.count(month, "M")))))
}

func (tr *boardTrial) selection() {
	period, text := tr.somePeriod()
	mode := commandtest.Pick(tr.random, "", "ANY", "ALL", "NEW")
	text += " " + mode
	users := tr.selected(period, mode, tr.today)
	if tr.oneIn(3) {
		except, exceptText := tr.somePeriod()
		users, text = tr.absent(users, except), text+" EXCEPT "+exceptText
	}
	tr.Expect(tr.line("ACTIVE", text), commandtest.Integer(len(users)))
	tr.expectUsers(text, users)
	tr.expectStored(text, users)
}

// expectUsers pages through a selection, and wants each user once.
func (tr *boardTrial) expectUsers(selection string, want []string) {
	tr.T.Helper()
	options, quoted := commandtest.Pick(tr.random, "", "COUNT 1", "COUNT 64", "COUNT 1000"), regexp.MustCompile(`"(\d+)"`)
	var got []string
	for cursor, pages := "0", 0; pages == 0 || cursor != "0"; pages++ {
		line := tr.line("USERS", cursor, selection, options)
		reply := tr.Do(line)
		words := quoted.FindAllStringSubmatch(reply, -1)
		if len(words) == 0 || pages > 10*modelUsers {
			tr.T.Fatalf("> %s\npage %d is %s", line, pages, reply)
		}
		cursor = words[0][1]
		for _, word := range words[1:] {
			got = append(got, word[1])
		}
	}
	slices.Sort(got)
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		tr.T.Fatalf("> %s\ngot  %v\nwant %v", tr.line("USERS", "0", selection, options), got, want)
	}
}

func (tr *boardTrial) expectStored(selection string, users []string) {
	tr.Expect("SET segment old", "OK")
	line := "CHECKIN.STORE segment " + tr.key + " " + selection + tr.tz
	if slices.Contains(users, "007") {
		expectError(tr.Harness, line, "007")
		tr.Expect("GET segment", `"old"`)
		return
	}
	tr.Expect(line, commandtest.Integer(len(users)))
	tr.Expect("EXISTS segment", commandtest.Integer(min(len(users), 1)))
	tr.Expect("BITCOUNT segment", commandtest.Integer(len(users)))
	for _, user := range users {
		tr.Expect("GETBIT segment "+user, commandtest.Integer(1))
	}
}

func (tr *boardTrial) daily() { tr.expectDaily(tr.somePeriod()) }

func (tr *boardTrial) expectDaily(period naivePeriod, text string) {
	active, joined := map[naiveDay]int{}, map[naiveDay]int{}
	for _, marks := range tr.users {
		for i, day := range marks.days(naiveAll(), "1") {
			active[day]++
			if i == 0 {
				joined[day]++
			}
		}
	}
	var rows []string
	period = tr.listed(period, tr.today, "1", tr.joined...)
	for day := period.first; day <= min(period.last, tr.today); day++ {
		rows = append(rows, commandtest.Numbered(day.quoted(), commandtest.Integer(active[day]), commandtest.Integer(joined[day])))
	}
	tr.Expect(tr.line("DAILY", text), commandtest.Numbered(rows...))
}

func (tr *boardTrial) retention() {
	mode, by := commandtest.Pick(tr.random, "", "NEW", "ANY"), commandtest.Pick(tr.random, "", "DAY", "WEEK", "MONTH")
	period, text := tr.shortPeriod()
	if by == "MONTH" {
		period, text = tr.somePeriod()
	}
	text += " " + mode
	if by != "" {
		text += " BY " + by
	}
	text += " OFFSETS"
	offsets := make([]int, 1+tr.random.IntN(4))
	for i := range offsets {
		offsets[i] = commandtest.Pick(tr.random, 0, 1, 1, 2, 3, 7, 30)
		text += " " + strconv.Itoa(offsets[i])
	}
	var rows []string
	period = tr.listed(period, tr.today, "1", tr.joined...)
	for day := period.first; day <= period.last; day = day.unit(by, 1).first {
		cohort := tr.selected(day.unit(by, 0), cmp.Or(mode, "NEW"), tr.today)
		row := []string{day.unit(by, 0).first.quoted(), commandtest.Integer(len(cohort))}
		for _, offset := range offsets {
			if later := day.unit(by, offset); later.first > tr.today {
				row = append(row, "(nil)")
			} else {
				row = append(row, commandtest.Integer(len(cohort)-len(tr.absent(cohort, later))))
			}
		}
		rows = append(rows, commandtest.Numbered(row...))
	}
	tr.Expect(tr.line("RETENTION", text), commandtest.Numbered(rows...))
}

func (tr *boardTrial) top() {
	n := commandtest.Pick(tr.random, 1, 3, 10, 70, 1000)
	period, text := tr.periodOr(naiveAll())
	streaks, totals := map[string]int{}, map[string]int{}
	for user, marks := range tr.users {
		streaks[user], totals[user] = tr.liveStreak(user, tr.today), marks.count(period, checkedIn)
	}
	tr.Expect(tr.line("TOP", fmt.Sprint("STREAK ", n)), tr.printedTop(streaks, n))
	tr.Expect(tr.line("TOP", fmt.Sprint("TOTAL ", n), text), tr.printedTop(totals, n))
}

func (b *naiveBoard) printedTop(values map[string]int, n int) string {
	var rows []string
	for _, user := range slices.SortedStableFunc(slices.Values(b.joined), func(x, y string) int { return values[y] - values[x] }) {
		if values[user] > 0 && len(rows) < n {
			rows = append(rows, commandtest.Numbered(strconv.Quote(user), commandtest.Integer(values[user])))
		}
	}
	return commandtest.Numbered(rows...)
}
