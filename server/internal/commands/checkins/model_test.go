package checkins_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

// modelUsers is enough to fill more than two pages of users.
const modelUsers = 150

// A boardTrial sends random commands to a board and to its model.
type boardTrial struct {
	*commandtest.Harness
	*naiveBoard
	random *rand.Rand
	key    string

	// The zone of the command being built, its TZ option, and today there.
	callZone *time.Location
	tz       string
	today    naiveDay
}

func TestCheckinCommandsMatchModel(t *testing.T) {
	// The starts lead into a leap day, week 53, and the clock changes of both hemispheres.
	for seed, start := range []string{"2024-02-10", "2020-12-10", "2024-10-01", "2025-03-01"} {
		t.Run(start, func(t *testing.T) {
			commandtest.UnderEachBudget(t, func(h *commandtest.Harness) {
				tr := &boardTrial{Harness: h, naiveBoard: newNaiveBoard(), key: "board"}
				tr.random = rand.New(rand.NewPCG(uint64(seed), 4))
				tr.SetClockTo(start + "T12:00:00Z")
				for range h.Steps(12) {
					for range 250 {
						tr.step()
					}
					commandtest.Pick(tr.random, tr.Restart, tr.Crash)()
					if tr.oneIn(2) { // otherwise the next writes meet a board that is not loaded
						tr.compareViews()
					}
				}
				tr.compareViews()
			})
		})
	}
}

func (tr *boardTrial) oneIn(n int) bool { return tr.random.IntN(n) == 0 }

func (tr *boardTrial) step() {
	tr.Advance(time.Duration(tr.random.IntN(60)) * time.Minute)
	tr.callZone, tr.tz = tr.zone, ""
	if tr.oneIn(4) {
		tr.callZone = tr.someZone()
		tr.tz = " TZ " + commandtest.Pick(tr.random, tr.callZone.String(), strings.ToLower(tr.callZone.String()))
	}
	tr.today = tr.dayAt(tr.Now(), tr.callZone)
	switch n := tr.random.IntN(100); {
	case n < 35:
		commandtest.Pick(tr.random, tr.sign, tr.sign, tr.makeUp)(tr.someUser())
	case n < 39:
		tr.signCrowd()
	case n < 45:
		commandtest.Pick(tr.random, tr.unsign, tr.excuse, tr.excuse, tr.forget)(tr.someUser())
	case n < 50:
		commandtest.Pick(tr.random, tr.config, tr.config, tr.holiday, tr.holiday, tr.trim, tr.move)()
	case n < 80:
		commandtest.Pick(tr.random, tr.measure, tr.streak, tr.showCalendar, tr.stats)(tr.someUser())
	default:
		commandtest.Pick(tr.random, tr.selection, tr.selection, tr.daily, tr.retention, tr.top)()
	}
}

// line builds a CHECKIN command on the board.
func (tr *boardTrial) line(name string, args ...string) string {
	return "CHECKIN." + name + " " + tr.key + " " + strings.Join(args, " ") + tr.tz
}

func (tr *boardTrial) someZone() *time.Location {
	zone, err := time.LoadLocation(commandtest.Pick(tr.random, "UTC", "America/New_York", "Europe/Berlin", "Asia/Kathmandu",
		"Australia/Lord_Howe", "Pacific/Kiritimati", "Pacific/Pago_Pago"))
	tr.Must(err)
	return zone
}

// someUser favours a few regulars, so that they have long runs. One user is no offset.
func (tr *boardTrial) someUser() string {
	if tr.oneIn(3) {
		return strconv.Itoa(tr.random.IntN(modelUsers))
	}
	return commandtest.Pick(tr.random, "0", "7", "007", "149", "4000000000")
}

func (tr *boardTrial) someDay() naiveDay {
	return tr.today + 1 - naiveDay(tr.random.IntN(commandtest.Pick(tr.random, 4, 4, 12, 12, 45, 45, 400)))
}

func (tr *boardTrial) spell(day naiveDay) string {
	return day.time().Format(commandtest.Pick(tr.random, time.DateOnly, "2006-1-2", "2006/01/02", "2006.01.02", "20060102", "2006年1月2日"))
}

func (tr *boardTrial) someDate() (naiveDay, string) {
	switch tr.random.IntN(8) {
	case 0:
		return tr.today, "Today"
	case 1:
		return tr.today - 1, "yesterday"
	case 2:
		instant := tr.Now().Add(-time.Duration(tr.random.IntN(5000)) * time.Minute)
		return tr.dayAt(instant, tr.callZone), instant.In(tr.someZone()).Format(time.RFC3339)
	}
	day := tr.someDay()
	return day, tr.spell(day)
}

// shortPeriod returns a period of at most a month.
func (tr *boardTrial) shortPeriod() (naivePeriod, string) {
	day, text := tr.someDate()
	switch tr.random.IntN(10) {
	case 0:
		unit := commandtest.Pick(tr.random, "WEEK", "MONTH")
		return tr.today.unit(unit, 0), unit
	case 1:
		return day.unit("MONTH", 0), day.time().Format(commandtest.Pick(tr.random, "2006-01", "2006/01", "2006:01", "200601", "2006年1月"))
	case 2:
		year, week := day.time().ISOWeek()
		return day.unit("WEEK", 0), fmt.Sprintf("%d-W%02d", year, week)
	case 3, 4, 5:
		last := day + naiveDay(tr.random.IntN(8))
		return naivePeriod{day, last}, text + ".." + tr.spell(last)
	}
	return naivePeriod{day, day}, text
}

func (tr *boardTrial) somePeriod() (naivePeriod, string) {
	switch tr.random.IntN(12) {
	case 0:
		return naiveAll(), "all"
	case 1:
		return tr.today.unit("YEAR", 0), "year"
	case 2:
		year := tr.someDay() - 2
		return naivePeriod{year.unit("YEAR", 0).first, tr.today.unit("WEEK", 0).last}, year.time().Format("2006..week")
	}
	return tr.shortPeriod()
}

// periodOr sometimes leaves the period out, for the command's default.
func (tr *boardTrial) periodOr(fallback naivePeriod) (naivePeriod, string) {
	if tr.oneIn(4) {
		return fallback, ""
	}
	return tr.somePeriod()
}

// compareViews reads every user's history, and every day's users.
func (tr *boardTrial) compareViews() {
	tr.tz, tr.today = "", tr.dayAt(tr.Now(), tr.zone)
	for _, user := range tr.joined {
		tr.stats(user)
		tr.Expect(tr.line("CALENDAR", user, "all"), tr.calendar(user, tr.listed(naiveAll(), tr.today, checkedIn, user), tr.today))
	}
	for day := tr.today - 60; day <= tr.today+2; day++ {
		tr.expectUsers(day.String(), tr.selected(day.unit("DAY", 0), "ANY", tr.today))
	}
	tr.expectDaily(naiveAll(), "all")
	tr.Expect(tr.line("CONFIG"), tr.printedConfig())
}

// expectError checks that a command fails with a message that holds all the parts.
func expectError(h *commandtest.Harness, line string, parts ...string) {
	h.T.Helper()
	got := h.Do(line)
	if strings.Contains(got, "unknown command") { // which repeats every argument
		h.T.Fatalf("> %s\n%s", line, got)
	}
	for _, part := range parts {
		if !strings.HasPrefix(got, "(error) ") || !strings.Contains(got, part) {
			h.T.Errorf("> %.200s\ngot %.200s\nwant an error with %q", line, got, part)
		}
	}
}
