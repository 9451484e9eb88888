package bitmap

import (
	"slices"

	"github.com/bitroll/bitroll/internal/piece"
)

// builder packs bits, which arrive in ascending order and a whole chunk at a
// time, into pieces. It alone chooses their forms. It copies what it is given,
// unless that is its own nextChunk.
type builder struct {
	countOnly bool // build nothing
	count     uint64
	entries   []entry
	spill     piece.Scratch // takes the pieces that do not fit in memory, or is nil
	scattered list          // offsets that wait for a list to fill
	values    [maxArray]uint32
	packed    block
	next      *content // see nextChunk
}

// addShared adds another bitmap's piece as it is.
func (b *builder) addShared(from *tree, e *entry) {
	b.count += uint64(e.Count)
	if !b.countOnly {
		b.flush()
		b.entries = append(b.entries, *e)
		b.entries[len(b.entries)-1].Cell = from.Lend(e)
	}
}

// repeat adds the chunk at first with the same cell as a chunk that was just added.
func (b *builder) repeat(e entry, first uint64) {
	b.flush()
	e.First, e.Last, e.Cell = first, chunkEnd(first), e.Cell.Share()
	b.entries, b.count = append(b.entries, e), b.count+uint64(e.Count)
}

// addOffsets adds the sorted offsets of any number of chunks.
func (b *builder) addOffsets(offsets list) {
	if b.countOnly {
		b.count += uint64(len(offsets))
		return
	}
	for i := 0; i+crowd <= len(offsets); i++ {
		first := chunkStart(offsets[i])
		if offsets[i+crowd-1] > chunkEnd(first) {
			continue
		}
		end := rank(offsets, first+chunkBits)
		b.scatter(offsets[:i])
		b.addValues(first, narrow(make([]uint32, end-i), offsets[i:end]))
		offsets, i = offsets[end:], -1
	}
	b.scatter(offsets)
}

// narrow writes the offsets of one chunk to dst, relative to that chunk.
func narrow(dst []uint32, offsets list) []uint32 {
	dst = dst[:len(offsets)]
	for i, offset := range offsets {
		dst[i] = uint32(offset & chunkMask)
	}
	return dst
}

// addValues adds the chunk at first, given as sorted offsets within it.
func (b *builder) addValues(first uint64, values []uint32) {
	count := len(values)
	b.count += uint64(count)
	if b.countOnly {
		return
	}
	if count < crowd {
		for _, value := range values {
			b.scattered = append(b.scattered, first+uint64(value))
		}
		b.cutLists(maxList)
		return
	}
	length := int(values[count-1]/8) + 1
	limit := runLimit(length, count)
	switch runs := countRuns(values, limit); {
	case runs < limit:
		b.addChunk(first, count, &content{sparse: sparseRuns(values, runs)})
	case arrayIsSmaller(length, count):
		b.addChunk(first, count, &content{sparse: sparseArray(packArray(&b.packed, values))})
	default:
		d := withRoom(dense(nil), length)[:length]
		for _, value := range values {
			d.flip(uint64(value))
		}
		b.addChunk(first, count, &content{dense: d})
	}
}

// addArray adds the chunk at first, given as an array.
func (b *builder) addArray(first uint64, a array) {
	count := a.count()
	if count >= crowd {
		length := int(a.at(count-1)/8) + 1
		if arrayIsSmaller(length, count) && a.hasRunsAtLeast(runLimit(length, count)) {
			b.count += uint64(count)
			b.addChunk(first, count, &content{sparse: sparseArray(a)})
			return
		}
	}
	b.addValues(first, a.values(b.values[:]))
}

// addBytes adds the chunk at first, given as plain bytes.
func (b *builder) addBytes(first uint64, d dense) {
	d = d.trimmed()
	count := countOnes(d)
	if b.countOnly {
		b.count += uint64(count)
		return
	}
	if count < crowd || arrayIsSmaller(len(d), count) {
		b.addValues(first, d.values(b.values[:]))
		return
	}
	b.count += uint64(count)
	limit := runLimit(len(d), count)
	if runs := d.countRuns(limit); runs < limit {
		b.addChunk(first, count, &content{sparse: viewSparse(d.appendRuns(runHeader(count, runs)))})
	} else {
		b.addChunk(first, count, b.denseContent(d))
	}
}

// arrayIsSmaller reports whether count bits take less room as an array than as
// length plain bytes.
func arrayIsSmaller(length, count int) bool { return sparseOverhead+2*count < length }

// runLimit returns the number of runs below which they are the best form.
func runLimit(length, count int) int { return min(count/2, (length-sparseOverhead)/4, maxRuns) }

// countRuns returns the number of runs in values, but stops counting at limit.
func countRuns(values []uint32, limit int) int {
	runs := 1
	for i := 1; i < len(values) && runs < limit; i++ {
		runs += one(values[i] != values[i-1]+1)
	}
	return runs
}

func (b *builder) addChunk(first uint64, count int, c *content) {
	b.flush()
	b.addPiece(entry{First: first, Last: chunkEnd(first), Count: uint32(count)}, c)
}

func (b *builder) addPiece(e entry, c *content) {
	e.Cell = piece.New(c)
	e.Cell.Spill(b.spill)
	b.entries = append(b.entries, e)
}

func (b *builder) scatter(offsets list) {
	b.count += uint64(len(offsets))
	b.scattered = append(b.scattered, offsets...)
	b.cutLists(maxList)
}

// flush ends the current list.
func (b *builder) flush() { b.cutLists(0) }

// cutLists makes lists of the scattered offsets until at most keep are left.
func (b *builder) cutLists(keep int) {
	rest := b.scattered
	if len(rest) <= keep {
		return
	}
	for len(rest) > keep {
		n := len(rest)
		if n > maxList {
			n = rank(rest, chunkStart(rest[min(n/2, maxList)]))
		}
		e := entry{First: chunkStart(rest[0]), Last: chunkEnd(rest[n-1]), Count: uint32(n), Extra: 1}
		b.addPiece(e, &content{list: slices.Clone(rest[:n])})
		rest = rest[n:]
	}
	b.scattered = append(b.scattered[:0], rest...)
}

// result returns all that was added, as a value of length bytes.
func (b *builder) result(length uint64) *pieced {
	b.flush()
	return &pieced{length, piece.Build(b.entries)}
}

func (b *builder) reset() {
	clear(b.entries)
	b.entries, b.scattered = b.entries[:0], b.scattered[:0]
	b.countOnly, b.count, b.spill = false, 0, nil
}
