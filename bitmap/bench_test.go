package bitmap

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const benchBits = 100_000_000

func randomBitmap(seed int, density float64) *Bitmap {
	r, d := seeded(seed), make(dense, benchBits/8)
	for at := uint64(0); at < benchBits; at += 1 + uint64(r.ExpFloat64()*(1/density-0.5)) {
		d.flip(at)
	}
	return new(FromBytes(d))
}

func BenchmarkLarge(b *testing.B) {
	for _, density := range []float64{0.0001, 0.01, 0.3} {
		var inputs []*Bitmap
		for seed := range 8 {
			inputs = append(inputs, randomBitmap(seed, density))
		}
		r, hot := seeded(9), inputs[0].Clone()
		run := func(name string, do func()) {
			b.Run(fmt.Sprintf("%g%%/%s", density*100, name), func(b *testing.B) {
				for b.Loop() {
					do()
				}
			})
		}
		run("And", func() { Combine(And, inputs[:2]...) })
		run("Xor", func() { Combine(Xor, inputs[:2]...) })
		run("OrOf8", func() { Combine(Or, inputs...) })
		run("CountAnd", func() { CountCombined(And, inputs[:2]...) })
		run("Bit", func() { hot.Bit(r.Uint64N(benchBits)) })
		run("SetBitAndBack", func() {
			offset := r.Uint64N(benchBits)
			hot.SetBit(offset, hot.SetBit(offset, true))
		})
	}
}

func BenchmarkManyInputs(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		r, inputs := seeded(1), make([]*Bitmap, n)
		for i := range inputs {
			inputs[i] = new(Bitmap)
			for range 20 {
				inputs[i].SetBit(r.Uint64N(1<<40), true)
			}
			inputs[i].SetRange(r.Uint64N(1<<37), []byte("a stretch with a crowd of bits"))
		}
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				Combine(Or, inputs...)
				Combine(And, inputs...)
			}
		})
	}
}

// BenchmarkNeighbours combines each bitmap of a public data set with the next.
func BenchmarkNeighbours(b *testing.B) {
	dir := os.Getenv("BITROLL_DATA")
	if dir == "" {
		b.Skip("BITROLL_DATA names no folder of data sets")
	}
	for _, name := range []string{"census1881", "uscensus2000", "wikileaks-noquotes"} {
		bitmaps := readDataSet(b, dir, name)
		for op, opName := range []string{"And", "Or", "Xor"} {
			b.Run(name+"/"+opName, func(b *testing.B) {
				for i := 0; b.Loop(); i = (i + 1) % (len(bitmaps) - 1) {
					Combine(And+Op(op), bitmaps[i:i+2]...)
				}
			})
		}
	}
}

func readDataSet(b *testing.B, dir, name string) []*Bitmap {
	b.Helper()
	archive, err := zip.OpenReader(filepath.Join(dir, name+".zip"))
	if err != nil {
		b.Fatal(err)
	}
	defer archive.Close()
	bitmaps := make([]*Bitmap, len(archive.File))
	for i := range bitmaps {
		text, err := fs.ReadFile(archive, fmt.Sprintf("%s.csv%d.txt", name, i))
		if err != nil {
			b.Fatal(err)
		}
		bitmaps[i] = new(Bitmap)
		for field := range strings.SplitSeq(strings.TrimSpace(string(text)), ",") {
			offset, err := strconv.ParseUint(field, 10, 63)
			if err != nil {
				b.Fatal(err)
			}
			bitmaps[i].SetBit(offset, true)
		}
	}
	return bitmaps
}

// BenchmarkTimeOrderedIDs inserts five years' ids in random order.
func BenchmarkTimeOrderedIDs(b *testing.B) {
	const fiveYears = 5 * 365 * 24 * 3600 * 1000
	for _, n := range []int{100_000, 1_000_000, 10_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			var ids Bitmap
			for r := seeded(1); b.Loop(); {
				ids = Bitmap{}
				for range n {
					ids.SetBit(r.Uint64N(fiveYears)<<22, true)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/id")
			b.ReportMetric(float64(ids.Footprint())/float64(n), "B/id")
		})
	}
}
