package checkin

import "math/bits"

// attendance returns the days of a block that add to a run, and those that end
// one. The functions below let any other day bridge a run.
func (u User) attendance(block int) (checkIns, missed uint64) {
	checkIns = u.history.days(block, kindSigned)
	return checkIns, wholeBlock &^ checkIns
}

// Streak returns the length of the run counted back from day: 0 if day is missed.
func (u User) Streak(day Day) int {
	if !day.inRange() {
		return 0
	}
	length := 0
	scope := day.bit()<<1 - 1
	for block := day.block(); block >= 0; block-- {
		checkIns, missed := u.attendance(block)
		length += bits.OnesCount64(checkIns & scope >> bits.Len64(missed&scope))
		if missed&scope != 0 {
			break
		}
		scope = wholeBlock
	}
	return length
}

// LiveStreak returns the streak that the user can still extend: it counts back
// from today, or from yesterday while today is unmarked.
func (u User) LiveStreak(today Day) int {
	if u.signed(today) {
		return u.Streak(today)
	}
	return u.Streak(today - 1)
}

// Run returns the length of the whole run that holds day, in both directions:
// 0 if day is missed.
func (u User) Run(day Day) int {
	if _, missed := u.attendance(day.block()); !day.inRange() || missed&day.bit() != 0 {
		return 0
	}
	length := u.Streak(day - 1)
	scope := wholeBlock &^ (day.bit() - 1)
	for block := day.block(); block <= MaxDay.block(); block++ {
		checkIns, missed := u.attendance(block)
		length += bits.OnesCount64(checkIns & scope & before(missed&scope))
		if missed&scope != 0 {
			break
		}
		scope = wholeBlock
	}
	return length
}

// Longest returns the length of the longest run, cut to a period.
func (u User) Longest(p Period) int {
	if p = p.clipped(); p.empty() || len(u.history) == 0 {
		return 0
	}
	first := max(p.First.block(), u.history[0].block())
	last := min(p.Last.block(), u.history[len(u.history)-1].block())
	longest, length := 0, 0
	for block := first; block <= last; block++ {
		checkIns, missed := u.attendance(block)
		checkIns &= p.within(block)
		for missed != 0 {
			run := checkIns & before(missed)
			longest = max(longest, length+bits.OnesCount64(run))
			length = 0
			checkIns &^= run
			missed &^= before(checkIns)
		}
		length += bits.OnesCount64(checkIns)
	}
	return max(longest, length)
}

// before returns the days before the earliest of days: all, if there is none.
func before(days uint64) uint64 { return days&-days - 1 }
