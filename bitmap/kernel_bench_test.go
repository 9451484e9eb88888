package bitmap

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// BenchmarkKernels times each kernel beside roaring's way from the same stored
// forms to the same result, also where suitsRoaring passes the kernel over.
func BenchmarkKernels(b *testing.B) {
	bytes30, few := scatteredBits(23_400), scatteredBits(20)
	thin, middling, thick := scatteredBits(100), scatteredBits(650), scatteredBits(3000)
	longRuns, shortRuns := runsOfBits(10), runsOfBits(500)
	eight := func(s shape) []shape { return slices.Repeat([]shape{s}, 8) }
	and, count := benchOp{"And", And, false}, benchOp{"CountAnd", And, true}
	or, xor, diff := benchOp{"Or", Or, false}, benchOp{"Xor", Xor, false}, benchOp{"Diff", Diff, false}
	for _, c := range []struct {
		name   string
		shapes []shape
		ops    []benchOp
	}{
		{"dense,dense", []shape{bytes30, bytes30}, []benchOp{and, xor, count}},
		{"array100,array100", []shape{thin, thin}, []benchOp{and, or, xor, diff, count}},
		{"array650,array650", []shape{middling, middling}, []benchOp{and, or, xor, diff, count}},
		{"array3000,array3000", []shape{thick, thick}, []benchOp{and, or, xor, diff, count}},
		{"array100,array3000", []shape{thin, thick}, []benchOp{and, or, diff}},
		{"array3000,array100", []shape{thick, thin}, []benchOp{diff}},
		{"list,array650", []shape{few, middling}, []benchOp{and, or, xor}},
		{"array650,dense", []shape{middling, bytes30}, []benchOp{and, or}},
		{"runs10,runs10", []shape{longRuns, longRuns}, []benchOp{and, or, xor, diff, count}},
		{"runs500,runs500", []shape{shortRuns, shortRuns}, []benchOp{and, or, xor, diff, count}},
		{"runs500,array650", []shape{shortRuns, middling}, []benchOp{and, or, xor, diff, count}},
		{"runs10,array650", []shape{longRuns, middling}, []benchOp{and, or, xor, diff, count}},
		{"array650,runs10", []shape{middling, longRuns}, []benchOp{diff}},
		{"array650,runs500", []shape{middling, shortRuns}, []benchOp{diff}},
		{"runs500,list", []shape{shortRuns, few}, []benchOp{and, or}},
		{"runs500,dense", []shape{shortRuns, bytes30}, []benchOp{and}},
		{"8xdense", eight(bytes30), []benchOp{and, or}},
		{"8xarray100", eight(thin), []benchOp{and, or, xor}},
		{"8xarray650", eight(middling), []benchOp{and, or}},
		{"8xruns10", eight(longRuns), []benchOp{and, or}},
	} {
		for _, op := range c.ops {
			b.Run(c.name+"/"+op.name, func(b *testing.B) { benchChunks(b, op, c.shapes) })
		}
	}
	b.Run("ids,ids/And", func(b *testing.B) { benchLists(b, And, 1000, 1000) })
	b.Run("ids,ids/Or", func(b *testing.B) { benchLists(b, Or, 1000, 1000) })
	b.Run("fewIDs,ids/Or", func(b *testing.B) { benchLists(b, Or, 20, 1000) })
	b.Run("dense/Count", func(b *testing.B) { benchCount(b, bytes30) })
	b.Run("dense/Export", func(b *testing.B) { benchExport(b, bytes30.bitmap(0, 32)) })
	b.Run("array650/Export", func(b *testing.B) { benchExport(b, middling.bitmap(0, 32)) })
	b.Run("runs500/Export", func(b *testing.B) { benchExport(b, shortRuns.bitmap(0, 32)) })
	b.Run("list/Export", func(b *testing.B) { benchExport(b, few.bitmap(0, 32)) })
	b.Run("ids/Export", func(b *testing.B) {
		ids := new(Bitmap)
		for _, id := range randomIDs(seeded(0), 1000) {
			ids.SetBit(id, true)
		}
		benchExport(b, ids)
	})
}

type benchOp struct {
	name      string
	op        Op
	countOnly bool
}

