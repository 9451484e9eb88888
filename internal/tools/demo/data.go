package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const days = 365

type command = []any

// A generator makes the same data at every start, but for its dates.
type generator struct {
	*rand.Rand
	dates []time.Time // the last is today
}

func generate(now time.Time) []command {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	for day := range days {
		g.dates = append(g.dates, today.AddDate(0, 0, day+1-days))
	}
	return slices.Concat(g.rewards(), g.staff(), g.bitmaps(), []command{
		{"SADD", "regions", "africa", "americas", "asia", "europe", "oceania"},
		{"SET", "motd", "Sign in seven days running for a bonus.", "EX", 7 * 24 * 60 * 60},
		{"SAVE"},
	})
}

func (g generator) date(day int) string { return g.dates[day].Format(time.DateOnly) }

func (g generator) weekend(day int) bool {
	weekday := g.dates[day].Weekday()
	return weekday == time.Saturday || weekday == time.Sunday
}

// rewards is a growing app, with two campaigns that bring a wave of users.
func (g generator) rewards() (commands []command) {
	user := 100_000
	for day := range days {
		arrivals := 30 + 0.25*float64(day)
		for _, campaign := range []int{130, 270} {
			if day >= campaign {
				arrivals += 420 * math.Exp(float64(campaign-day)/5)
			}
		}
		for range int(arrivals * (0.8 + 0.4*g.Float64())) {
			user += 1 + g.IntN(20)
			commands = append(commands, g.history(user, day))
		}
	}
	return commands
}

// history is one user's check-ins. Most leave within weeks; the keen stay, and
// make up for the days that they miss.
func (g generator) history(user, joined int) command {
	keenness := g.Float64()
	left := joined + int(g.ExpFloat64()*(6+300*math.Pow(keenness, 2.5)))
	load, madeUp := command{"CHECKIN.LOAD", "rewards", user, g.date(joined)}, command{"MADEUP"}
	for day := joined + 1; day <= min(left, days-1); day++ {
		skips := 0.03 + 0.7*(1-keenness)
		if g.weekend(day) {
			skips *= 1.5
		}
		switch {
		case g.Float64() > skips:
			load = append(load, g.date(day))
		case day < days-1 && g.Float64() < 0.6*math.Pow(keenness, 8):
			madeUp = append(madeUp, g.date(day))
		}
	}
	if len(madeUp) > 1 {
		load = append(load, madeUp...)
	}
	return load
}

// staff is an office with weekends and leave.
func (g generator) staff() []command {
	commands := []command{{"CHECKIN.CONFIG", "staff", "WEEKEND", "sat,sun"}}
	for employee := 1; employee <= 120; employee++ {
		hired := max(0, g.IntN(3*days)-2*days-7)
		for day := hired; day < days; day++ {
			switch luck := g.Float64(); {
			case g.weekend(day) || luck < 0.02:
			case luck < 0.09:
				commands = append(commands, command{"CHECKIN.EXCUSE", "staff", employee, g.date(day)})
			default:
				commands = append(commands, command{"CHECKIN.LOAD", "staff", employee, g.date(day)})
			}
		}
	}
	return commands
}

func (g generator) bitmaps() []command {
	online, orders, paying := command{"BITMAP.ADD", "online"}, command{"BITMAP.ADD", "orders:shipped"}, command{"BITMAP.ADD", "paying"}
	for range 400_000 { // Newer ids are livelier, and came in waves.
		if at := g.Float64(); g.Float64() < (0.15+0.85*at)*(0.6+0.4*math.Sin(40*at)) {
			online = append(online, int64(at*100e6))
		}
	}
	for range 20_000 { // Ids that begin with their time, far beyond what Redis can hold.
		orders = append(orders, 1<<62+int64(g.NormFloat64()*(1<<50)))
	}
	for range 5_000 {
		paying = append(paying, g.IntN(900_000_000))
	}
	commands := []command{online, orders, paying}
	for range 40 {
		first := g.IntN(250_000_000)
		commands = append(commands, command{"BITMAP.FILL", "blocked:ranges", first, first + g.IntN(3_000_000), 1})
	}
	return commands
}
