package checkin_test

import (
	"fmt"
	"log"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

func Example() {
	board := checkin.NewBoard(0)
	name := []byte("1234")
	for _, day := range []int{1, 3, 4, 6} {
		change, err := checkin.Sign(name, checkin.Date(2024, time.October, day))
		if err != nil {
			log.Fatal(err)
		}
		board.Apply(change)
	}

	today := checkin.Date(2024, time.October, 7)
	user := board.User(name)
	fmt.Println("count:", user.Count(today.Month()))
	fmt.Println("longest:", user.Longest(checkin.All()))
	fmt.Println("streak:", user.LiveStreak(today))
	fmt.Printf("%s\n", user.AppendCalendar(nil, today.Month(), today))
	// Output:
	// count: 4
	// longest: 2
	// streak: 1
	// 1011010........................
}

func ExampleClock_ParsePeriod() {
	clock := checkin.At(time.Date(2024, time.October, 6, 12, 0, 0, 0, time.UTC), time.UTC)
	for _, text := range []string{"2024年2月", "2024-W41", "202409..yesterday", "05/10/2024"} {
		period, err := clock.ParsePeriod([]byte(text))
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(period)
	}
	// Output:
	// 2024-02-01..2024-02-29
	// 2024-10-07..2024-10-13
	// 2024-09-01..2024-10-05
	// "05/10/2024" is ambiguous; write the year first and in full, like 2024-10-05
}

func ExampleBoard_Active() {
	board, monday := checkin.NewBoard(0), checkin.Date(2024, time.October, 7)
	for user, days := range map[string][]checkin.Day{"1": {monday}, "2": {monday, monday + 1}, "3": {monday + 1}} {
		change, err := checkin.SignDays([]byte(user), days)
		if err != nil {
			log.Fatal(err)
		}
		board.Apply(change)
	}

	today := monday + 1
	thisWeek := checkin.SignedAny(today.Week())
	fmt.Println("this week:", board.Active(thisWeek))
	fmt.Println("but not today:", board.Active(thisWeek.Except(today.Period())))
	fmt.Println("new this year:", board.Active(checkin.SignedFirst(today.Year())))
	fmt.Println("leader:", board.TopStreaks(1, today))
	// Output:
	// this week: 3
	// but not today: 1
	// new this year: 3
	// leader: [{2 2}]
}

// A program can keep a board by saving its changes, and applying them again.
func ExampleDecodeChange() {
	change, err := checkin.Sign([]byte("1234"), checkin.Date(2024, time.October, 7))
	if err != nil {
		log.Fatal(err)
	}
	saved := change.Encode(nil)

	if change, err = checkin.DecodeChange(saved); err != nil {
		log.Fatal(err)
	}
	board := checkin.NewBoard(0)
	board.Apply(change)
	fmt.Println(board.User([]byte("1234")).Span())
	// Output: 2024-10-07 true
}
