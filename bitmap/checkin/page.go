package checkin

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

const pageUsers = 64

var errBadPage = errors.New("checkin: damaged page of users")

// page holds the names and histories of 64 users with consecutive numbers,
// packed end to end so that the collector sees two pointers. A slot with no
// name is vacant.
type page struct {
	names  []byte
	words  []word
	starts [pageUsers + 1]struct{ name, word uint32 }
}

// A page's entry has the page's number as its only key.
type pageEntry = piece.Entry[page, *page]

func newPageEntry(number int, p *page) pageEntry {
	return pageEntry{First: uint64(number), Last: uint64(number), Cell: piece.New(p)}
}

func (p *page) name(slot int) []byte {
	return p.names[p.starts[slot].name:p.starts[slot+1].name]
}

func (p *page) history(slot int) history {
	return p.words[p.starts[slot].word:p.starts[slot+1].word]
}

// occupy gives a vacant slot a name.
func (p *page) occupy(slot int, name []byte) {
	p.names = slices.Insert(withRoom(p.names, len(name)), int(p.starts[slot].name), name...)
	for later := slot + 1; later <= pageUsers; later++ {
		p.starts[later].name += uint32(len(name))
	}
}

// vacate erases a slot's marks and name.
func (p *page) vacate(slot int) {
	p.unmark(slot, All())
	start, end := p.starts[slot].name, p.starts[slot+1].name
	p.names = slices.Delete(p.names, int(start), int(end))
	for later := slot + 1; later <= pageUsers; later++ {
		p.starts[later].name -= end - start
	}
}

// mark adds those marks of w that the slot's history is open to.
func (p *page) mark(slot int, w word) {
	h := p.history(slot)
	if w = h.open(w); w.days() == 0 {
		return
	}
	for day := range (w.tag() | w&word(h.days(w.block(), kindExcused))).each {
		p.unmark(slot, day.Period())
	}
	i, found := p.history(slot).search(w.tag())
	i += int(p.starts[slot].word)
	if !found {
		p.words = slices.Insert(withRoom(p.words, 1), i, w)
		for later := slot + 1; later <= pageUsers; later++ {
			p.starts[later].word++
		}
	}
	p.words[i] |= w
}

// unmark clears the marks of every kind in a period.
func (p *page) unmark(slot int, period Period) {
	old := p.history(slot)
	kept := old.without(period)
	start := int(p.starts[slot].word)
	p.words = slices.Delete(p.words, start+len(kept), start+len(old))
	for later := slot + 1; later <= pageUsers; later++ {
		p.starts[later].word -= uint32(len(old) - len(kept))
	}
}

// withRoom returns s with room for n more elements. It grows by an eighth,
// where append would leave up to half of a board's memory unused.
func withRoom[S ~[]E, E any](s S, n int) S {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(slices.Grow(S(nil), len(s)+len(s)/8+n), s...)
}

// Size implements [piece.Content].
func (p *page) Size() int { return int(unsafe.Sizeof(*p)) + cap(p.names) + 8*cap(p.words) }

// Clone implements [piece.Content].
func (p *page) Clone() *page {
	return &page{names: slices.Clone(p.names), words: slices.Clone(p.words), starts: p.starts}
}

// Encode writes each slot's number of name bytes and of words as varints, then
// all the names, then all the words.
func (p *page) Encode(dst []byte) []byte {
	for slot := range pageUsers {
		dst = binary.AppendUvarint(dst, uint64(len(p.name(slot))))
		dst = binary.AppendUvarint(dst, uint64(len(p.history(slot))))
	}
	return appendWords(append(dst, p.names...), p.words)
}

// Decode implements [piece.Content].
func (p *page) Decode(data []byte) error {
	r := wire.NewReader(data)
	for slot := range pageUsers {
		p.starts[slot+1].name = p.starts[slot].name + uint32(r.Number(MaxName))
		p.starts[slot+1].word = p.starts[slot].word + uint32(r.Number(maxWords))
	}
	end := p.starts[pageUsers]
	names, words := r.Take(uint64(end.name)), r.Take(8*uint64(end.word))
	if r.End() != nil {
		return errBadPage
	}
	p.names, p.words = slices.Clone(names), decodeWords[word](words)
	if !p.valid() {
		return errBadPage
	}
	return nil
}

// valid reports whether every history is well formed and has a name.
func (p *page) valid() bool {
	for slot := range pageUsers {
		if h := p.history(slot); !h.valid(kindExcused) || len(h) > 0 && len(p.name(slot)) == 0 {
			return false
		}
	}
	return true
}

// A page's patch is a series of marks, as varints: a slot, a word's tag above the
// place of its first day, and its days from that place on. Erasing is never a patch,
// which would keep the marks on disk.
const (
	placeBits = 6
	// maxPagePatch holds about 40 check-ins.
	maxPagePatch = 192
)

func appendMarks(patch []byte, slot int, marks history) []byte {
	for _, w := range marks {
		place := bits.TrailingZeros64(w.days()) % 64
		patch = wire.AppendNumbers(patch, uint64(slot), uint64(w)>>kindShift<<placeBits|uint64(place), w.days()>>place)
	}
	return patch
}

// Patch implements [piece.Content].
func (p *page) Patch(marks []byte) error {
	r := wire.NewReader(marks)
	for r.More() {
		slot, tag := int(r.Number(pageUsers-1)), r.Number(maxWords<<placeBits-1)
		p.mark(slot, word(tag>>placeBits<<kindShift|r.Uvarint()<<(tag%64)&wholeBlock))
	}
	return r.Err()
}
