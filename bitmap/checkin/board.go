package checkin

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/internal/piece"
)

// Board holds the check-ins of one programme. A nil *Board reads as empty.
type Board struct {
	seed    uint64
	joined  int // Users are numbered from 0 to joined-1.
	present int // Those of them who are not forgotten.
	index   index
	pages   []*pageCell
	rolls   rolls
	dirty   int // Bytes of the buckets and pages changed since the last Freeze.

	settings Settings
	holidays history // Its kinds are Overrides. Clones share it, so it is never edited.
}

// NewBoard returns an empty board. No result depends on seed, which keys the
// hash of the users' names: make it random if strangers choose them.
func NewBoard(seed uint64) *Board {
	first := new(bucket)
	return &Board{seed: seed, index: index{piece.New(first)}, dirty: first.Size(), settings: defaultSettings()}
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
	for _, e := range b.index.from(hash) {
		if e.hash() != hash {
			break
		}
		if int(e.number()) >= b.joined {
			panic(piece.Fault{Err: errBadIndex})
		}
		p, slot := b.pages[e.number()/pageUsers].Get(), int(e.number()%pageUsers)
		if bytes.Equal(p.name(slot), name) {
			return e.number(), b.userAt(p, slot), true
		}
	}
	return uint32(b.joined), User{board: b}, false
}

// join gives an unknown name the next number.
func (b *Board) join(name []byte) {
	number := uint32(b.joined)
	if number%pageUsers != 0 {
		b.pages[number/pageUsers].Get() // Load before the first write.
	}
	b.index.add(b.hash(name), number, &b.dirty)
	if number%pageUsers == 0 {
		vacant := new(page)
		b.pages = append(b.pages, piece.New(vacant))
		b.dirty += vacant.Size()
	}
	b.editUser(number, func(p *page, slot int) { p.occupy(slot, name) })
	b.joined++
	b.present++
}

func (b *Board) editUser(number uint32, change func(p *page, slot int)) {
	edit(&b.pages[number/pageUsers], &b.dirty, func(p *page) { change(p, int(number%pageUsers)) })
}

// edit changes the content of a cell, and adds to *dirty the bytes that this
// leaves unsaved.
func edit[T any, P piece.Content[T]](cell **piece.Cell[T, P], dirty *int, change func(*T)) {
	content, copied := piece.Edit(cell)
	if !copied {
		*dirty -= P(content).Size()
	}
	change(content)
	*dirty += P(content).Size()
}
