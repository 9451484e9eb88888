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
	if a.dense != nil || b.dense != nil {
		return false
	}
	anyRuns := a.hasRuns() || b.hasRuns()
	if anyRuns && countOnly {
		return true
	}
	switch op {
	case And, AndOr:
		// Roaring skips through the longer array, all of which we would read.
		return anyRuns || min(a.count, b.count)*lookupCost < max(a.count, b.count)
	case Diff:
		return diffSuitsRoaring(a, b)
	case Diff1:
		return diffSuitsRoaring(b, a)
	default:
		// Roaring is slow to Xor runs, and its Or loses on the few short runs of real data.
		anyList := a.sparse == nil || b.sparse == nil
		return anyList && !anyRuns
	}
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
	result := op.roaring(a.asRoaring(w), b.asRoaring(w))
	for i := 2; i < len(operands) && !result.IsEmpty(); i++ {
		result.And(operands[i].asRoaring(w)) // Only And has more than two.
	}
	w.addRoaring(first, result)
}

// roaring returns op over two bitmaps. These functions only read their inputs,
// unlike the method Xor.
func (op Op) roaring(a, b *roaring.Bitmap) *roaring.Bitmap {
	switch op {
	case And, AndOr:
		return roaring.And(a, b)
	case Or:
		return roaring.Or(a, b)
	case Diff:
		return roaring.AndNot(a, b)
	case Diff1:
		return roaring.AndNot(b, a)
	default:
		return roaring.Xor(a, b)
	}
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
