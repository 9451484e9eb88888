package piece

import (
	"iter"
	"slices"

	"github.com/bitroll/bitroll/internal/prefetch"
)

// Entry is what is known of a piece without loading it.
type Entry[T any, P Content[T]] struct {
	// First and Last bound the keys in the piece. They are below 2^63, and never
	// fall from one entry to the next.
	First, Last uint64
	Cell        *Cell[T, P]
	// Count is the number of elements in the piece. The tree adds these up.
	Count uint32
	// Extra is for the value's own use.
	Extra uint32
}

// Tree is a sequence of entries in a B+ tree whose pages are pieces. An entry is
// found by its key, by its position or by the rank of an element, and a change
// copies only the pages above it. The zero value is empty.
//
// Any number of readers may use a tree at once. The entries that it hands out must
// not be changed, and are valid until the tree changes.
type Tree[T any, P Content[T]] struct {
	root   page[T, P]
	length int
	count  uint64
	// unsaved is about the size of the pages and pieces that are not frozen. Readers
	// never look at it.
	unsaved int
}

// Build returns a tree with a copy of the entries.
func Build[T any, P Content[T]](entries []Entry[T, P]) Tree[T, P] {
	t := Tree[T, P]{root: page[T, P]{entries: entries}, unsaved: unsavedIn(entries)}
	if len(entries) <= fanout {
		t.root = t.root.slice(0, len(entries))
	}
	t.reshape()
	return t
}

// Len returns the number of entries.
func (t *Tree[T, P]) Len() int { return t.length }

// Count returns the sum of the entries' counts.
func (t *Tree[T, P]) Count() uint64 { return t.count }

// Seek returns the position of the first entry that ends at or after key. The run
// is that entry and some that follow, or empty if there is none.
func (t *Tree[T, P]) Seek(key uint64) (i int, run []Entry[T, P]) {
	i, p := t.leaf(key)
	at := p.searchEntries(key)
	return i + at, p.entries[at:]
}

// Find returns the position and the entry at which Seek stops, or nil.
func (t *Tree[T, P]) Find(key uint64) (i int, e *Entry[T, P]) {
	if i, run := t.Seek(key); len(run) > 0 {
		return i, &run[0]
	}
	return t.length, nil
}

// Prefetch starts to load the entry that Find will probably return.
func (t *Tree[T, P]) Prefetch(key uint64) {
	if _, p := t.leaf(key); len(p.entries) > 0 {
		prefetch.Line(&p.entries[p.guess(key, len(p.entries))])
	}
}

// leaf returns the page where key belongs, and the position of its first entry.
func (t *Tree[T, P]) leaf(key uint64) (start int, p *page[T, P]) {
	for p = &t.root; p.links != nil; {
		l := &p.links[p.searchLinks(key)]
		start, p = start+l.start, l.cell.Get()
	}
	return start, p
}

// From returns the entry at a position and some that follow, or none past the end.
func (t *Tree[T, P]) From(i int) []Entry[T, P] {
	if i >= t.length {
		return nil
	}
	p := &t.root
	for p.links != nil {
		l := &p.links[p.linkAt(i)]
		i, p = i-l.start, l.cell.Get()
	}
	return p.entries[i:]
}

// At returns the entry at a position.
func (t *Tree[T, P]) At(i int) *Entry[T, P] { return &t.From(i)[0] }

// Within yields the entries that reach into the keys from first to last.
func (t *Tree[T, P]) Within(first, last uint64) iter.Seq[*Entry[T, P]] {
	return func(yield func(*Entry[T, P]) bool) { t.walk(first, last, yield) }
}

// All yields every entry.
func (t *Tree[T, P]) All() iter.Seq[*Entry[T, P]] { return t.Within(0, maxKey) }

