// Package sequence holds byte strings in a given order: a Redis list, the members of
// a sorted set by score, or the fields of a small hash. It has no I/O, locks or clock.
//
// The items are packed into pieces of up to 4 KB, in a tree that counts them. So an
// item is found by its rank in logarithmic time, and also by its bytes if the
// sequence is sorted.
//
// Any number of readers may use a sequence at once. The items that it hands out must
// not be changed, and are valid until the sequence changes. A write loads only what
// [Sequence.At] does for the ranks at its two ends, and offers each saved piece that it
// changes to a [piece.Scratch].
package sequence

import (
	"bytes"
	"iter"

	"github.com/bitroll/bitroll/internal/piece"
)

// Sequence is a series of items, which may repeat.
type Sequence struct {
	pieces tree
	form   *Form
	size   int // of all items
}

type (
	tree = piece.Tree[block, *block]
	// An entry's Extra is the size of its items. Its keys are zero, unless the sequence is sorted.
	entry = piece.Entry[block, *block]
)

// New returns an empty sequence.
func New(form *Form) *Sequence { return &Sequence{form: form} }

// Len returns the number of items. A nil sequence has none.
func (s *Sequence) Len() int {
	if s == nil {
		return 0
	}
	return int(s.pieces.Count())
}

// Size returns the bytes of all items.
func (s *Sequence) Size() int { return s.size }

// A place is where an item is or belongs: the position of an entry, and an index in its block.
type place struct{ i, at int }

// locate returns the place of a rank. The rank after the last is at the end of the last block.
func (s *Sequence) locate(rank int) (place, *entry) {
	last := s.pieces.Len() - 1
	if e, fromEnd := s.pieces.At(last), s.Len()-rank; fromEnd <= int(e.Count) {
		return place{last, int(e.Count) - fromEnd}, e
	}
	i, e, at := s.pieces.AtRank(uint64(rank))
	return place{i, at}, e
}

// blockOf loads an entry's piece.
func blockOf(e *entry) *block {
	b := e.Cell.Get()
	if len(b.ends) != int(e.Count) {
		panic(piece.Fault{Err: errBadPiece})
	}
	return b
}

// At returns the item of a rank.
func (s *Sequence) At(rank int) []byte {
	p, e := s.locate(rank)
	return blockOf(e).item(p.at)
}

// Range yields the ranks from one up to another with their items, or backwards.
func (s *Sequence) Range(from, to int, backwards bool) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) { s.walk(from, to, backwards, yield) }
}

// All yields every rank with its item.
func (s *Sequence) All(yield func(int, []byte) bool) { s.walk(0, s.Len(), false, yield) }

func (s *Sequence) walk(from, to int, backwards bool, yield func(int, []byte) bool) {
	if from >= to {
		return
	}
	rank, step := from, 1
	if backwards {
		rank, step = to-1, -1
	}
	p, e := s.locate(rank)
	for b := blockOf(e); from <= rank && rank < to; rank, p.at = rank+step, p.at+step {
		if p.at < 0 || p.at == len(b.ends) {
			p.i += step
			if b, p.at = blockOf(s.pieces.At(p.i)), 0; backwards {
				p.at = len(b.ends) - 1
			}
		}
		if !yield(rank, b.item(p.at)) {
			return
		}
	}
}

// Insert puts a copy of an item at a rank.
func (s *Sequence) Insert(rank int, item []byte, spill piece.Scratch) {
	var p place
	if s.Len() > 0 {
		p, _ = s.locate(rank)
	}
	s.insert(p, item, spill)
}

func hasRoom(e *entry, item []byte) bool {
	return e.Count < maxItems && int(e.Extra)+len(item) <= maxSize
}

func (s *Sequence) insert(p place, item []byte, spill piece.Scratch) {
	if s.Len() > 0 {
		e := s.pieces.At(p.i)
		switch atEnd := p.at == int(e.Count); {
		case hasRoom(e, item):
			s.edit(p.i, spill, func(b *block) { b.insert(p.at, item) })
			return
		case p == (place{}) || atEnd && p.i == s.pieces.Len()-1 || e.Count == 1:
			// A growing end leaves full blocks behind, and a huge item is never copied.
			p.i += min(p.at, 1)
		default:
			s.insert(s.split(p, e), item, spill)
			return
		}
	}
	b := new(block)
	b.insert(0, item)
	s.pieces.Replace(p.i, p.i, s.entryOf(b))
	s.size += len(item)
}

