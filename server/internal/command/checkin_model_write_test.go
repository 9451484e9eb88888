package command

import (
	"fmt"
	"slices"
	"strconv"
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
		tr.expectError(line, "future", day.String())
	case tr.users[user].checkedIn(day):
		tr.expect(line, tr.printedSign(user, day, 0, 0))
	default:
		tr.mark(user, day, '1')
		rank := 0
		for _, marks := range tr.users {
			if marks[day] == '1' {
				rank++
			}
		}
		tr.expect(line, tr.printedSign(user, day, 1, rank))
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
		tr.expectError(line, "(error) NOTPAST ")
	case tr.users[user].checkedIn(day):
		tr.expect(line, tr.printedSign(user, day, 0, 0))
	case int(tr.today-day) > tr.window:
		tr.expectError(line, "(error) WINDOW ")
	case tr.users[user].count(day.unit("MONTH", 0), "M") >= tr.quota:
		tr.expectError(line, "(error) QUOTA ")
	default:
		tr.mark(user, day, 'M')
		tr.expect(line, tr.printedSign(user, day, 1, 0))
	}
}

func (tr *boardTrial) unsign(user string) {
	period, text := tr.periodOr(tr.today.unit("DAY", 0))
	tr.expect(tr.line("UNSIGN", user, text), integer(tr.users[user].count(period, "1ME")))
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
	tr.expect(tr.line("EXCUSE", user, text), integer(excused))
}

func (tr *boardTrial) forget(user string) {
	before := len(tr.joined)
	tr.joined = slices.DeleteFunc(tr.joined, func(other string) bool { return other == user })
	delete(tr.users, user)
	tr.expect("CHECKIN.FORGET "+tr.key+" "+user, integer(before-len(tr.joined)))
}

func (tr *boardTrial) config() {
	line := "CHECKIN.CONFIG " + tr.key
	if tr.oneIn(3) {
		tr.zone = tr.someZone()
		line += " TZ " + tr.zone.String()
	}
	if tr.oneIn(3) {
		tr.dayStart = pick(tr.random, "00:00", "02:30", "04:00", "23:59")
		line += " DAYSTART " + tr.dayStart
	}
	if tr.oneIn(3) {
		tr.window, tr.quota = pick(tr.random, 0, 1, 7, 30, 366), pick(tr.random, 0, 1, 3, 31)
		line += fmt.Sprintf(" MAKEUP %d %d", tr.window, tr.quota)
	}
	if tr.oneIn(3) {
		tr.weekend = pick(tr.random, "none", "sat,sun", "fri,sat", "wed", "mon,tue,thu,fri,sat,sun")
		line += " WEEKEND " + tr.weekend
	}
	tr.expect(line, tr.printedConfig())
}

func (b *naiveBoard) printedConfig() string {
	return numbered(`"tz"`, strconv.Quote(b.zone.String()), `"daystart"`, strconv.Quote(b.dayStart),
		`"window"`, integer(b.window), `"quota"`, integer(b.quota),
		`"weekend"`, strconv.Quote(b.weekend), `"users"`, integer(len(b.joined)))
}

func (tr *boardTrial) holiday() {
	period, text := tr.shortPeriod()
	word := pick(tr.random, "REST", "WORK", "DEFAULT")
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
	tr.expect(tr.line("HOLIDAY", text, word), integer(changed))
}

func (tr *boardTrial) trim() {
	day := min(tr.someDay(), tr.someDay(), tr.someDay(), tr.today)
	before, erased := naivePeriod{0, day - 1}, 0
	for _, marks := range tr.users {
		erased += marks.count(before, checkedIn)
		marks.erase(before)
	}
	tr.expect(tr.line("TRIM", tr.spell(day)), integer(erased))
}

// move goes on under another key. Wiping a copy's source must leave the copy alone.
func (tr *boardTrial) move() {
	if len(tr.joined) == 0 {
		return // the board may not exist yet
	}
	from := tr.key
	tr.key = map[string]string{"board": "moved", "moved": "board"}[from]
	if tr.oneIn(2) {
		tr.expect("RENAME "+from+" "+tr.key, "OK")
		return
	}
	tr.expect("COPY "+from+" "+tr.key+" REPLACE", integer(1))
	tr.expect("CHECKIN.FORGET "+from+" "+tr.joined[0], integer(1))
	tr.do("CHECKIN.TRIM " + from + " today")
	tr.do("CHECKIN.HOLIDAY " + from + " month REST")
}
