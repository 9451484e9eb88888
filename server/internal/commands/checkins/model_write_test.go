package checkins_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func (tr *boardTrial) sign(user string) {
	day, text := tr.today, ""
	if tr.oneIn(2) {
		day, text = tr.someDate()
	}
	tr.signOn(user, day, text)
}

func (tr *boardTrial) signCrowd() {
	day := min(tr.someDay(), tr.today)
	for _, user := range tr.random.Perm(modelUsers)[:tr.random.IntN(modelUsers/2)] {
		tr.signOn(strconv.Itoa(user), day, day.String())
	}
}

func (tr *boardTrial) signOn(user string, day naiveDay, text string) {
	line := tr.line("SIGN", user, text)
	switch {
	case day > tr.today:
		expectError(tr.Harness, line, "future", day.String())
	case tr.users[user].checkedIn(day):
		tr.Expect(line, tr.printedSign(user, day, 0, 0))
	default:
		tr.mark(user, day, '1')
		rank := 0
		for _, marks := range tr.users {
			if marks[day] == '1' {
				rank++
			}
		}
		tr.Expect(line, tr.printedSign(user, day, 1, rank))
	}
}

func (tr *boardTrial) printedSign(user string, day naiveDay, isNew, rank int) string {
	run := tr.run(user, day, -1, naiveAll()) + tr.run(user, day+1, +1, naiveAll())
	return signed(isNew, day.String(), run, tr.users[user].count(naiveAll(), checkedIn), rank)
}

func (tr *boardTrial) makeUp(user string) {
	day, text := tr.someDate()
	line := tr.line("MAKEUP", user, text)
	switch {
	case day >= tr.today:
		expectError(tr.Harness, line, "(error) NOTPAST ")
	case tr.users[user].checkedIn(day):
		tr.Expect(line, tr.printedSign(user, day, 0, 0))
	case int(tr.today-day) > tr.window:
		expectError(tr.Harness, line, "(error) WINDOW ")
	case tr.users[user].count(day.unit("MONTH", 0), "M") >= tr.quota:
		expectError(tr.Harness, line, "(error) QUOTA ")
	default:
		tr.mark(user, day, 'M')
		tr.Expect(line, tr.printedSign(user, day, 1, 0))
	}
}

func (tr *boardTrial) unsign(user string) {
	period, text := tr.periodOr(tr.today.unit("DAY", 0))
	tr.Expect(tr.line("UNSIGN", user, text), commandtest.Integer(tr.users[user].count(period, "1ME")))
	tr.users[user].erase(period)
}

func (tr *boardTrial) excuse(user string) {
	period, text := tr.shortPeriod()
	excused := 0
	for day := period.first; day <= period.last; day++ {
		if tr.users[user][day] == 0 {
			tr.mark(user, day, 'E')
			excused++
		}
	}
	tr.Expect(tr.line("EXCUSE", user, text), commandtest.Integer(excused))
}

func (tr *boardTrial) forget(user string) {
	before := len(tr.joined)
	tr.joined = slices.DeleteFunc(tr.joined, func(other string) bool { return other == user })
	delete(tr.users, user)
	tr.Expect("CHECKIN.FORGET "+tr.key+" "+user, commandtest.Integer(before-len(tr.joined)))
}

func (tr *boardTrial) config() {
	line := "CHECKIN.CONFIG " + tr.key
	if tr.oneIn(3) {
		tr.zone = tr.someZone()
		line += " TZ " + tr.zone.String()
	}
	if tr.oneIn(3) {
		tr.dayStart = commandtest.Pick(tr.random, "00:00", "02:30", "04:00", "23:59")
		line += " DAYSTART " + tr.dayStart
	}
	if tr.oneIn(3) {
		tr.window, tr.quota = commandtest.Pick(tr.random, 0, 1, 7, 30, 366), commandtest.Pick(tr.random, 0, 1, 3, 31)
		line += fmt.Sprintf(" MAKEUP %d %d", tr.window, tr.quota)
	}
	if tr.oneIn(3) {
		tr.weekend = commandtest.Pick(tr.random, "none", "sat,sun", "fri,sat", "wed", "mon,tue,thu,fri,sat,sun")
		line += " WEEKEND " + tr.weekend
	}
	tr.Expect(line, tr.printedConfig())
}

func (b *naiveBoard) printedConfig() string {
	return commandtest.Numbered(`"tz"`, strconv.Quote(b.zone.String()), `"daystart"`, strconv.Quote(b.dayStart),
		`"window"`, commandtest.Integer(b.window), `"quota"`, commandtest.Integer(b.quota),
		`"weekend"`, strconv.Quote(b.weekend), `"users"`, commandtest.Integer(len(b.joined)))
}

func (tr *boardTrial) holiday() {
	period, text := tr.shortPeriod()
	word := commandtest.Pick(tr.random, "REST", "WORK", "DEFAULT")
	override := word
	if word == "DEFAULT" {
		override = ""
	}
	changed := 0
	for day := period.first; day <= period.last; day++ {
		if tr.holidays[day] != override {
			tr.holidays[day] = override
			changed++
		}
	}
	tr.Expect(tr.line("HOLIDAY", text, word), commandtest.Integer(changed))
}

func (tr *boardTrial) trim() {
	day := min(tr.someDay(), tr.someDay(), tr.someDay(), tr.today)
	before, erased := naivePeriod{0, day - 1}, 0
	for _, marks := range tr.users {
		erased += marks.count(before, checkedIn)
		marks.erase(before)
	}
	tr.Expect(tr.line("TRIM", tr.spell(day)), commandtest.Integer(erased))
}

// move goes on under another key. Wiping a copy's source must leave the copy alone.
func (tr *boardTrial) move() {
	if len(tr.joined) == 0 {
		return // the board may not exist yet
	}
	from := tr.key
	tr.key = map[string]string{"board": "moved", "moved": "board"}[from]
	if tr.oneIn(2) {
		tr.Expect("RENAME "+from+" "+tr.key, "OK")
		return
	}
	tr.Expect("COPY "+from+" "+tr.key+" REPLACE", commandtest.Integer(1))
	tr.Expect("CHECKIN.FORGET "+from+" "+tr.joined[0], commandtest.Integer(1))
	tr.Do("CHECKIN.TRIM " + from + " today")
	tr.Do("CHECKIN.HOLIDAY " + from + " month REST")
}