// compareTimes lets the two take turns, so that a busy machine slows both, and
// reports their medians for each of the units that a turn works on.
func compareTimes(b *testing.B, units int, ours, library func()) {
	b.Helper()
	var times [2][]time.Duration
	r, ways := seeded(0), [2]func(){ours, library}
	for b.Loop() {
		for _, i := range r.Perm(2) { // A fixed order can fall in step with the scheduler.
			start := time.Now()
			ways[i]()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(d []time.Duration) float64 { slices.Sort(d); return float64(d[len(d)/2]) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0])/float64(units), "ours-ns")
	b.ReportMetric(median(times[1])/float64(units), "roaring-ns")
	b.ReportMetric(median(times[1])/median(times[0]), "ratio")
}

// compareResults is compareTimes for two ways to add each of n steps to a
// workspace, which have to agree.
func compareResults(b *testing.B, n int, countOnly bool, ours, library func(w *workspace, step int)) {
	b.Helper()
	run := func(do func(*workspace, int), from, to int) *Bitmap {
		w := borrowWorkspace()
		defer w.release()
		w.countOnly = countOnly
		for step := from; step < to; step++ {
			do(w, step)
		}
		return &Bitmap{long: w.result(MaxOffset/8 + 1)}
	}
	if x, y := run(ours, 0, n), run(library, 0, n); x.Count() != y.Count() || CountCombined(Xor, x, y) != 0 {
		b.Fatalf("the results differ; they have %d and %d bits", x.Count(), y.Count())
	}
	// A turn is short, so that few are interrupted. The two start far apart, so
	// that neither finds its inputs in the cache because of the other.
	steps := n / 16
	turns := func(do func(*workspace, int), from int) func() {
		return func() {
			run(do, from, from+steps).Discard()
			from = (from + steps) % n
		}
	}
	compareTimes(b, steps, turns(ours, 0), turns(library, n/2))
}

// benchChunkCount is too many for the branch predictor to learn them.
const benchChunkCount = 256

// shape sets the bits of one chunk.
type shape func(r *rand.Rand, chunk dense)

func scatteredBits(n int) shape {
	return func(r *rand.Rand, chunk dense) {
		(*block)(chunk).set(chunkMask) // so that a dense chunk is whole
		for range n - 1 {
			(*block)(chunk).set(uint16(r.Uint32()))
		}
	}
}

func runsOfBits(n uint32) shape {
	return func(r *rand.Rand, chunk dense) {
		half := chunkBits / n / 2
		for i := range n {
			first := 2*half*i + r.Uint32N(half)
			chunk.fill(first, first+r.Uint32N(half))
		}
	}
}

func (s shape) bitmap(seed, chunks int) *Bitmap {
	r, p := seeded(seed), make([]byte, chunks*chunkBytes)
	for chunk := range slices.Chunk(p, chunkBytes) {
		s(r, chunk)
	}
	return new(FromBytes(p))
}

// operandsByChunk returns, for each chunk, an operand of each shape.
func operandsByChunk(shapes ...shape) [][]operand {
	chunks := make([][]operand, benchChunkCount)
	for seed, s := range shapes {
		for first, o := range s.bitmap(seed, benchChunkCount).long.chunks() {
			chunks[first/chunkBits] = append(chunks[first/chunkBits], o)
		}
	}
	return chunks
}

func benchChunks(b *testing.B, op benchOp, shapes []shape) {
	b.Helper()
	chunks := operandsByChunk(shapes...)
	views, rooms := make([]*roaring.Bitmap, len(shapes)), make([]block, len(shapes))
	// Among dense chunks the order of the bits does not matter.
	mirror := slices.ContainsFunc(chunks[0], func(o operand) bool { return o.dense == nil })
	compareResults(b, len(chunks), op.countOnly, func(w *workspace, i int) {
		w.combineWithKernels(op.op, uint64(i)*chunkBits, chunks[i])
	}, func(w *workspace, i int) {
		first := uint64(i) * chunkBits
		for j := range views {
			views[j] = viewInRoaring(w, &chunks[i][j], &rooms[j], mirror)
		}
		switch {
		case op.countOnly:
			w.count += views[0].AndCardinality(views[1])
		case mirror:
			w.addRoaring(first, libraryCombine(op.op, views))
		default:
			clear(w.block[:])
			libraryCombine(op.op, views).WriteDenseTo(wordsOf(w.block[:]))
			w.addBytes(first, w.block[:])
		}
	})
}

// wordsOf views a whole chunk as words.
func wordsOf(p []byte) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer((*block)(p))), chunkBytes/8)
}

// viewInRoaring copies no more than it has to.
func viewInRoaring(w *workspace, o *operand, room *block, mirror bool) *roaring.Bitmap {
	switch {
	case o.dense == nil:
		return o.asRoaring(w)
	case !mirror:
		return roaring.FromDense(wordsOf(o.dense), false)
	}
	o.dense.read(room[:], 0)
	mirrorBytes(room[:])
	return roaring.FromDense(wordsOf(room[:]), false)
}