func (t *Tree[T, P]) walk(first, last uint64, yield func(*Entry[T, P]) bool) {
	if first > last {
		return
	}
	for i, run := t.Seek(first); len(run) > 0; run = t.From(i) {
		for k := range run {
			if e := &run[k]; e.First > last || !yield(e) || e.Last > last {
				return
			}
		}
		i += len(run)
	}
}

// CountBefore returns the sum of the counts before a position.
func (t *Tree[T, P]) CountBefore(i int) (count uint64) {
	p := &t.root
	for p.links != nil {
		at := p.linkAt(i)
		for k := range p.links[:at] {
			count += p.links[k].count
		}
		i, p = i-p.links[at].start, p.links[at].cell.Get()
	}
	for k := range p.entries[:i] {
		count += uint64(p.entries[k].Count)
	}
	return count
}

// AtRank returns the entry with the element of that rank, which is below
// [Tree.Count], its position, and the element's rank within the entry.
func (t *Tree[T, P]) AtRank(rank uint64) (i int, e *Entry[T, P], within int) {
	p := &t.root
	for p.links != nil {
		at := 0
		for ; rank >= p.links[at].count; at++ {
			rank -= p.links[at].count
		}
		i, p = i+p.links[at].start, p.links[at].cell.Get()
	}
	at := 0
	for ; rank >= uint64(p.entries[at].Count); at++ {
		rank -= uint64(p.entries[at].Count)
	}
	return i + at, &p.entries[at], int(rank)
}

// Lone returns the entry of a tree that has just one, in its root, or nil.
func (t *Tree[T, P]) Lone() *Entry[T, P] {
	if len(t.root.entries) != 1 {
		return nil
	}
	return &t.root.entries[0]
}

// Update lets change alter the entry at a position, and its piece through [Edit].
// The entry must stay in order.
func (t *Tree[T, P]) Update(i int, change func(*Entry[T, P])) {
	_, added := t.update(&t.root, i, change)
	t.count += added
}

func (t *Tree[T, P]) update(p *page[T, P], i int, change func(*Entry[T, P])) (e *Entry[T, P], added uint64) {
	if p.links == nil {
		e = &p.entries[i]
		cell, count, unsaved := e.Cell, e.Count, e.Cell.unsaved()
		change(e)
		t.unsaved += e.Cell.unsaved() - unsaved
		if e.Cell != cell {
			grown := e.Cell.overhead() - cell.overhead()
			if p.cells += grown; p != &t.root {
				t.unsaved += grown
			}
		}
		return e, uint64(e.Count) - uint64(count)
	}
	l := &p.links[p.linkAt(i)]
	i -= l.start
	e, added = t.update(t.edit(l), i, change)
	if l.count += added; i == 0 {
		l.first = e.First
	}
	if i == l.length-1 {
		l.last = e.Last
	}
	return e, added
}

// edit returns a link's page for changing.
func (t *Tree[T, P]) edit(l *link[T, P]) *page[T, P] {
	if p := l.cell.Private(); p != nil {
		return p
	}
	before := l.cell.unsaved()
	p := Edit(&l.cell)
	t.unsaved += p.Size() - before
	return p
}

// Spill calls [Cell.Spill] on the piece at a position.
func (t *Tree[T, P]) Spill(i int, to Scratch) {
	if to != nil && t.At(i).Cell.Private() != nil {
		t.Update(i, func(e *Entry[T, P]) { e.Cell.Spill(to) })
	}
}

// Replace puts a copy of the entries in the place of those from i up to j. After a
// [Fault] the tree has the entries that it had before.
func (t *Tree[T, P]) Replace(i, j int, entries ...Entry[T, P]) {
	if t.root.links != nil { // Only the pages above the two ends are read.
		t.Update(min(i, t.length-1), func(*Entry[T, P]) {})
		if j > i+1 {
			t.Update(j-1, func(*Entry[T, P]) {})
		}
	}
	t.unsaved += unsavedIn(entries)
	t.replace(&t.root, i, j, entries, j == t.length)
	t.reshape()
}

