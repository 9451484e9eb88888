package checkin

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"
)

var benchmarkUsers = flag.Int("users", 1_000_000, "the size of BenchmarkEveryone's board")

// BenchmarkEveryone uses a year of history at 30% daily activity.
func BenchmarkEveryone(b *testing.B) {
	year := Date(2023, time.January, 1).Year()
	today, board, random := year.Last, NewBoard(1), rand.NewPCG(1, 2)
	apply, days := applier(b, board), []Day(nil)
	for n := range *benchmarkUsers {
		days = days[:0]
		for day := year.First; day <= today; day++ {
			if random.Uint64()%10 < 3 {
				days = append(days, day)
			}
		}
		apply(SignDays(numeric(n), days))
	}
	retention := func(anyone bool) {
		cohorts := Period{First: year.First, Last: year.First + 29}
		if _, err := board.Retention(RetentionQuery{cohorts, Days, anyone, []int{1, 2, 3, 4, 5, 6, 7}}, today); err != nil {
			b.Fatal(err)
		}
	}
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	run("ActiveMonth", func() { board.Active(SignedAny(today.Month())) })
	run("ActiveYear", func() { board.Active(SignedAny(year)) })
	run("ScanMonth100", func() { board.Scan(SignedAny(today.Month()), 5000, 100) })
	run("IDsDay", func() { _, _ = board.IDs(SignedAny(today.Period())) })
	run("RetentionNew", func() { retention(false) })
	run("RetentionAny", func() { retention(true) })
	run("TopStreaks", func() { board.TopStreaks(100, today) })
	run("TopTotals", func() { board.TopTotals(100, All()) })
	run("TopTotalsMonth", func() { board.TopTotals(100, today.Month()) })
}