func libraryCombine(op Op, inputs []*roaring.Bitmap) *roaring.Bitmap {
	if len(inputs) > 2 {
		return [...]func(...*roaring.Bitmap) *roaring.Bitmap{
			And: roaring.FastAnd, Or: roaring.FastOr, Xor: roaring.HeapXor,
		}[op](inputs...)
	}
	return [...]func(a, b *roaring.Bitmap) *roaring.Bitmap{
		And: roaring.And, Or: roaring.Or, Xor: roaring.Xor, Diff: roaring.AndNot,
	}[op](inputs[0], inputs[1])
}

func randomIDs(r *rand.Rand, n int) []uint64 {
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = r.Uint64N(1 << 48)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func benchLists(b *testing.B, op Op, leftCount, rightCount int) {
	b.Helper()
	r, pairs := seeded(0), make([][]operand, 16)
	for i := range pairs {
		for _, n := range []int{leftCount, rightCount} {
			ids := randomIDs(r, n)
			for j := range ids {
				ids[j] += uint64(i) << 48
			}
			pairs[i] = append(pairs[i], operand{content{list: ids}, len(ids)})
		}
	}
	combine := [...]func(a, b *roaring64.Bitmap){And: (*roaring64.Bitmap).And, Or: (*roaring64.Bitmap).Or}[op]
	compareResults(b, len(pairs), false, func(w *workspace, i int) {
		w.combineLists(op, pairs[i])
	}, func(w *workspace, i int) {
		result := roaring64.BitmapOf(pairs[i][0].list...)
		combine(result, roaring64.BitmapOf(pairs[i][1].list...))
		w.addOffsets(result.ToArray())
	})
}

func benchCount(b *testing.B, s shape) {
	b.Helper()
	chunks := operandsByChunk(s)
	compareResults(b, len(chunks), true, func(w *workspace, i int) {
		w.count += uint64(countOnes(chunks[i][0].dense))
	}, func(w *workspace, i int) {
		w.count += viewInRoaring(w, &chunks[i][0], nil, false).GetCardinality()
	})
}

// benchExport also reports the memory that each way allocates, in payloads.
func benchExport(b *testing.B, value *Bitmap) {
	b.Helper()
	var payloads [2][]byte
	ways := [2]func(){
		func() { payloads[0] = succeed(value.Export(Portable64, math.MaxInt)) },
		func() { payloads[1] = libraryExport(value) },
	}
	compareTimes(b, 1, ways[0], ways[1])
	for i, unit := range []string{"ours-memory", "roaring-memory"} {
		least := math.Inf(1) // Some runs also allocate a workspace.
		for range 5 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			ways[i]()
			runtime.ReadMemStats(&after)
			least = min(least, float64(after.TotalAlloc-before.TotalAlloc))
		}
		b.ReportMetric(least/float64(len(payloads[i])), unit)
	}
	if !bytes.Equal(payloads[0], payloads[1]) {
		b.Fatalf("the payloads differ; they have %d and %d bytes", len(payloads[0]), len(payloads[1]))
	}
}

// libraryExport builds one bucket at a time, and copies each container once. It
// favours roaring by having no limit to check.
func libraryExport(value *Bitmap) []byte {
	w := borrowWorkspace()
	defer w.release()
	out, bucket := bytes.NewBuffer(make([]byte, 8)), roaring.New()
	var buckets, key uint64
	flush := func() {
		bucket.RunOptimize()
		out.Grow(4 + int(bucket.GetSerializedSizeInBytes()))
		out.Write(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), uint32(key)))
		succeed(bucket.WriteTo(out))
		bucket.Clear()
		buckets++
	}
	for first, o := range value.long.chunks() {
		if first/bucketBits != key && !bucket.IsEmpty() {
			flush()
		}
		key = first / bucketBits
		if o.list != nil {
			for i, offset := range o.list {
				w.values[i] = uint32(offset)
			}
			bucket.AddMany(w.values[:o.count])
			continue
		}
		moved := roaring.AddOffset(viewInRoaring(w, &o, &w.block, true), uint32(first))
		moved.SetCopyOnWrite(true)
		bucket.SetCopyOnWrite(true)
		bucket.Or(moved)
	}
	flush()
	binary.LittleEndian.PutUint64(out.Bytes(), buckets)
	return out.Bytes()
}
