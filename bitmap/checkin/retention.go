package checkin

import (
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/bitmap"
)

const (
	// MaxRetentionCells is the most cohorts times offsets in one report.
	MaxRetentionCells = 1_000_000
	// NotBegun stands for the count of a unit that starts after today.
	NotBegun = -1
)

// RetentionQuery describes a retention report.
type RetentionQuery struct {
	Period  Period // There is a cohort for each whole unit that it touches.
	By      Unit
	Anyone  bool  // A cohort is all who signed in its unit, not only those who first did then.
	Offsets []int // How many units later to look. 0 is the cohort's own unit.
}

// Cohort is a row of a retention report.
type Cohort struct {
	First    Day // The first day of its unit.
	Size     int
	Retained []int // For each offset, how many of the cohort signed in that unit, or [NotBegun].
}

// Retention returns a report's rows, earliest first. [All] runs from the first
// day on which anyone signed to today.
func (b *Board) Retention(q RetentionQuery, today Day) ([]Cohort, error) {
	if i := slices.IndexFunc(q.Offsets, func(offset int) bool { return offset < 0 }); i >= 0 {
		return nil, fmt.Errorf("offset %d is negative; offsets count forward, like 1 7 30", q.Offsets[i])
	}
	p := b.reported(q.Period, today)
	if p.empty() {
		return nil, nil
	}
	first := q.By.index(p.First)
	cohorts := q.By.index(p.Last) - first + 1
	if len(q.Offsets) > MaxRetentionCells/cohorts {
		return nil, fmt.Errorf("%d cohorts times %d offsets is more than the limit of %d; "+
			"ask for a shorter period or fewer offsets", cohorts, len(q.Offsets), MaxRetentionCells)
	}
	r := retention{board: b, RetentionQuery: q, current: q.By.index(today), sameAs: firstOccurrences(q.Offsets)}
	r.gather(first, cohorts)
	rows := make([]Cohort, cohorts)
	inParallel(cohorts, r.cohortsPerGoroutine(), func(from, to int) {
		for i := from; i < to; i++ {
			rows[i] = r.row(first + i)
		}
	})
	return rows, nil
}

// retention is a report under way. It knows units by their index.
type retention struct {
	RetentionQuery
	board   *Board
	current int                    // The unit that holds today.
	sameAs  []int                  // For each column, the first that has its offset.
	signed  map[int]*bitmap.Bitmap // Who signed in each unit that the report looks at.
}

func firstOccurrences(values []int) []int {
	seen, firsts := make(map[int]int), make([]int, len(values))
	for i, value := range values {
		if _, ok := seen[value]; !ok {
			seen[value] = i
		}
		firsts[i] = seen[value]
	}
	return firsts
}

// gather unites the days of each unit once, however many cells need it.
func (r *retention) gather(first, cohorts int) {
	r.signed = make(map[int]*bitmap.Bitmap)
	need := func(unit int) {
		if r.signed[unit] == nil {
			r.signed[unit] = r.board.formula(SignedAny(r.By.period(unit))).evaluate()
		}
	}
	for unit := first; unit < first+cohorts; unit++ {
		if r.Anyone {
			need(unit)
		}
		for _, offset := range r.Offsets {
			if offset <= r.current-unit {
				need(unit + offset)
			}
		}
	}
}

func (r *retention) cohortsPerGoroutine() int {
	const bitsPerGoroutine = 1 << 23
	if r.board == nil {
		return bitsPerGoroutine
	}
	return bitsPerGoroutine/(r.board.joined+1)/(len(r.Offsets)+1) + 1
}

func (r *retention) row(unit int) Cohort {
	period, members := r.By.period(unit), r.signed[unit]
	if !r.Anyone {
		members = r.board.formula(SignedFirst(period)).evaluate()
	}
	row := Cohort{First: period.First, Size: int(members.Count()), Retained: make([]int, len(r.Offsets))}
	for i, offset := range r.Offsets {
		switch {
		case offset > r.current-unit:
			row.Retained[i] = NotBegun
		case r.sameAs[i] < i:
			row.Retained[i] = row.Retained[r.sameAs[i]]
		case row.Size > 0:
			row.Retained[i] = int(bitmap.CountCombined(bitmap.And, members, r.signed[unit+offset]))
		}
	}
	return row
}
