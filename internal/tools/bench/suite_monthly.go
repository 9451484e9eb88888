package main

import (
	"math/bits"
	"math/rand/v2"
	"strconv"
)

// monthly is a number of users, each with one key that holds the days signed in a month.
type monthly int

func monthlyRows() []row {
	const users, more = monthly(1_000_000), monthly(3_000_000)
	durable, relaxed := &scene{sync: always, fill: users.fill}, &scene{sync: everysec, fill: users.fill}
	many := &scene{sync: always, fill: more.fill, skip: whyNoMemory}
	on := func(sc *scene, command string, target float64, g gauge) row {
		return row{work: command + " over 1M monthly keys", scene: sc, target: target, gauge: g}
	}
	load := func(conns, depth int, load func(*script, product, lane) error) throughput {
		return throughput{conns: conns, depth: depth, load: load}
	}
	first := func(s *script, _ product) { s.add(integer(bits.OnesCount32(signedDays(0))), "BITCOUNT", monthKey(0)) }
	return []row{
		on(durable, "GETBIT", 2, load(8, 128, users.readDays)),
		on(durable, "BITFIELD GET", 2, load(8, 128, users.readMonths)),
		on(durable, "BITCOUNT", 2, load(8, 128, users.countDays)),
		on(durable, "GETBIT", 1.1, load(50, 1, users.readDays)),
		on(durable, "GETBIT", 1, tail{load(50, 1, users.readDays)}),
		on(durable, "SETBIT", 2.5, load(8, 128, users.flipDays)),
		on(durable, "SETBIT", 1.5, load(1, 1, users.flipDays)),
		on(durable, "SETBIT", 1.1, load(50, 1, users.flipDays)),
		on(durable, "SETBIT", 1, tail{load(50, 1, users.flipDays)}),
		on(durable, "SETBIT and EXPIRE", 2, load(8, 128, users.flipAndExpire)),
		on(relaxed, "SETBIT", 2.5, load(8, 128, users.flipDays)),
		{work: "3M monthly keys", scene: many, target: 1.25, gauge: memory{item: "key", items: constant(int(more))}},
		{work: "first reply with 3M keys", scene: many, target: 10, gauge: elapsed{job: first, restart: true}},
		{work: "an idle server", scene: &scene{sync: always, peers: []string{}, skip: whyNoMemory}, target: 1, bound: 20e6, gauge: memory{item: "process", items: constant(1)}},
	}
}

const daysInMonth = 31

func monthKey(user int) string { return "sign." + strconv.Itoa(1_000_000+user) + ".2024-10" }

// signedDays is a user's first four bytes, with a random half of the days set.
func signedDays(user int) uint32 { return uint32(rand.NewPCG(uint64(user), 0).Uint64()) &^ 1 }

// chosenDay returns the day that the load asks about, and its bit after fill.
func chosenDay(user int) (day, bit int) {
	day = user % daysInMonth
	return day, int(signedDays(user) >> (31 - day) & 1)
}

func (m monthly) fill(s *script, _ product) error {
	for user := range int(m) {
		s.add("*1\r\n:0\r\n", "BITFIELD", monthKey(user), "SET", "u32", "0", strconv.FormatUint(uint64(signedDays(user)), 10))
	}
	return nil
}

// flipDays flips one day of each user and then flips it back. So every SETBIT changes a bit
// and must be logged, and its reply proves the write before it.
func (m monthly) flipDays(s *script, _ product, l lane) error {
	m.eachFlip(s, l, func(string) {})
	return nil
}

func (m monthly) flipAndExpire(s *script, _ product, l lane) error {
	m.eachFlip(s, l, func(key string) { s.add(integer(1), "EXPIRE", key, "2764800") })
	return nil
}

func (m monthly) eachFlip(s *script, l lane, then func(key string)) {
	for pass := range 2 {
		for _, user := range l.shuffled(int(m), pass) {
			day, bit := chosenDay(user)
			old := bit ^ pass
			s.add(integer(old), "SETBIT", monthKey(user), strconv.Itoa(day), strconv.Itoa(1-old))
			then(monthKey(user))
		}
	}
}

func (m monthly) readDays(s *script, _ product, l lane) error {
	return m.eachRead(s, l, func(user int) {
		day, bit := chosenDay(user)
		s.add(integer(bit), "GETBIT", monthKey(user), strconv.Itoa(day))
	})
}

func (m monthly) readMonths(s *script, _ product, l lane) error {
	return m.eachRead(s, l, func(user int) {
		s.add(arrayOf(1)+integer(int(signedDays(user))), "BITFIELD", monthKey(user), "GET", "u32", "0")
	})
}

func (m monthly) countDays(s *script, _ product, l lane) error {
	var counts [33]string // shared, so that checking a reply misses no cache
	for n := range counts {
		counts[n] = integer(n)
	}
	return m.eachRead(s, l, func(user int) { s.add(counts[bits.OnesCount32(signedDays(user))], "BITCOUNT", monthKey(user)) })
}

func (m monthly) eachRead(s *script, l lane, add func(user int)) error {
	for _, user := range l.shuffled(int(m), 0) {
		add(user)
	}
	s.disposable = true
	return nil
}
