package bitmap

import "github.com/bitroll/bitroll/internal/prefetch"

// cursor is one input's place in a walk.
type cursor struct {
	pieces     *tree
	entries    []entry // the next few that are not yet passed
	at         uint64  // the start of the next chunk that may have bits
	rest       list    // if the first entry is a list and was loaded, its offsets from at
	firstInput bool
}

// seek passes all offsets below from, which starts a chunk, and loads only pages.
func (c *cursor) seek(from uint64) {
	if len(c.entries) > 0 && c.entries[0].Last < from {
		c.entries, c.rest = c.entries[1:], nil
	}
	if len(c.entries) == 0 || c.entries[0].Last < from {
		_, c.entries = c.pieces.Seek(from)
	}
	if len(c.entries) == 0 {
		return
	}
	c.at = max(from, c.entries[0].First)
	if len(c.rest) > 0 {
		if c.rest[0] < from {
			c.rest = c.rest[rank(c.rest, from):]
		}
		c.at = chunkStart(c.rest[0])
	}
}

// take returns the bits up to last of the current piece, which it loads.
func (c *cursor) take(last uint64) operand {
	e := &c.entries[0]
	if !listed(e) {
		if len(c.entries) > 2 { // Each link of the coming pieces is a cache miss.
			prefetch.Line(c.entries[2].Cell)
			c.entries[1].Cell.Prefetch()
		}
		loaded := e.Cell.Get()
		return operand{content{dense: loaded.dense, sparse: loaded.sparse}, int(e.Count)}
	}
	if len(c.rest) == 0 {
		c.rest = e.Cell.Get().list
		c.rest = c.rest[rank(c.rest, c.at):]
	}
	taken := c.rest[:rank(c.rest, last+1)]
	c.rest = c.rest[len(taken):]
	return operand{content{list: taken}, len(taken)}
}

// before orders cursors by place, and at the same place puts lists last.
func (c *cursor) before(other *cursor) bool {
	return c.at < other.at || (c.at == other.at && listed(&other.entries[0]) && !listed(&c.entries[0]))
}

// walk adds the result of op from first to last by moving the cursors together.
// Each step takes either one chunk, or a stretch where all pieces are lists, and
// involves only the inputs that have a piece there.
func (w *workspace) walk(op Op, inputs int, first, last uint64) {
	q := queue{cursors: w.queue[:0]}
	for i := range w.cursors {
		q.cursors = append(q.cursors, &w.cursors[i])
	}
	for q.resume(first); q.waiting > 0 && q.cursors[0].at <= last; {
		end := q.takeStep(last)
		present := q.cursors[q.waiting:]
		firstPresent := moveFirstInputUp(present)
		stepOp, yields := op.within(len(present), inputs, firstPresent)
		switch {
		case yields:
			w.step(stepOp, present, end)
		case len(present) == 1 && q.waiting == 0:
			end = MaxOffset
		case len(present) == 1:
			end = q.cursors[0].at - 1 // alone, it yields nothing until another joins it
		case len(present) > manyLists:
			for _, c := range present {
				if c.entries[0].Last > end {
					c.take(end)
				}
			}
		}
		q.resume(end + 1)
	}
	w.queue = q.cursors
}

// manyLists is the number of inputs beyond which a partly skipped list is loaded
// all the same. Otherwise it takes part in every step within its extent, which
// for many inputs adds up to quadratic time.
const manyLists = 16

func moveFirstInputUp(cursors []*cursor) (found bool) {
	for i, c := range cursors {
		if c.firstInput {
			cursors[0], cursors[i] = c, cursors[0]
			return true
		}
	}
	return false
}

// step adds the result of op over the present cursors up to end.
func (w *workspace) step(op Op, present []*cursor, end uint64) {
	if c := present[0]; len(present) == 1 && c.at == c.entries[0].First && end == c.entries[0].Last {
		w.addShared(c.pieces, &c.entries[0])
		return
	}
	operands, allListed := w.operands[:0], true
	for _, c := range present {
		operands = append(operands, c.take(end))
		allListed = allListed && listed(&c.entries[0])
	}
	if allListed {
		w.combineLists(op, operands)
	} else {
		w.combineChunk(op, chunkStart(end), operands)
	}
	clear(operands)
	w.operands = operands
}

// queue is a binary heap of the waiting cursors, followed by those taken from it.
type queue struct {
	cursors []*cursor
	waiting int
}

// takeStep takes the cursors that the next step involves, and returns its end.
func (q *queue) takeStep(last uint64) (end uint64) {
	lead := q.pop()
	end = min(last, lead.entries[0].Last)
	for q.waiting > 0 && q.cursors[0].at <= end {
		if next := q.cursors[0]; listed(&lead.entries[0]) && !listed(&next.entries[0]) {
			return next.at - 1
		}
		end = min(end, q.pop().entries[0].Last)
	}
	return end
}

func (q *queue) pop() *cursor {
	q.waiting--
	heap := q.cursors[:q.waiting]
	q.cursors[0], q.cursors[q.waiting] = q.cursors[q.waiting], q.cursors[0]
	for parent, child := 0, 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[parent]) {
			break
		}
		heap[parent], heap[child] = heap[child], heap[parent]
	}
	return q.cursors[q.waiting]
}

// resume moves the taken cursors on to from, and puts back those with pieces left.
func (q *queue) resume(from uint64) {
	heap := q.cursors
	for _, c := range heap[q.waiting:] {
		if c.seek(from); len(c.entries) == 0 {
			continue
		}
		i := q.waiting
		for ; i > 0 && c.before(heap[(i-1)/2]); i = (i - 1) / 2 {
			heap[i] = heap[(i-1)/2]
		}
		heap[i] = c
		q.waiting++
	}
	q.cursors = heap[:q.waiting]
}