// replace may leave p empty or too wide, which its caller mends.
func (t *Tree[T, P]) replace(p *page[T, P], i, j int, entries []Entry[T, P], atEnd bool) {
	if p.links == nil {
		t.unsaved -= unsavedIn(p.entries[i:j])
		p.cells = max(0, p.cells+overheadOf(entries)-overheadOf(p.entries[i:j]))
		if p.entries = slices.Replace(p.entries, i, j, entries...); len(p.entries) < cap(p.entries)/4 {
			p.entries = slices.Clone(p.entries)
		}
		return
	}
	low, high := p.linkAt(i), p.linkAt(max(i, j-1))
	fresh := make([]link[T, P], 0, 4)
	for at := low; at <= high; at++ {
		l := &p.links[at]
		if at != low && at != high {
			t.unsaved -= l.unsaved()
			continue
		}
		child := t.edit(l)
		t.unsaved -= child.Size()
		t.replace(child, max(i-l.start, 0), min(j-l.start, l.length), entries, atEnd)
		switch entries = nil; {
		case child.width() > fanout:
			fresh = t.appendParts(fresh, child, atEnd)
		case child.width() > 0:
			fresh = append(fresh, t.linkTo(l.cell))
		}
	}
	p.links = slices.Replace(p.links, low, high+1, fresh...)
	t.join(p, low)
	t.join(p, low-1)
}

// linkTo describes a private page that has changed, and counts it as unsaved.
func (t *Tree[T, P]) linkTo(cell *Cell[page[T, P], *page[T, P]]) link[T, P] {
	p := cell.Private()
	t.unsaved += p.Size()
	l := p.summarize()
	l.cell = cell
	return l
}

// appendParts moves all that p has into as few new pages as will hold it. At the
// end of the tree, where it may well go on growing, it fills all but the last.
func (t *Tree[T, P]) appendParts(links []link[T, P], p *page[T, P], atEnd bool) []link[T, P] {
	width, each := p.width(), fanout
	if parts := (width + fanout - 1) / fanout; !atEnd {
		each = (width + parts - 1) / parts
	}
	for from := 0; from < width; from += each {
		links = append(links, t.linkTo(New(new(p.slice(from, min(from+each, width))))))
	}
	return links
}

// join makes one page of the children at and after a place, if they are small.
// It loads neither.
func (t *Tree[T, P]) join(p *page[T, P], at int) {
	if at < 0 || at+1 >= len(p.links) {
		return
	}
	left, right := p.links[at].cell.content.Load(), p.links[at+1].cell.content.Load()
	if left == nil || right == nil || left.width()+right.width() > fanout/2 {
		return
	}
	t.unsaved -= p.links[at].cell.unsaved() + p.links[at+1].cell.unsaved()
	left, right = p.links[at].own(left), p.links[at+1].own(right)
	joined := &page[T, P]{
		entries: slices.Concat(left.entries, right.entries), links: slices.Concat(left.links, right.links), cells: left.cells + right.cells,
	}
	p.links = slices.Replace(p.links, at, at+2, t.linkTo(New(joined)))
}

// narrowRoot is the width of a root that is not worth a page of its own.
const narrowRoot = 4

// reshape gives the tree the levels that its root calls for, and its totals.
func (t *Tree[T, P]) reshape() {
	for t.root.width() > fanout {
		t.deepen()
	}
	for len(t.root.links) == 1 {
		l := &t.root.links[0]
		child := l.cell.content.Load()
		if child == nil || child.width() > narrowRoot {
			break
		}
		t.unsaved -= l.cell.unsaved()
		t.root = *l.own(child)
	}
	if t.root.width() == 0 {
		*t = Tree[T, P]{}
		return
	}
	whole := t.root.summarize()
	t.length, t.count = whole.length, whole.count
}

