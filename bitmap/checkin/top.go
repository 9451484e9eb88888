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
func (b *Board) TopStreaks(n int, today Day) []Standing { return b.everyone().TopStreaks(n, today) }

// TopTotals returns up to n users by [User.Count] for a period, in the order of
// [Board.TopStreaks].
func (b *Board) TopTotals(n int, period Period) []Standing { return b.everyone().TopTotals(n, period) }

// Group is some of a board's users. Ranking one group after another lets writers
// in between. It is valid until the board changes.
type Group struct {
	board    *Board
	from, to int // pages
}

// Group returns about count users in joining order, and the cursor of the next
// group. A walk starts at cursor 0 and ends when that comes back.
func (b *Board) Group(cursor uint64, count int) (g Group, next uint64) {
	g = b.everyone()
	g.from = int(min(cursor, uint64(g.to)))
	if pages := max(count/pageUsers, 1); pages < g.to-g.from {
		g.to = g.from + pages
		next = uint64(g.to)
	}
	return g, next
}

func (b *Board) everyone() Group {
	if b == nil {
		return Group{}
	}
	return Group{board: b, to: b.pages.Len()}
}

// TopStreaks is [Board.TopStreaks] within the group.
func (g Group) TopStreaks(n int, today Day) []Standing {
	b := g.board
	if b == nil {
		return nil
	}
	yesterday := min(max(today-1, MinDay), MaxDay)
	block := yesterday.block()
	working := ^b.rest(block)
	return g.top(n, func(p *page, slot, floor int) int {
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

// TopTotals is [Board.TopTotals] within the group.
func (g Group) TopTotals(n int, period Period) []Standing {
	b := g.board
	if period = period.normalized(); b == nil {
		return nil
	}
	var within [1 << (64 - blockShift)]uint64
	for block := period.First.block(); block <= period.Last.block(); block++ {
		within[block] = period.within(block)
	}
	return g.top(n, func(p *page, slot, floor int) int {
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

func (g Group) top(n int, score scorer) []Standing {
	b := g.board
	if n = min(n, b.joined); n <= 0 {
		return nil
	}
	var (
		mu        sync.Mutex
		finalists []contender
	)
	inParallel(g.to-g.from, pagesPerGoroutine, func(from, to int) {
		found := b.contenders(g.from+from, g.from+to, n, score)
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
		p := b.page(i)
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
