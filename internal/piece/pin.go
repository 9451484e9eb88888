package piece

import (
	"sync"
	"sync/atomic"
)

// Pins keeps pieces in memory whatever their source evicts or deletes, with one
// copy of each however many want it. It is safe for concurrent use.
type Pins struct {
	bytes  atomic.Int64
	mu     sync.Mutex
	pinned map[pinKey]*pin
}

// pinKey is where a piece is saved, which outlasts its cell, or else the cell.
type pinKey struct {
	saved   Ref
	unsaved Piece
}

type pin struct {
	key     pinKey
	cell    Piece // has the content, and no source
	size    int
	holders int
}

// Bytes returns the memory that the pinned pieces take.
func (p *Pins) Bytes() int64 { return p.bytes.Load() }

// Lease is one holder's pins. It belongs to one goroutine at a time.
type Lease struct {
	Pins *Pins
	// Grew hears of the lease's new size after each pin, and may refuse it.
	Grew func(bytes int) (ok bool)

	held  []*pin
	bytes int
}

// Bytes returns the memory of the lease's pieces, shared or not. A nil Lease has none.
func (l *Lease) Bytes() int {
	if l == nil {
		return 0
	}
	return l.bytes
}

// Release gives up all of the lease's pins. It can then be used again.
func (l *Lease) Release() {
	if len(l.held) == 0 {
		return
	}
	p := l.Pins
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, each := range l.held {
		if each.holders--; each.holders == 0 {
			delete(p.pinned, each.key)
			p.bytes.Add(-int64(each.size))
		}
	}
	if len(p.pinned) == 0 {
		p.pinned = nil // A map never shrinks.
	}
	l.held, l.bytes = nil, 0
}

// Pin returns a cell that has the content of the shared cell c for good. With a
// lease, all who pin a piece get the same copy, and Pin fails if the lease refuses.
func Pin[T any, P Content[T]](c *Cell[T, P], l *Lease) (_ *Cell[T, P], ok bool) {
	detach := func() *Cell[T, P] { return New(P(c.Get())).Share() }
	if l == nil {
		return detach(), true
	}
	// A piece may have been saved since somebody pinned it, so it has two keys.
	keys := [...]pinKey{{saved: c.ref()}, {unsaved: c}}
	held := l.Pins.hold(keys, nil)
	if held == nil {
		held = l.Pins.hold(keys, detach()) // The read needs no lock.
	}
	l.held, l.bytes = append(l.held, held), l.bytes+held.size
	return held.cell.(*Cell[T, P]), l.Grew(l.bytes)
}

// hold adds a holder to the pin with one of the keys. If there is none, it makes
// one of cell, or without a cell returns nil.
func (p *Pins) hold(keys [2]pinKey, cell Piece) *pin {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range keys {
		if found := p.pinned[key]; found != nil {
			found.holders++
			return found
		}
	}
	if cell == nil {
		return nil
	}
	added := &pin{key: keys[0], cell: cell, size: CellSize + cell.Size(), holders: 1}
	if added.key.saved.ID == 0 {
		added.key = keys[1]
	}
	if p.pinned == nil {
		p.pinned = make(map[pinKey]*pin)
	}
	p.pinned[added.key] = added
	p.bytes.Add(int64(added.size))
	return added
}