func (t *Tree[T, P]) deepen() { t.root = page[T, P]{links: t.appendParts(nil, &t.root, true)} }

// Narrow moves a wide root into a page. That keeps a manifest with many trees small.
func (t *Tree[T, P]) Narrow() {
	if t.root.width() > narrowRoot {
		t.deepen()
		t.root.summarize()
	}
}

// Lend returns the cell of one of t's entries for use in another tree, or a copy.
// It counts as a read.
//
// A piece gets its ID when any of its holders is saved, and is swept once no record
// refers to it. So no value may share an unsaved piece that its own record will not
// refer to. That is so for the only piece of a value that is packed on disk, and for
// the pages that [Tree.Thaw] builds. Lend and [Tree.Clone] copy those.
func (t *Tree[T, P]) Lend(e *Entry[T, P]) *Cell[T, P] {
	if t.length == 1 && e.Cell.ID() == 0 {
		return New(P(P(e.Cell.Get()).Clone()))
	}
	return e.Cell.Share()
}

// Clone returns a tree that shares its pieces and saved pages with t until either
// changes them. It counts as a read.
func (t *Tree[T, P]) Clone() Tree[T, P] {
	if e := t.Lone(); e != nil {
		lent := *e
		lent.Cell = t.Lend(e)
		return Build([]Entry[T, P]{lent})
	}
	root := t.root.Clone()
	return Tree[T, P]{root: *root, length: t.length, count: t.count, unsaved: root.unsavedBelow()}
}

// EachPrivate visits the pieces that no other tree can reach.
func (t *Tree[T, P]) EachPrivate(visit func(*T)) { t.root.eachPrivate(visit) }

// Held is the tree's part of [Value.Held], without the Tree itself.
func (t *Tree[T, P]) Held() int { return t.root.heap() + max(0, t.unsaved) }

// Footprint is the tree's part of [Value.Footprint], without the Tree itself.
func (t *Tree[T, P]) Footprint() int {
	return t.root.sum(
		func(c *Cell[page[T, P], *page[T, P]]) *page[T, P] { return c.content.Load() },
		func(c *Cell[T, P]) int { return c.Size() })
}

// Weigh returns the [Tree.Footprint] that the tree has when all of it is in memory,
// but leaves what is saved where it is. Besides the pages, it reads at most limit
// pieces, evenly spaced, and at least one. The size is exact if that was all.
func (t *Tree[T, P]) Weigh(limit int) (size, read int, exact bool) {
	var absent []*Cell[T, P]
	size = t.root.sum(func(c *Cell[page[T, P], *page[T, P]]) *page[T, P] { return c.Peek() }, func(c *Cell[T, P]) int {
		present := c.Size()
		if present == 0 {
			absent = append(absent, c)
		}
		return present
	})
	if len(absent) == 0 {
		return size, 0, true
	}
	read = min(max(limit, 1), len(absent))
	sampled := 0
	for i := range read {
		sampled += P(absent[(2*i+1)*len(absent)/(2*read)].Peek()).Size()
	}
	return size + sampled*len(absent)/read, read, read == len(absent)
}

// Freeze is the tree's part of [Value.Freeze].
func (t *Tree[T, P]) Freeze(m *Manifest) {
	t.root.freeze()
	t.unsaved = 0
	m.Fields, m.Pieces = t.root.Encode(m.Fields), append(m.Pieces, t.root.children()...)
}

// Thaw is the tree's part of [Value.Thaw]. It accepts a root of any width.
func (t *Tree[T, P]) Thaw(r *ManifestReader) {
	if t.root.read(r); r.Err() != nil {
		*t = Tree[T, P]{}
		return
	}
	t.unsaved = t.root.unsavedBelow()
	t.reshape()
}

// Verify reads every page, reports one that disagrees with its parent, and passes
// each entry to check, in order.
func (t *Tree[T, P]) Verify(check func(*Entry[T, P]) error) error { return t.root.verify(check) }
