package main

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

func checkinRows() []row {
	return slices.Concat(
		newProgramme(1_000_000, false).rows("1M users"),
		newProgramme(1_000_000, true).rows("1M UUIDs"),
		newProgramme(10_000_000, false).growthRows("10M users", "1M users"),
	)
}

func (p programme) rows(who string) []row {
	sc := &scene{sync: always, preload: p.writeBoard, fill: p.fillKeys}
	one := func(product) int { return p.users }
	perUser := func(load func(*script, product, lane) error) throughput {
		return throughput{conns: 8, depth: 128, load: load}
	}
	const getbit = "GETBIT over 1M monthly keys"
	return []row{
		{work: "a year of " + who, scene: sc, target: 4, gauge: memory{item: "user", items: one, touch: p.touch}},
		{work: "a year of " + who, scene: sc, target: 1, gauge: diskSize{}},
		{work: "CHECKIN.STREAK, " + who, scene: sc, target: 0.5, against: getbit, brief: true, gauge: perUser(p.streaks)},
		{work: "CHECKIN.STATS, " + who, scene: sc, target: 0.25, against: getbit, brief: true, gauge: perUser(p.stats)},
		{work: "CHECKIN.ACTIVE for a month, " + who, scene: sc, target: 1, brief: true, gauge: elapsed{job: p.activeIn(30)}},
		{work: "CHECKIN.RETENTION 30×7, " + who, scene: sc, target: 2, brief: true, gauge: elapsed{job: p.retention}},
		{work: "CHECKIN.ACTIVE for the year, " + who, scene: sc, brief: true, gauge: elapsed{job: p.activeIn(historyDays)}},
		p.topRow(sc, "STREAK", who, "CHECKIN.ACTIVE for the year, "+who),
		p.topRow(sc, "TOTAL", who, "CHECKIN.ACTIVE for the year, "+who),
		{work: "CHECKIN.SIGN, " + who, scene: sc, target: 5, gauge: perUser(p.sign)},
	}
}

// growthRows compare ten times the users with the rows of a smaller programme.
func (p programme) growthRows(who, fewer string) []row {
	sc := &scene{sync: always, preload: p.writeBoard, maxMemory: "8gb", peers: []string{}}
	grown := func(work string, g gauge) row {
		return row{work: work + who, scene: sc, target: 0.1, against: work + fewer, brief: true, gauge: g}
	}
	return []row{
		grown("CHECKIN.ACTIVE for a month, ", elapsed{job: p.activeIn(30)}),
		grown("CHECKIN.RETENTION 30×7, ", elapsed{job: p.retention}),
		p.topRow(sc, "STREAK", who, "CHECKIN.TOP STREAK 100, "+fewer),
		p.topRow(sc, "TOTAL", who, "CHECKIN.TOP TOTAL 100, "+fewer),
		grown("CHECKIN.SIGN, ", throughput{conns: 8, depth: 128, load: p.sign}),
	}
}

func (p programme) topRow(sc *scene, by, who, against string) row {
	job := func(s *script, _ product) { s.add(arrayOf(100), "CHECKIN.TOP", boardKey, by, "100") }
	return row{work: "CHECKIN.TOP " + by + " 100, " + who, scene: sc, target: 0.1, against: against, brief: true, gauge: elapsed{job: job}}
}

// touch brings every part of the board into memory.
func (p programme) touch(s *script, product product) {
	if !product.isBitroll() {
		return
	}
	for user := 0; user < p.users; user += 16 {
		s.add(integer(len(p.appendSigned(nil, user))), "CHECKIN.COUNT", boardKey, p.name(user))
	}
	for _, day := range p.days {
		s.add(anyInteger, "CHECKIN.ACTIVE", boardKey, day.String(), "EXCEPT", (day - 1).String())
	}
}

