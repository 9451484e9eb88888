package bitmap

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// suitsRoaring reports whether the roaring library should combine the operands
// of one chunk. It does wherever our kernels are not clearly faster, by the
// ratios of BenchmarkKernels in docs/performance.md.
func suitsRoaring(op Op, countOnly bool, operands []operand) bool {
	if len(operands) > 2 {
		return op == And && !slices.ContainsFunc(operands, func(o operand) bool { return o.dense != nil })
	}
	a, b := &operands[0], &operands[1]
	if a.sparse == nil || b.sparse == nil {
		return false
	}
	if countOnly && (a.hasRuns() || b.hasRuns()) {
		return true
	}
	switch op {
	case And, AndOr:
		return andSuitsRoaring(a, b)
	case Diff:
		return diffSuitsRoaring(a, b)
	case Diff1:
		return diffSuitsRoaring(b, a)
	default:
		return false
	}
}

// andSuitsRoaring reports whether roaring can skip through an array, all of which
// our kernels would read.
func andSuitsRoaring(a, b *operand) bool {
	if a.hasRuns() || b.hasRuns() {
		return a.hasRuns() != b.hasRuns()
	}
	return min(a.count, b.count)*lookupCost < max(a.count, b.count)
}

// diffSuitsRoaring is suitsRoaring for taking one operand from another.
func diffSuitsRoaring(kept, taken *operand) bool {
	if taken.hasRuns() {
		return true
	}
	return !kept.hasRuns() && taken.count*lookupCost < kept.count
}

// combineWithRoaring adds the result of op over operands that suit roaring.
func (w *workspace) combineWithRoaring(op Op, first uint64, operands []operand) {
	a, b := &operands[0], &operands[1]
	if w.countOnly && len(operands) == 2 {
		common := a.asRoaring(w).AndCardinality(b.asRoaring(w))
		w.count += op.rule().count(a.count, b.count, int(common))
		return
	}
	var result *roaring.Bitmap
	switch op {
	case Diff:
		result = roaring.AndNot(a.asRoaring(w), b.asRoaring(w))
	case Diff1:
		result = roaring.AndNot(b.asRoaring(w), a.asRoaring(w))
	default:
		result = roaring.And(a.asRoaring(w), b.asRoaring(w))
		for i := 2; i < len(operands) && !result.IsEmpty(); i++ {
			result.And(operands[i].asRoaring(w))
		}
	}
	w.addRoaring(first, result)
}

// asRoaring returns an operand that is not dense, for reading.
func (o *operand) asRoaring(w *workspace) *roaring.Bitmap {
	if o.sparse != nil {
		return &o.sparse.bits
	}
	return roaring.BitmapOf(narrow(w.values[:], o.list)...)
}

// addRoaring adds the chunk at first, given as offsets within it. It copies even
// a container that it could keep, since roaring hides how much room one wastes.
func (w *workspace) addRoaring(first uint64, result *roaring.Bitmap) {
	s, count := sparse{bits: *result}, int(result.GetCardinality())
	switch {
	case w.countOnly || count == 0:
		w.count += uint64(count)
	case count < crowd:
		w.addValues(first, s.values(w.values[:]))
	case s.hasRuns() && s.payload()/4 < runLimit(int(result.Maximum()/8)+1, count):
		w.count += uint64(count)
		w.addChunk(first, count, &content{sparse: s.clone()})
	case s.hasRuns():
		w.left = s.edges(w.left[:0])
		w.addRuns(first, w.left)
	case count > maxArray:
		w.addContainer(container{first: first, count: count, body: w.serialize(result)})
	default:
		w.addArray(first, w.serialize(result))
	}
}

// serialize returns the only container of bits in the portable format, in memory
// that is valid until the next call.
func (w *workspace) serialize(bits *roaring.Bitmap) []byte {
	w.serialized.Reset()
	if _, err := bits.WriteTo(&w.serialized); err != nil {
		panic("bitmap: roaring cannot write a container: " + err.Error())
	}
	return w.serialized.Bytes()[loneHeaderBytes(bits):]
}

// loneHeaderBytes returns the length of the portable header of a bitmap that has
// one container.
func loneHeaderBytes(bits *roaring.Bitmap) int {
	if bits.HasRunCompression() {
		return runHeaderBytes
	}
	return headerBytes
}
