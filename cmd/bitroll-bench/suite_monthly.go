package main

import (
	"math/rand/v2"
	"strconv"
)

// monthly is a number of users, each with one key that holds the days signed in a month.
type monthly int

func monthlyRows() []row {
	const users = monthly(1_000_000)
	durable := &scene{sync: always, fill: users.fill}
	return []row{
		{
			work: "SETBIT over 1M monthly keys", scene: durable, target: 1.5,
			gauge: throughput{conns: 8, depth: 128, load: users.flipDays},
		},
		{
			work: "GETBIT over 1M monthly keys", scene: durable, target: 1.5,
			gauge: throughput{conns: 8, depth: 128, load: users.readDays},
		},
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
	for pass := range 2 {
		for _, user := range l.shuffled(int(m), pass) {
			day, bit := chosenDay(user)
			old := bit ^ pass
			s.add(integer(old), "SETBIT", monthKey(user), strconv.Itoa(day), strconv.Itoa(1-old))
		}
	}
	return nil
}

func (m monthly) readDays(s *script, _ product, l lane) error {
	for _, user := range l.shuffled(int(m), 0) {
		day, bit := chosenDay(user)
		s.add(integer(bit), "GETBIT", monthKey(user), strconv.Itoa(day))
	}
	return nil
}
