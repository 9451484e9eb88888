package bitmap

import (
	"runtime"
	"slices"

	"github.com/bitroll/bitroll/bitmap/internal/parallel"
	"github.com/bitroll/bitroll/internal/piece"
)

// Combine returns the result of BITOP, which is as long as the longest input. It
// only reads the inputs, which may repeat, and shares with them the pieces that
// pass through unchanged.
//
// Not takes exactly one input. Its result needs 32 bytes for each 8 KB of that
// input's length, so the caller must bound the length.
func Combine(op Op, inputs ...*Bitmap) Bitmap { return combineSpilling(op, inputs, nil) }

func combineSpilling(op Op, inputs []*Bitmap, spill piece.Scratch) Bitmap {
	length := longest(inputs)
	if length <= maxShort {
		short := make(dense, length)
		combineShort(op, short, inputs)
		return Bitmap{short: short}
	}
	w := borrowWorkspace()
	if w.spill = spill; op == Not {
		w.invert(inputs[0].long)
	} else {
		w.combine(op, inputs)
	}
	result := w.result(length)
	w.release()
	return Bitmap{long: result}
}

// CountCombined returns the count of what [Combine] would return, without building it.
func CountCombined(op Op, inputs ...*Bitmap) uint64 {
	length := longest(inputs)
	if op == Not {
		return length*8 - inputs[0].Count()
	}
	if length <= maxShort {
		var short [maxShort]byte
		combineShort(op, short[:length], inputs)
		return uint64(countOnes(short[:length]))
	}
	w := borrowWorkspace()
	w.countOnly = true
	w.combine(op, inputs)
	count := w.count
	w.release()
	return count
}

func longest(inputs []*Bitmap) (length uint64) {
	for _, b := range inputs {
		length = max(length, b.Len())
	}
	return length
}

func combineShort(op Op, dst []byte, inputs []*Bitmap) {
	var repeats [maxShort]byte
	reduceBytes(op, dst, repeats[:len(dst)], len(inputs), func(i int) []byte { return inputs[i].short })
}

// invert adds the complement of p.
func (w *workspace) invert(p *pieced) {
	var firstFull entry // the first full chunk, whose cell serves the others too
	for start := uint64(0); start < p.length; start += chunkBytes {
		first, chunk := start*8, w.block[:min(chunkBytes, p.length-start)]
		count := p.countRange(first, chunkEnd(first))
		becomesFull := count == 0 && len(chunk) == chunkBytes
		switch {
		case count == chunkBits:
		case becomesFull && firstFull.Cell != nil:
			w.repeat(firstFull, first)
		default:
			p.read(chunk, start)
			invertBytes(chunk)
			w.addBytes(first, chunk)
			if becomesFull {
				firstFull = w.entries[len(w.entries)-1]
			}
		}
	}
}

// combine adds the result of op, which is not Not.
func (w *workspace) combine(op Op, inputs []*Bitmap) {
	var heaviest *tree
	var work, heaviestWork uint64
	for i, b := range inputs {
		if b.Len() == 0 {
			continue
		}
		pieces := &b.asPieced().pieces
		w.cursors = append(w.cursors, cursor{pieces: pieces, firstInput: i == 0})
		weight := min(pieces.Count(), uint64(pieces.Len())*maxList)
		if work += weight; weight > heaviestWork {
			heaviest, heaviestWork = pieces, weight
		}
	}
	// What the heaviest input has beyond the others is shared or skipped.
	parts := int((work - heaviestWork) / workPerPart)
	if cores := runtime.GOMAXPROCS(0); parts > 1 && cores > 1 {
		w.walkInParallel(op, len(inputs), heaviest, min(parts, heaviest.Len(), partsPerCore*cores))
	} else {
		w.walk(op, len(inputs), 0, MaxOffset)
	}
}

const (
	// workPerPart is the least work, in offsets to merge, that repays a goroutine.
	workPerPart = 32 << 10
	// partsPerCore lets a core that starts late, or is shared, do less than the others.
	partsPerCore = 16
)

// walkInParallel splits the offsets into parts that have equal shares of guide.
func (w *workspace) walkInParallel(op Op, inputs int, guide *tree, parts int) {
	counts, results := make([]uint64, parts), make([][]entry, parts)
	parallel.Each(parts, func(i int) {
		first, last := uint64(0), uint64(MaxOffset)
		if i > 0 {
			first = guide.At(guide.Len() * i / parts).First
		}
		if i < parts-1 {
			last = guide.At(guide.Len()*(i+1)/parts).First - 1
		}
		worker := borrowWorkspace()
		worker.countOnly, worker.spill, worker.cursors = w.countOnly, w.spill, append(worker.cursors, w.cursors...)
		worker.walk(op, inputs, first, last)
		worker.flush()
		counts[i], results[i] = worker.count, slices.Clone(worker.entries)
		worker.release()
	})
	for i := range results {
		w.count, w.entries = w.count+counts[i], append(w.entries, results[i]...)
	}
}