func (p programme) streaks(s *script, _ product, l lane) error {
	for _, user := range l.shuffled(p.users, 0) {
		streak := 0
		for signs(user, p.days[historyDays-1-streak]) {
			streak++
		}
		s.add(integer(streak), "CHECKIN.STREAK", boardKey, p.name(user))
	}
	return nil
}

func (p programme) stats(s *script, _ product, l lane) error {
	want := arrayOf(20) + bulk("date")
	for _, user := range l.shuffled(p.users, 0) {
		s.add(want, "CHECKIN.STATS", boardKey, p.name(user))
	}
	return nil
}

func span(days []checkin.Day) string { return days[0].String() + ".." + days[len(days)-1].String() }

func (p programme) activeIn(last int) func(*script, product) {
	return func(s *script, product product) {
		days := p.days[historyDays-last:]
		want := integer(p.active(days))
		if product.isBitroll() {
			s.add(want, "CHECKIN.ACTIVE", boardKey, span(days))
			return
		}
		args := []string{"BITOP", "OR", "result"}
		for _, day := range days {
			args = append(args, dayKey(day))
		}
		s.add(anyInteger, args...)
		s.add(want, "BITCOUNT", "result")
	}
}

func (p programme) retention(s *script, product product) {
	offsets := []checkin.Day{1, 2, 3, 5, 7, 14, 30}
	cohorts := p.days[historyDays-60 : historyDays-30]
	both := func(a, b checkin.Day) (count int) {
		for user := range p.users {
			if signs(user, a) && signs(user, b) {
				count++
			}
		}
		return count
	}
	// Counting every cell would take longer than the row, so the first is checked.
	first := integer(both(cohorts[0], cohorts[0]+offsets[0]))
	if product.isBitroll() {
		args := []string{"CHECKIN.RETENTION", boardKey, span(cohorts), "ANY", "OFFSETS"}
		for _, offset := range offsets {
			args = append(args, strconv.Itoa(int(offset)))
		}
		s.add(arrayOf(len(cohorts))+arrayOf(2+len(offsets))+bulk(cohorts[0].String())+integer(p.active(cohorts[:1]))+first, args...)
		return
	}
	for _, cohort := range cohorts {
		for _, offset := range offsets {
			s.add(anyInteger, "BITOP", "AND", "result", dayKey(cohort), dayKey(cohort+offset))
			s.add(first, "BITCOUNT", "result")
			first = anyInteger
		}
	}
}

// signScript does in Redis the part of CHECKIN.SIGN that fits in one month's key.
const signScript = `
local day = tonumber(string.sub(ARGV[1], 9))
local new = 1 - redis.call('SETBIT', KEYS[1], day - 1, 1)
redis.call('SETBIT', KEYS[2], ARGV[2], 1)
local bits, streak = redis.call('BITFIELD', KEYS[1], 'GET', 'u' .. day, 0)[1], 0
while bits % 2 == 1 do streak, bits = streak + 1, (bits - 1) / 2 end
return {new, streak, redis.call('BITCOUNT', KEYS[1])}`

func signScriptDigest() string { return fmt.Sprintf("%x", sha1.Sum([]byte(signScript))) }

// sign checks each user in on the empty month's first day, then on its second, and so on.
// Every reply must say that the check-in is new.
func (p programme) sign(s *script, product product, l lane) error {
	const depth = 128
	day, digest := p.gap.First, signScriptDigest()
	ours, theirs := arrayOf(10)+bulk("new")+integer(1), arrayOf(3)+integer(1)
	users := l.shuffled(p.users, 0)
	for _, user := range users[:len(users)/depth*depth] { // so that a pass ends with a pipeline
		if product.isBitroll() {
			s.add(ours, "CHECKIN.SIGN", boardKey, p.name(user), day.String())
		} else {
			s.add(theirs, "EVALSHA", digest, "2", userMonthKey(p.name(user), day), dayKey(day), day.String(), strconv.Itoa(user))
		}
	}
	s.renew = func(s *script) {
		s.replace(day.String(), (day + 1).String())
		day++
	}
	return nil
}
