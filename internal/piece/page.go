package piece

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"slices"
	"unsafe"

	"github.com/bitroll/bitroll/internal/wire"
)

const (
	// fanout is the most entries or links in a page. With the allocator's header, that
	// many entries fill 4 KB.
	fanout = 127
	maxKey = 1<<63 - 1
)

var errBadPage = errors.New("a page disagrees with its parent")

// page is a node of a tree. A leaf has entries, and any other has links.
type page[T any, P Content[T]] struct {
	entries []Entry[T, P]
	links   []link[T, P]
	cells   int // about the overhead of the entries' cells

	// A key is probably at (key-origin)*density, and a position at i*share. Offsets,
	// hashes and users' numbers are often spread evenly, and then that is exact.
	origin         uint64
	density, share float64

	saved *Ref // between locate and Decode
}

// link is what is known of a page without loading it.
type link[T any, P Content[T]] struct {
	first, last uint64
	cell        *Cell[page[T, P], *page[T, P]]
	count       uint64
	// start is the number of entries below the links before this one, and length
	// the number below this one.
	start, length int
}

// own returns the link's page p, or a copy if it is shared, for taking apart.
func (l *link[T, P]) own(p *page[T, P]) *page[T, P] {
	if l.cell.has(shared) {
		return p.Clone()
	}
	return p
}

func (p *page[T, P]) width() int { return len(p.entries) + len(p.links) }

// slice returns a page with a copy of some of p's entries or links.
func (p *page[T, P]) slice(from, to int) page[T, P] {
	if p.links != nil {
		return page[T, P]{links: slices.Clone(p.links[from:to])}
	}
	return page[T, P]{entries: slices.Clone(p.entries[from:to]), cells: overheadOf(p.entries[from:to])}
}

// summarize readies a changed page for searching, and describes it. It is not empty.
func (p *page[T, P]) summarize() link[T, P] {
	for at, start := 0, 0; at < len(p.links); at++ {
		p.links[at].start, start = start, start+p.links[at].length
	}
	whole := p.describe()
	// The last entry or link is left out, since a growing tree has not filled it yet.
	others := p.width() - 1
	lastKey, lastStart := uint64(0), others
	if p.links == nil {
		lastKey = p.entries[others].First
	} else {
		lastKey, lastStart = p.links[others].first, p.links[others].start
	}
	p.origin = whole.first
	p.density, p.share = float64(others)/float64(max(lastKey-p.origin, 1)), float64(others)/float64(max(lastStart, 1))
	return whole
}

func (p *page[T, P]) describe() (whole link[T, P]) {
	if p.links == nil {
		for i := range p.entries {
			whole.count += uint64(p.entries[i].Count)
		}
		whole.first, whole.last, whole.length = p.entries[0].First, p.entries[len(p.entries)-1].Last, len(p.entries)
		return whole
	}
	for i := range p.links {
		whole.count, whole.length = whole.count+p.links[i].count, whole.length+p.links[i].length
	}
	whole.first, whole.last = p.links[0].first, p.links[len(p.links)-1].last
	return whole
}

func (p *page[T, P]) guess(key uint64, width int) int {
	return min(max(int(float64(int64(key-p.origin))*p.density), 0), width-1)
}

// searchEntries returns the index of the first entry that ends at or after key.
func (p *page[T, P]) searchEntries(key uint64) int {
	entries := p.entries
	if len(entries) == 0 {
		return 0
	}
	at := p.guess(key, len(entries))
	if entries[at].First < key && key <= entries[at].Last {
		return at
	}
	return SearchNear(at, len(entries), func(i int) bool { return entries[i].Last >= key })
}

// searchLinks is searchEntries for links, but stops at the last. Pages differ in
// width, so a guess is often off by one; mending that takes no branch to mispredict.
func (p *page[T, P]) searchLinks(key uint64) int {
	links := p.links
	at := p.guess(key, len(links))
	at = min(max(at+one(key > links[at].last)-one(key < links[at].first), 0), len(links)-1)
	if links[at].first < key && key <= links[at].last {
		return at
	}
	return SearchNear(at, len(links)-1, func(i int) bool { return links[i].last >= key })
}

// one returns 1 for true and 0 for false. It compiles to no branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// linkAt returns the index of the link above a position, or of the last one.
func (p *page[T, P]) linkAt(i int) int {
	links := p.links
	at := min(int(float64(i)*p.share), len(links)-1)
	at = min(at+one(i >= links[at].start+links[at].length)-one(i < links[at].start), len(links)-1)
	for at > 0 && links[at].start > i {
		at--
	}
	for at+1 < len(links) && links[at+1].start <= i {
		at++
	}
	return at
}

