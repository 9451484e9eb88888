package bitmap

import "github.com/bitroll/bitroll/internal/prefetch"

// operand is one input's bits within one step of a walk.
type operand struct {
	content
	count int
}

// combineLists adds the result of op over operands that are all lists.
func (w *workspace) combineLists(op Op, operands []operand) {
	m := &w.offsets
	for i := range operands {
		m.sets = append(m.sets, operands[i].list)
	}
	w.addOffsets(m.combine(op))
}

// combineChunk adds the result of op over two or more operands in the chunk at
// first, by the cheapest means that their forms allow.
func (w *workspace) combineChunk(op Op, first uint64, operands []operand) {
	if suitsRoaring(op, w.countOnly, operands) {
		w.combineWithRoaring(op, first, operands)
	} else {
		w.combineWithKernels(op, first, operands)
	}
}

func (w *workspace) combineWithKernels(op Op, first uint64, operands []operand) {
	if len(operands) == 2 && w.combinePair(op.rule(), first, &operands[0], &operands[1]) {
		return
	}
	total, anyDense := 0, false
	for i := range operands {
		total += operands[i].count
		anyDense = anyDense || operands[i].dense != nil
	}
	// Merging passes over the values once for each doubling of the inputs.
	if anyDense || total*len(operands) > 2*maxArray {
		w.combineAsBytes(op, first, operands)
		return
	}
	m := &w.inChunk
	for i := range operands {
		m.sets = append(m.sets, operands[i].values(m.reserve(operands[i].count)))
	}
	w.addValues(first, m.combine(op))
}

// combinePair takes the shortcuts open to two operands, and reports whether any was.
func (w *workspace) combinePair(r rule, first uint64, a, b *operand) bool {
	// If the result is part of one operand, let that be a. Its bits can be looked up in b.
	isPart := !r.left || !r.right
	if isPart && (r.right || (r.both && b.count < a.count)) {
		a, b, r.left, r.right = b, a, r.right, r.left
	}
	switch {
	case a.dense != nil && b.dense != nil:
		w.combineDense(r, first, a, b)
	case isPart && a.list != nil && b.sparse != nil && a.count*lookupCost < b.count:
		w.addValues(first, b.sparse.sift(a.values(w.values[:]), r.both))
	case a.dense == nil && b.dense == nil && (a.hasRuns() || b.hasRuns()):
		w.combineRuns(r, first, a, b)
	case a.sparse != nil && b.sparse != nil && w.combineArrays(r, first, a.sparse, b.sparse):
	case isPart && a.dense == nil && a.count <= maxArray:
		w.addValues(first, sift(a.values(w.inChunk.reserve(a.count)), b.bytes(w), r.both))
		w.inChunk.reset()
	default:
		return false
	}
	return true
}

// combineDense adds the result of r over two dense operands, in one pass over them.
func (w *workspace) combineDense(r rule, first uint64, a, b *operand) {
	if w.countOnly {
		w.count += r.count(a.count, b.count, countCommon(a.dense, b.dense))
		return
	}
	result := w.nextChunk()
	applyBytes(r, result, a.dense, b.dense)
	n := min(len(a.dense), len(b.dense))
	switch {
	case r.left && len(a.dense) > n:
		n += copy(result[n:], a.dense[n:])
	case r.right:
		n += copy(result[n:], b.dense[n:])
	}
	w.addBytes(first, result[:n])
}

// combineArrays merges two array containers with vector code, if there is any for r.
func (w *workspace) combineArrays(r rule, first uint64, a, b *sparse) bool {
	merged, done := vectorMerge(&w.arrays, r, a.asArray(&w.block, w), b.asArray(&w.spare, w))
	switch {
	case !done:
		return false
	case w.countOnly:
		w.count += uint64(merged.count())
	case merged.count() <= maxArray:
		w.addArray(first, merged)
	default:
		clear(w.block[:])
		merged.mark(&w.block)
		w.addBytes(first, w.block[:])
	}
	return true
}

func (w *workspace) combineAsBytes(op Op, first uint64, operands []operand) {
	if op == Or {
		w.unite(operands)
	} else {
		reduceBytes(op, w.block[:], w.repeats[:], len(operands), func(i int) []byte { return operands[i].bytes(w) })
	}
	w.addBytes(first, w.block[:])
}

// unite writes the Or of the operands to w.block.
func (w *workspace) unite(operands []operand) {
	for i := range operands {
		operands[i].prefetch()
	}
	clear(w.block[:])
	var waiting [4][]byte
	n := 0
	for i := range operands {
		o := &operands[i]
		if o.dense == nil {
			o.mark(&w.block, w)
			continue
		}
		waiting[n] = o.dense
		n++
		if n == len(waiting) {
			orFour(w.block[:], &waiting)
			n = 0
		}
	}
	for _, src := range waiting[:n] {
		orBytes(w.block[:], src)
	}
}

// prefetch asks for the start of the operand. The loops over it ask for the rest.
func (o *operand) prefetch() {
	const line, start = 64, 1024
	p := []byte(o.dense)
	if o.sparse != nil {
		p = o.sparse.array
	}
	for at := 0; at < min(len(p), start); at += line {
		prefetch.Line(&p[at])
	}
}

// values writes the offsets in the chunk to dst, for an operand that is not dense.
func (o *operand) values(dst []uint32) []uint32 {
	if o.sparse != nil {
		return o.sparse.values(dst)
	}
	return narrow(dst, o.list)
}

// mark sets the operand's bits in dst.
func (o *operand) mark(dst *block, w *workspace) {
	switch {
	case o.dense != nil:
		orBytes(dst[:], o.dense)
	case o.sparse != nil:
		o.sparse.mark(dst, w)
	default:
		mark(dst, o.list)
	}
}

// bytes returns the chunk as plain bytes, which are valid until the next call.
func (o *operand) bytes(w *workspace) dense {
	if o.dense != nil {
		return o.dense
	}
	clear(w.spare[:])
	o.mark(&w.spare, w)
	return w.spare[:]
}
