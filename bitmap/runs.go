package bitmap

// edges is a chunk as the ascending offsets at which its bits change: each run's
// first offset, then the one after its last. Chunks with runs are combined in
// this shape, at a cost that follows their runs and not their bits.
type edges []uint32

// edges appends the edges of an operand that is not dense.
func (o *operand) edges(dst edges) edges {
	if o.sparse != nil {
		return o.sparse.edges(dst)
	}
	for _, offset := range o.list {
		at := uint32(offset & chunkMask)
		if n := len(dst); n > 0 && dst[n-1] == at {
			dst[n-1]++
		} else {
			dst = append(dst, at, at+1)
		}
	}
	return dst
}

func (s *sparse) edges(dst edges) edges {
	for first, end := range s.bits.Ranges() {
		dst = append(dst, first, uint32(end))
	}
	return dst
}

func (o *operand) hasRuns() bool { return o.sparse != nil && o.sparse.hasRuns() }

// combineRuns adds the result of r over two operands, neither of them dense.
func (w *workspace) combineRuns(r rule, first uint64, a, b *operand) {
	const sentinel = chunkBits + 1
	w.left, w.right = append(a.edges(w.left[:0]), sentinel), append(b.edges(w.right[:0]), sentinel)
	left, right := w.left, w.right
	merged, keeps := w.inChunk.reserve(len(left)+len(right)), r.table()
	// A place is inside a run when an odd number of edges lie at or before it.
	n := 0
	for i, j := 0, 0; ; {
		x, y := left[i], right[j]
		if merged[n] = min(x, y); merged[n] == sentinel {
			break
		}
		i += one(x <= y)
		j += one(y <= x)
		n += (keeps>>(i&1+j&1*2) ^ n) & 1
	}
	w.addRuns(first, merged[:n])
	w.inChunk.reset()
}

// addRuns adds the chunk at first, given as edges.
func (w *workspace) addRuns(first uint64, e edges) {
	count := 0
	for i := 0; i < len(e); i += 2 {
		count += int(e[i+1] - e[i])
	}
	switch {
	case w.countOnly || count == 0:
		w.count += uint64(count)
	case count >= crowd && len(e)/2 < runLimit(int(e[len(e)-1]+7)/8, count):
		buf := runHeader(count, len(e)/2)
		for i := 0; i < len(e); i += 2 {
			buf = appendRun(buf, e[i], e[i+1]-1)
		}
		w.count += uint64(count)
		w.addChunk(first, count, &content{sparse: viewSparse(buf)})
	case count <= maxArray:
		values := w.values[:0]
		for i := 0; i < len(e); i += 2 {
			for at := e[i]; at < e[i+1]; at++ {
				values = append(values, at)
			}
		}
		w.addValues(first, values)
	default:
		clear(w.block[:])
		for i := 0; i < len(e); i += 2 {
			dense(w.block[:]).fill(e[i], e[i+1]-1)
		}
		w.addBytes(first, w.block[:])
	}
}

// addFull adds the chunk at first with all its bits set. Full chunks that are
// added in a row share one cell.
func (w *workspace) addFull(first uint64) {
	n := len(w.entries)
	if n == 0 || !full(&w.entries[n-1]) {
		w.addRuns(first, edges{0, chunkBits})
		return
	}
	w.repeat(w.entries[n-1], first)
}