// SearchNear is sort.Search for an answer that is probably close to guess. It then
// reads one or two cache lines rather than log n.
func SearchNear(guess, n int, reached func(int) bool) int {
	low, high := guess, guess
	for step := 1; high < n && !reached(high); step *= 2 {
		low, high = high+1, min(high+step, n)
	}
	if high == guess {
		for step := 1; low > 0 && reached(low-1); step *= 2 {
			low, high = max(low-step, 0), low-1
		}
	}
	for low < high {
		if middle := (low + high) / 2; reached(middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// cellsOf yields the cells of some entries. A cell may serve many in a row, and
// then comes once.
func cellsOf[T any, P Content[T]](entries []Entry[T, P]) iter.Seq[*Cell[T, P]] {
	return func(yield func(*Cell[T, P]) bool) {
		for i := range entries {
			if (i == 0 || entries[i].Cell != entries[i-1].Cell) && !yield(entries[i].Cell) {
				return
			}
		}
	}
}

func overheadOf[T any, P Content[T]](entries []Entry[T, P]) (size int) {
	for c := range cellsOf(entries) {
		size += c.overhead()
	}
	return size
}

func unsavedIn[T any, P Content[T]](entries []Entry[T, P]) (size int) {
	for c := range cellsOf(entries) {
		size += c.unsaved()
	}
	return size
}

// unsaved returns the size of the link's page and of all below it that is not frozen.
func (l *link[T, P]) unsaved() int {
	p := l.cell.content.Load()
	if p == nil || l.cell.has(frozen) {
		return 0
	}
	return p.Size() + p.unsavedBelow()
}

func (p *page[T, P]) unsavedBelow() int {
	size := unsavedIn(p.entries)
	for i := range p.links {
		size += p.links[i].unsaved()
	}
	return size
}

// freeze marks all that lies below the page as shared and frozen.
func (p *page[T, P]) freeze() {
	for c := range cellsOf(p.entries) {
		c.mark(shared | frozen)
	}
	for i := range p.links {
		if c := p.links[i].cell; !c.has(frozen) {
			c.Get().freeze()
			c.mark(shared | frozen)
		}
	}
}

func (p *page[T, P]) eachPrivate(visit func(*T)) {
	for i := range p.entries {
		if content := p.entries[i].Cell.Private(); content != nil {
			visit(content)
		}
	}
	for i := range p.links {
		if child := p.links[i].cell.Private(); child != nil {
			child.eachPrivate(visit)
		}
	}
}

// sum adds up p's heap, the pages below that open returns, and what size gives
// for their pieces.
func (p *page[T, P]) sum(open func(*Cell[page[T, P], *page[T, P]]) *page[T, P], size func(*Cell[T, P]) int) int {
	total := p.heap()
	for c := range cellsOf(p.entries) {
		total += size(c)
	}
	for i := range p.links {
		if child := open(p.links[i].cell); child != nil {
			total += int(unsafe.Sizeof(*child)) + child.sum(open, size)
		}
	}
	return total
}

func (p *page[T, P]) verify(check func(*Entry[T, P]) error) error {
	for i := range p.entries {
		if err := check(&p.entries[i]); err != nil {
			return err
		}
	}
	for _, l := range p.links {
		child := l.cell.Get()
		if got := child.describe(); got.first != l.first || got.last != l.last || got.count != l.count || got.length != l.length {
			return errBadPage
		}
		if err := child.verify(check); err != nil {
			return err
		}
	}
	return nil
}

// heap returns the bytes to which the page points, without any content.
func (p *page[T, P]) heap() int {
	return cap(p.entries)*int(unsafe.Sizeof(Entry[T, P]{})) + p.cells +
		cap(p.links)*int(unsafe.Sizeof(link[T, P]{})) + len(p.links)*CellSize
}

// Size implements [Content].
func (p *page[T, P]) Size() int { return int(unsafe.Sizeof(*p)) + p.heap() }

// Clone implements [Content].
func (p *page[T, P]) Clone() *page[T, P] {
	for c := range cellsOf(p.entries) {
		c.Share()
	}
	clone := *p
	clone.entries, clone.links = slices.Clone(p.entries), slices.Clone(p.links)
	for i := range clone.links {
		if l := &clone.links[i]; !l.cell.has(frozen) { // A frozen page is shared already.
			l.cell = New(l.cell.Get().Clone())
		}
	}
	return &clone
}

func (p *page[T, P]) children() []Piece {
	pieces := make([]Piece, 0, p.width())
	for i := range p.entries {
		pieces = append(pieces, p.entries[i].Cell)
	}
	for i := range p.links {
		pieces = append(pieces, p.links[i].cell)
	}
	return pieces
}

// Encode implements [Content]. A page is made of varints: its width, then for each
// entry or link
//
//	first key less the last key before | last key less the first | count | rest
//
// The rest of a link is the number of entries below it. That of an entry is its
// Extra, then its patch after the patch's length. The heights in the IDs of a
// page's children tell which it has.
func (p *page[T, P]) Encode(dst []byte) []byte {
	w := NewRootWriter(dst, p.width())
	for i := range p.entries {
		e := &p.entries[i]
		_, changes := e.Cell.Patch()
		w.Add(e.First, e.Last, e.Count, e.Extra, changes)
	}
	for _, l := range p.links {
		w.add(l.first, l.last, l.count, uint64(l.length))
	}
	return w.Fields
}

// RootWriter writes entries as [Tree.Thaw] reads them.
type RootWriter struct {
	Fields []byte
	last   uint64
}

// NewRootWriter starts to append a root with that many entries to fields.
func NewRootWriter(fields []byte, width int) RootWriter {
	return RootWriter{Fields: wire.AppendNumbers(fields, uint64(width))}
}

// Add writes the next entry.
func (w *RootWriter) Add(first, last uint64, count, extra uint32, patch []byte) {
	w.add(first, last, uint64(count), uint64(extra))
	w.Fields = wire.AppendBytes(w.Fields, patch)
}

func (w *RootWriter) add(first, last, count, rest uint64) {
	w.Fields, w.last = wire.AppendNumbers(w.Fields, first-w.last, last-first, count, rest), last
}

func (p *page[T, P]) locate(at Ref) { p.saved = &at }

// Decode implements [Content]. The page's children come before what Encode wrote.
func (p *page[T, P]) Decode(data []byte) error {
	at := *p.saved
	r := ManifestReader{Reader: wire.NewReader(data)}
	r.Refs, p.saved = List(r.Bytes()).Refs(at.Source), nil
	if len(r.Refs) == 0 || r.Refs[0].ID.Height() != at.ID.Height()-1 {
		return errBadPage
	}
	if p.read(&r); r.End() != nil || len(r.Refs) > 0 {
		return errBadPage
	}
	p.summarize()
	return nil
}

// Patch implements [Content]. No page has one.
func (p *page[T, P]) Patch([]byte) error { return errBadPage }

// read is the inverse of Encode, for an empty page.
func (p *page[T, P]) read(r *ManifestReader) {
	const maxLength = math.MaxInt / fanout / fanout
	refs := r.Refs[:r.Number(uint64(len(r.Refs)))]
	if r.Refs = r.Refs[len(refs):]; len(refs) == 0 {
		return
	}
	height := refs[0].ID.Height()
	if height == 0 {
		p.entries = make([]Entry[T, P], 0, len(refs))
	} else {
		p.links = make([]link[T, P], 0, len(refs))
	}
	var last uint64
	for i, ref := range refs {
		first := last + r.Number(maxKey-last)
		last = first + r.Number(maxKey-first)
		if ref.ID.Height() != height || height >= MaxHeight {
			r.Fail()
			return
		}
		if height > 0 {
			p.links = append(p.links, link[T, P]{
				first: first, last: last, count: r.Uvarint(), length: max(1, int(r.Number(maxLength))), cell: stored[page[T, P]](ref, nil),
			})
			continue
		}
		e := Entry[T, P]{First: first, Last: last, Count: uint32(r.Number(math.MaxUint32)), Extra: uint32(r.Number(math.MaxUint32))}
		changes := r.Bytes()
		if len(changes) == 0 && i > 0 && ref.ID == refs[i-1].ID && p.entries[i-1].Cell.overhead() == CellSize {
			e.Cell = p.entries[i-1].Cell.Share()
		} else {
			e.Cell = stored[T, P](ref, bytes.Clone(changes))
			p.cells += e.Cell.overhead()
		}
		p.entries = append(p.entries, e)
	}
}
