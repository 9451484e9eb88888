package checkin

import "math/bits"

// attendance returns the days of a block that add to a run, and those that end
// one. The functions below let any other day bridge a run.
func (u User) attendance(block int) (checkIns, missed uint64) {
	m := u.history.marks(block)
	return m.checkIns(), wholeBlock &^ (m.any() | u.board.rest(block))
}

// hasWorkingWeek reports whether the weekend leaves any working day. If not, a block
// with no mark and no holiday neither adds to a run nor ends it.
func (u User) hasWorkingWeek() bool { return u.board == nil || u.board.settings.Weekend != wholeWeek }

// earlier returns the nearest earlier block that can matter to a run.
func (u User) earlier(block int) int {
	if u.hasWorkingWeek() {
		return block - 1
	}
	return max(u.history.blockBefore(block), u.board.holidays.blockBefore(block))
}

// later returns the nearest later block that can matter to a run.
func (u User) later(block int) int {
	if u.hasWorkingWeek() {
		return block + 1
	}
	return min(u.history.blockAfter(block), u.board.holidays.blockAfter(block))
}

// Streak returns the length of the run counted back from day: 0 if day is missed.
func (u User) Streak(day Day) int {
	if !day.inRange() {
		return 0
	}
	length := 0
	scope := day.bit()<<1 - 1
	for block := day.block(); block >= 0; block = u.earlier(block) {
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
	if u.CheckedIn(today) {
		return u.Streak(today)
	}
	return u.Streak(today - 1)
}

// Run returns the length of the whole run that holds day, in both directions:
// 0 if day is missed.
func (u User) Run(day Day) int {
	if !day.inRange() {
		return 0
	}
	if _, missed := u.attendance(day.block()); missed&day.bit() != 0 {
		return 0
	}
	length := u.Streak(day - 1)
	scope := wholeBlock &^ (day.bit() - 1)
	for block := day.block(); block <= MaxDay.block(); block = u.later(block) {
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
	for block := first; block <= last; {
		checkIns, missed := u.attendance(block)
		checkIns &= p.within(block)
		if missed != 0 && checkIns|missed == wholeBlock {
			// Nothing bridges a run here, so all runs can be measured at once.
			longest = max(longest, length+bits.TrailingZeros64(missed), longestOnes(checkIns))
			length, checkIns, missed = blockDays-bits.Len64(missed), 0, 0
		}
		for missed != 0 {
			run := checkIns & before(missed)
			longest = max(longest, length+bits.OnesCount64(run))
			length = 0
			checkIns &^= run
			missed &^= before(checkIns)
		}
		if length += bits.OnesCount64(checkIns); length > 0 {
			block = u.later(block)
		} else {
			block = u.history.blockAfter(block)
		}
	}
	return max(longest, length)
}

// before returns the days before the earliest of days: all, if there is none.
func before(days uint64) uint64 { return days&-days - 1 }

// longestOnes shortens every run of ones by one until none is left.
func longestOnes(days uint64) (length int) {
	for ; days != 0; days &= days >> 1 {
		length++
	}
	return length
}
