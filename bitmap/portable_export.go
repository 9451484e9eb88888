package bitmap

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// Export returns the set bits in a portable format, each chunk as its smallest
// container. It measures first, and builds nothing longer than limit bytes.
func (b *Bitmap) Export(format Format, limit int) ([]byte, error) {
	p := b.asPieced()
	if _, above := p.pieces.Find(bucketBits); format == Portable32 && above != nil {
		return nil, ErrNeeds64
	}
	w := borrowWorkspace()
	defer w.release()
	measure := exporter{w: w, format: format}
	measure.run(p, limit)
	if measure.size > limit {
		return nil, ErrExportTooLong
	}
	x := exporter{w: w, format: format, out: make([]byte, 0, measure.size)}
	x.run(p, limit)
	return x.out, nil
}

// chunks yields the start and the bits of each chunk that has any.
func (p *pieced) chunks() iter.Seq2[uint64, operand] {
	return func(yield func(uint64, operand) bool) {
		for e := range p.pieces.All() {
			c := e.Cell.Get()
			if !listed(e) && !yield(e.First, operand{*c, int(e.Count)}) {
				return
			}
			for rest := c.list; len(rest) > 0; {
				n := rank(rest, chunkEnd(rest[0])+1)
				if !yield(chunkStart(rest[0]), operand{content{list: rest[:n]}, n}) {
					return
				}
				rest = rest[n:]
			}
		}
	}
}

// exporter writes a payload to out or, if that is nil, only adds up its size.
type exporter struct {
	w      *workspace
	format Format
	out    []byte
	size   int

	buckets uint64
	pending []containerPlan // of the current bucket, whose header is not written yet
	header  []byte
	chunk   roaring.Bitmap
}

type containerPlan struct {
	first       uint64
	count, size int
	isRuns      bool
}

// run goes through p, but stops once the size is past limit.
func (x *exporter) run(p *pieced, limit int) {
	for first, o := range p.chunks() {
		if len(x.pending) > 0 && x.pending[0].first/bucketBits != first/bucketBits {
			x.endBucket()
		}
		x.add(first, &o)
		if x.size > limit {
			return
		}
	}
	if len(x.pending) > 0 || x.format == Portable32 {
		x.endBucket()
	}
	if x.format == Portable64 {
		x.insert(0, binary.LittleEndian.AppendUint64(nil, x.buckets))
	}
}

func (x *exporter) add(first uint64, o *operand) {
	var plan containerPlan
	if o.sparse != nil {
		plan = x.addSparse(o.sparse)
	} else {
		plan = x.addPlain(o)
	}
	plan.first, plan.count = first, o.count
	x.pending = append(x.pending, plan)
	x.size += plan.size
}

// addSparse lets roaring choose and write the container.
func (x *exporter) addSparse(s *sparse) containerPlan {
	// Unlike Clone, Or shares a container that has not changed since it was built.
	// RunOptimize then replaces it only in the copy.
	smallest := &x.chunk
	smallest.Clear()
	smallest.Or(&s.bits)
	smallest.RunOptimize()
	plan := containerPlan{isRuns: smallest.HasRunCompression()}
	plan.size = int(smallest.GetSerializedSizeInBytes()) - loneHeaderBytes(smallest)
	if x.out != nil {
		x.out = append(x.out, x.w.serialize(smallest)...)
	}
	return plan
}

// addPlain adds a chunk of plain bytes or of a list, which roaring would have to
// convert and copy first.
func (x *exporter) addPlain(o *operand) containerPlan {
	plan := containerPlan{size: min(2*o.count, chunkBytes)}
	var runs int
	if o.dense != nil {
		runs = o.dense.countRuns(plan.size/4 + 1)
	} else {
		x.w.left = o.edges(x.w.left[:0])
		runs = len(x.w.left) / 2
	}
	if size := 2 + 4*runs; size < plan.size {
		plan.size, plan.isRuns = size, true
	}
	switch {
	case x.out == nil:
	case plan.isRuns:
		x.writeRuns(o, runs)
	case o.count > maxArray:
		o.dense.read(x.w.block[:], 0)
		mirrorBytes(x.w.block[:])
		x.out = append(x.out, x.w.block[:]...)
	case o.dense != nil:
		x.writeArray(o.dense.values(x.w.values[:]))
	default:
		x.writeArray(o.values(x.w.values[:]))
	}
	return plan
}

// writeRuns takes the runs of a list from the edges that addPlain left.
func (x *exporter) writeRuns(o *operand, runs int) {
	x.out = binary.LittleEndian.AppendUint16(x.out, uint16(runs))
	if o.dense != nil {
		x.out = o.dense.appendRuns(x.out)
		return
	}
	for run := range slices.Chunk(x.w.left, 2) {
		x.out = appendRun(x.out, run[0], run[1]-1)
	}
}

func (x *exporter) writeArray(values []uint32) {
	x.out = append(x.out, packArray(&x.w.packed, values)...)
}

// endBucket puts a header before the pending containers.
func (x *exporter) endBucket() {
	x.header = x.header[:0]
	if x.format == Portable64 {
		x.header = binary.LittleEndian.AppendUint32(x.header, uint32(x.pending[0].first/bucketBits))
	}
	x.header = appendBucketHeader(x.header, x.pending)
	start := x.size
	for _, plan := range x.pending {
		start -= plan.size
	}
	x.insert(start, x.header)
	x.buckets, x.pending = x.buckets+1, x.pending[:0]
}

func (x *exporter) insert(at int, p []byte) {
	x.size += len(p)
	if x.out != nil {
		x.out = slices.Insert(x.out, at, p...)
	}
}

func appendBucketHeader(dst []byte, plans []containerPlan) []byte {
	start, n := len(dst), len(plans)
	anyRuns := slices.ContainsFunc(plans, func(plan containerPlan) bool { return plan.isRuns })
	if anyRuns {
		dst = binary.LittleEndian.AppendUint32(dst, cookieWithRuns|uint32(n-1)<<16)
		for i, plan := range plans {
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			if plan.isRuns {
				dst[len(dst)-1] |= 1 << (i % 8)
			}
		}
	} else {
		dst = binary.LittleEndian.AppendUint64(dst, cookieWithoutRuns|uint64(n)<<32)
	}
	for _, plan := range plans {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(plan.first)/chunkBits|uint32(plan.count-1)<<16)
	}
	if hasPositions(n, anyRuns) {
		position := len(dst) - start + 4*n
		for _, plan := range plans {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(position))
			position += plan.size
		}
	}
	return dst
}
