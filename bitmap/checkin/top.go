package checkin

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

// Standing is a row of a leaderboard.
type Standing struct {
	User  string
	Value int
}

// TopStreaks returns up to n users by [User.LiveStreak]: highest first, ties by
// who joined first, and no zeros.
func (b *Board) TopStreaks(n int, today Day) []Standing {
	if b == nil {
		return nil
	}
	yesterday := min(max(today-1, MinDay), MaxDay)
	block := yesterday.block()
	working := ^b.rest(block)
	return b.top(n, func(p *page, slot, floor int) int {
		// A streak above floor leaves none of the floor days before today missed.
		required := working & Period{First: today - Day(floor), Last: today - 1}.within(block)
		if h := p.history(slot); len(h) == 0 || required&^h.anyMarks(block) != 0 {
			return 0
		}
		return b.userAt(p, slot).LiveStreak(today)
	})
}

// anyMarks returns the days of a block that have a mark of any kind. It is
// quickest for the latest block.
func (h history) anyMarks(block int) (days uint64) {
	for i := len(h) - 1; i >= 0 && h[i].block() >= block; i-- {
		if h[i].block() == block {
			days |= h[i].days()
		}
	}
	return days
}

// TopTotals returns up to n users by [User.Count] for a period, in the order of
// [Board.TopStreaks].
func (b *Board) TopTotals(n int, period Period) []Standing {
	if period = period.normalized(); b == nil {
		return nil
	}
	var within [1 << (64 - blockShift)]uint64
	for block := period.First.block(); block <= period.Last.block(); block++ {
		within[block] = period.within(block)
	}
	return b.top(n, func(p *page, slot, floor int) int {
		marks := 0 // Of every kind, so at least the check-ins.
		for _, w := range p.history(slot) {
			marks += bits.OnesCount64(uint64(w) & within[w.block()])
		}
		if marks <= floor {
			return 0
		}
		return b.userAt(p, slot).Count(period)
	})
}

// A scorer returns the value of the user in a slot, or 0 if it can tell sooner
// that the value is not above floor.
type scorer func(p *page, slot, floor int) int

type contender struct {
	number uint32
	value  int32
}

const pagesPerGoroutine = 128

func (b *Board) top(n int, score scorer) []Standing {
	if n = min(n, b.joined); n <= 0 {
		return nil
	}
	var (
		mu        sync.Mutex
		finalists []contender
	)
	inParallel(len(b.pages), pagesPerGoroutine, func(from, to int) {
		found := b.contenders(from, to, n, score)
		mu.Lock()
		defer mu.Unlock()
		finalists = append(finalists, found...)
	})
	finalists = best(finalists, n)
	rows := make([]Standing, len(finalists))
	for i, c := range finalists {
		rows[i] = Standing{User: string(b.nameOf(uint64(c.number))), Value: int(c.value)}
	}
	return rows
}

// contenders returns fewer than 2n users of some pages, among them the best n.
// It goes in joining order, so a user who only ties with the nth is out.
func (b *Board) contenders(from, to, n int, score scorer) (kept []contender) {
	floor := 0
	for i := from; i < to; i++ {
		p := b.pages[i].Get()
		for slot := range pageUsers {
			value := score(p, slot, floor)
			if value <= floor {
				continue
			}
			if kept = append(kept, contender{uint32(i*pageUsers + slot), int32(value)}); len(kept) == 2*n {
				kept = best(kept, n)
				floor = int(kept[n-1].value)
			}
		}
	}
	return kept
}

func best(contenders []contender, n int) []contender {
	slices.SortFunc(contenders, func(a, b contender) int {
		return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.number, b.number))
	})
	return contenders[:min(n, len(contenders))]
}
