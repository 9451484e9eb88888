package checkin

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
)

// Board holds the check-ins of one programme. A nil *Board reads as empty.
type Board struct {
	seed    uint64
	joined  int // Users are numbered from 0 to joined-1.
	present int // Those of them who are not forgotten.
	index   index
	pages   piece.Tree[page, *page]
	rolls   rolls
	// expected spares a writer the index, for the users that it has prefetched. Each
	// entry lies at the low byte of its hash, and is only a hint. It may be nil.
	expected *[256]entry

	settings Settings
	holidays history // Its kinds are Overrides. Clones share it, so it is never edited.
}

// NewBoard returns an empty board. No result depends on seed, which keys the
// hash of the users' names: make it random if strangers choose them.
func NewBoard(seed uint64) *Board {
	return &Board{seed: seed, index: newIndex(), settings: defaultSettings()}
}

// Clone returns a copy that shares its pieces with b until either changes
// them. It may run beside other readers.
func (b *Board) Clone() *Board {
	if b == nil {
		return nil
	}
	clone := &Board{
		seed: b.seed, joined: b.joined, present: b.present, settings: b.settings, holidays: b.holidays,
		index: index{b.index.buckets.Clone()}, pages: b.pages.Clone(),
	}
	for i := range b.rolls.days {
		r := &b.rolls.days[i]
		clone.rolls.insert(i, roll{day: r.day, signed: r.signed.Clone(), newcomers: r.newcomers.Clone()})
	}
	return clone
}

// Footprint returns the bytes of memory that the board takes, including pieces that
// it shares with others.
func (b *Board) Footprint() int {
	if b == nil {
		return 0
	}
	size := b.ownSize() + b.index.buckets.Footprint() + b.pages.Footprint()
	for i := range b.rolls.days {
		size += b.rolls.days[i].signed.Footprint() + b.rolls.days[i].newcomers.Footprint()
	}
	return size
}

func (b *Board) ownSize() int {
	size := int(unsafe.Sizeof(*b)) + 8*cap(b.holidays) + cap(b.rolls.days)*int(unsafe.Sizeof(roll{}))
	if b.expected != nil {
		size += int(unsafe.Sizeof(*b.expected))
	}
	return size
}

// User returns the history of a user, which is empty if the name is unknown.
func (b *Board) User(name []byte) User {
	if b == nil {
		return User{}
	}
	_, user, _ := b.find(name)
	return user
}

func (b *Board) userAt(p *page, slot int) User { return User{history: p.history(slot), board: b} }

// UserCount returns how many users have joined and are not forgotten.
func (b *Board) UserCount() int {
	if b == nil {
		return 0
	}
	return b.present
}

// Signed returns how many users signed on a day.
func (b *Board) Signed(day Day) int {
	if b == nil {
		return 0
	}
	i, found := b.rolls.search(day)
	if !found {
		return 0
	}
	return int(b.rolls.days[i].signed.Count())
}

func (b *Board) hash(name []byte) uint32 { return uint32(xxh3.HashSeed(name, b.seed) >> 32) }

// find looks a name up. An unknown one gets the number that it would join with.
func (b *Board) find(name []byte) (number uint32, user User, found bool) {
	hash := b.hash(name)
	if b.expected != nil {
		if e := b.expected[byte(hash)]; e.hash() == hash {
			if user, found = b.named(name, e.number()); found {
				return e.number(), user, true
			}
		}
	}
	for _, e := range b.index.from(hash) {
		if e.hash() != hash {
			break
		}
		if user, found = b.named(name, e.number()); found {
			return e.number(), user, true
		}
	}
	return uint32(b.joined), User{board: b}, false
}

// named returns the user with a number, and whether that user has the name.
func (b *Board) named(name []byte, number uint32) (User, bool) {
	if int(number) >= b.joined {
		panic(piece.Fault{Err: errBadIndex})
	}
	p, slot := b.page(int(number/pageUsers)), int(number%pageUsers)
	return b.userAt(p, slot), bytes.Equal(p.name(slot), name)
}

func (b *Board) page(number int) *page { return b.pages.At(number).Cell.Get() }

// join gives an unknown name the next number.
func (b *Board) join(name []byte) {
	number, pages := uint32(b.joined), b.pages.Len()
	if pages > 0 {
		b.page(pages - 1) // Load before the first write.
	}
	b.index.add(b.hash(name), number)
	if number%pageUsers == 0 {
		b.pages.Replace(pages, pages, newPageEntry(pages, new(page)))
	}
	b.editPage(int(number/pageUsers), func(p *page) { p.occupy(int(number%pageUsers), name) })
	b.joined++
	b.present++
}

func (b *Board) editPage(number int, change func(*page)) {
	b.pages.Update(number, func(e *pageEntry) { change(piece.Edit(&e.Cell)) })
}

// addMarks gives a user those of the marks that the user's history is open to.
func (b *Board) addMarks(user uint32, marks history) {
	slot := int(user % pageUsers)
	b.pages.Update(int(user/pageUsers), func(e *pageEntry) {
		if e.Cell.Patchable() {
			_, earlier := e.Cell.Patch()
			if changes := appendMarks(slices.Clip(earlier), slot, marks); len(changes) <= maxPagePatch {
				e.Cell = e.Cell.Patched(slices.Clone(changes))
				return
			}
		}
		p := piece.Edit(&e.Cell)
		for _, w := range marks {
			p.mark(slot, w)
		}
	})
}