// split halves the entry at a place, and returns where that place then is.
func (s *Sequence) split(p place, e *entry) place {
	b, half := blockOf(e), int(e.Count)/2
	s.pieces.Replace(p.i, p.i+1, s.entryOf(new(block).add(b, 0, half)), s.entryOf(new(block).add(b, half, len(b.ends))))
	if p.at > half {
		return place{p.i + 1, p.at - half}
	}
	return p
}

// edit changes the block at a position, which must keep an item.
func (s *Sequence) edit(i int, spill piece.Scratch, change func(*block)) {
	s.pieces.Update(i, func(e *entry) {
		saved := e.Cell
		b := piece.Edit(&e.Cell)
		change(b)
		s.size += len(b.data) - int(e.Extra)
		if s.describe(e, b); e.Cell != saved {
			e.Cell.Spill(spill)
		}
	})
}

func (s *Sequence) entryOf(b *block) entry {
	e := entry{Cell: piece.New(b)}
	s.describe(&e, b)
	return e
}

func (s *Sequence) describe(e *entry, b *block) {
	if e.Count, e.Extra = uint32(len(b.ends)), uint32(len(b.data)); s.form.Sorted {
		e.First, e.Last = keyOf(b.item(0)), keyOf(b.last())
	}
}

// Set replaces the item of a rank with a copy of another.
func (s *Sequence) Set(rank int, item []byte, spill piece.Scratch) {
	p, e := s.locate(rank)
	if old := blockOf(e).item(p.at); e.Count == 1 || int(e.Extra)-len(old)+len(item) <= maxSize {
		s.edit(p.i, spill, func(b *block) { b.remove(p.at, p.at+1); b.insert(p.at, item) })
		return
	}
	s.edit(p.i, nil, func(b *block) { b.remove(p.at, p.at+1) })
	s.insert(p, item, spill)
}

// Remove deletes the ranks from one up to another.
func (s *Sequence) Remove(from, to int, spill piece.Scratch) {
	if from >= to {
		return
	}
	first, _ := s.locate(from)
	last := first
	if to > from+1 {
		last, _ = s.locate(to - 1)
	}
	if first.i < last.i {
		s.removeWithin(last.i, 0, last.at+1, spill)
		for i := first.i + 1; i < last.i; i++ {
			s.size -= int(s.pieces.At(i).Extra)
		}
		if first.i+1 < last.i {
			s.pieces.Replace(first.i+1, last.i)
		}
		last.at = int(s.pieces.At(first.i).Count) - 1
	}
	s.removeWithin(first.i, first.at, last.at+1, spill)
	s.join(first.i)
}

// removeWithin deletes items of one entry, and reports whether that was all of it.
func (s *Sequence) removeWithin(i, from, to int, spill piece.Scratch) (emptied bool) {
	if e := s.pieces.At(i); to-from == int(e.Count) {
		s.size -= int(e.Extra)
		s.pieces.Replace(i, i+1)
		return true
	}
	s.edit(i, spill, func(b *block) { b.remove(from, to) })
	return false
}

// join makes one block of a thin one and a neighbour that is in memory, and reports
// whether it did. The ends are left alone, since a queue is about to use them up.
func (s *Sequence) join(i int) bool {
	if i == 0 || i >= s.pieces.Len()-1 {
		return false
	}
	if e := s.pieces.At(i); e.Count > maxItems/4 || e.Extra > maxSize/4 {
		return false
	}
	for at := i - 1; at <= i; at++ {
		left, right := s.pieces.At(at).Cell.Present(), s.pieces.At(at+1).Cell.Present()
		if left != nil && right != nil && len(left.ends)+len(right.ends) <= maxItems*3/4 && len(left.data)+len(right.data) <= maxSize*3/4 {
			s.pieces.Replace(at, at+2, s.entryOf(left.Clone().add(right, 0, len(right.ends))))
			return true
		}
	}
	return false
}

// RemoveEqual deletes the items that equal one, among the ranks from one up to another.
// It loads all of those.
func (s *Sequence) RemoveEqual(from, to int, item []byte, spill piece.Scratch) {
	for from < to {
		p, e := s.locate(to - 1)
		b, first := blockOf(e), max(0, p.at+1-(to-from))
		to -= p.at + 1 - first
		var kept *block
		for at := p.at; at >= first; at-- {
			if !bytes.Equal(b.item(at), item) {
				continue
			}
			if kept == nil {
				kept = b.Clone()
			}
			kept.remove(at, at+1)
		}
		switch {
		case kept == nil:
		case len(kept.ends) == 0:
			s.removeWithin(p.i, 0, len(b.ends), spill)
		default:
			s.edit(p.i, spill, func(b *block) { *b = *kept })
			s.join(p.i)
		}
	}
}
