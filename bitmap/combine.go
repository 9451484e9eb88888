package bitmap

import (
	"runtime"

	"github.com/bitroll/bitroll/bitmap/internal/parallel"
)

// Combine returns the result of BITOP, which is as long as the longest input. It
// only reads the inputs, which may repeat, and shares with them the pieces that
// pass through unchanged.
//
// Not takes exactly one input. Its result needs 32 bytes for each 8 KB of that
// input's length, so the caller must bound the length.
func Combine(op Op, inputs ...*Bitmap) Bitmap {
	length := longest(inputs)
	if length <= MaxShort {
		short := make(dense, length)
		combineShort(op, short, inputs)
		return Bitmap{short: short}
	}
	w := borrowWorkspace()
	if op == Not {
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
	if length <= MaxShort {
		var short [MaxShort]byte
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
	var repeats [MaxShort]byte
	reduceBytes(op, dst, repeats[:len(dst)], len(inputs), func(i int) []byte { return inputs[i].short })
}

// invert adds the complement of p.
func (w *workspace) invert(p *pieced) {
	var full entry // the first full chunk, whose cell serves the others too
	for start := uint64(0); start < p.length; start += chunkBytes {
		first, chunk := start*8, w.block[:min(chunkBytes, p.length-start)]
		count := p.countRange(first, chunkEnd(first))
		becomesFull := count == 0 && len(chunk) == chunkBytes
		switch {
		case count == chunkBits:
		case becomesFull && full.cell != nil:
			full.first, full.last = first, chunkEnd(first)
			w.addShared(&full)
		default:
			p.read(chunk, start)
			invertBytes(chunk)
			w.addBytes(first, chunk)
			if becomesFull {
				full = w.entries[len(w.entries)-1]
			}
		}
	}
}

// combine adds the result of op, which is not Not.
func (w *workspace) combine(op Op, inputs []*Bitmap) {
	var heaviest []entry
	var work, heaviestWork uint64
	for i, b := range inputs {
		if b.Len() == 0 {
			continue
		}
		p := b.asPieced()
		w.cursors = append(w.cursors, cursor{entries: p.entries, firstInput: i == 0})
		weight := min(p.count, uint64(len(p.entries))*maxList)
		if work += weight; weight > heaviestWork {
			heaviest, heaviestWork = p.entries, weight
		}
	}
	// What the heaviest input has beyond the others is shared or skipped.
	parts := min(int((work-heaviestWork)/workPerPart), len(heaviest))
	if cores := runtime.GOMAXPROCS(0); parts > 1 && cores > 1 {
		w.sweepInParallel(op, len(inputs), heaviest, min(parts, partsPerCore*cores))
	} else {
		w.sweep(op, len(inputs), 0, MaxOffset)
	}
}

const (
	// workPerPart is the least work, in offsets to merge, that repays a goroutine.
	workPerPart = 32 << 10
	// partsPerCore lets a core that starts late, or is shared, do less than the others.
	partsPerCore = 16
)

// sweepInParallel splits the offsets into parts that have equal shares of guide.
func (w *workspace) sweepInParallel(op Op, inputs int, guide []entry, parts int) {
	results := make([]pieced, parts)
	parallel.Each(parts, func(i int) {
		first, last := uint64(0), uint64(MaxOffset)
		if i > 0 {
			first = guide[len(guide)*i/parts].first
		}
		if i < parts-1 {
			last = guide[len(guide)*(i+1)/parts].first - 1
		}
		worker := borrowWorkspace()
		worker.countOnly, worker.cursors = w.countOnly, append(worker.cursors, w.cursors...)
		worker.sweep(op, inputs, first, last)
		results[i] = *worker.result(0)
		worker.release()
	})
	for i := range results {
		w.absorb(&results[i])
	}
}
