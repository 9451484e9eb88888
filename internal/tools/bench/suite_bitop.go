package main

import (
	"slices"
	"strconv"
	"sync"
)

func bitopRows(data string) []row {
	return slices.Concat(
		datasetRows(dataset{data, "census1881"}, 20),
		datasetRows(dataset{data, "uscensus2000"}, 500),
		datasetRows(dataset{data, "wikileaks-noquotes"}, 0),
	)
}

func datasetRows(set dataset, memoryTarget float64) []row {
	bitmaps := sync.OnceValues(set.read)
	loaded := &scene{sync: always, fill: neighbours{bitmaps: bitmaps}.fill, skip: set.whyMissing()}
	rows := []row{{work: set.name, scene: loaded, target: memoryTarget, gauge: heldMemory{}}}
	for _, op := range []string{"AND", "OR", "XOR"} {
		n := neighbours{op, bitmaps}
		rows = append(rows, row{
			work: "BITOP " + op + " of neighbours in " + set.name, scene: loaded, target: 10, brief: true,
			gauge: throughput{conns: 8, depth: 16, load: n.combine, check: n.countResults},
		})
	}
	return rows
}

// neighbours applies an operation to each bitmap of a data set and the next one.
type neighbours struct {
	op      string
	bitmaps func() ([][]int, error)
}

func bitmapKey(i int) string { return "bitmap." + strconv.Itoa(i) }

func (n neighbours) fill(s *script, _ product) error {
	bitmaps, err := n.bitmaps()
	for i, offsets := range bitmaps {
		for _, offset := range offsets {
			s.add(integer(0), "SETBIT", bitmapKey(i), strconv.Itoa(offset), "1")
		}
	}
	return err
}

// combine gives each lane its own result key and its own pair to begin with.
func (n neighbours) combine(s *script, _ product, l lane) error {
	bitmaps, err := n.bitmaps()
	pairs := len(bitmaps) - 1
	for i := range pairs {
		n.addBitop(s, "result."+strconv.Itoa(l.index), bitmaps, (i+l.index*pairs/l.count)%pairs)
	}
	return err
}

// countResults checks what the results hold, since BITOP replies only with their length.
func (n neighbours) countResults(s *script, _ product) error {
	bitmaps, err := n.bitmaps()
	for i := range len(bitmaps) - 1 {
		n.addBitop(s, "result", bitmaps, i)
		s.add(integer(combinedCount(n.op, bitmaps[i], bitmaps[i+1])), "BITCOUNT", "result")
	}
	return err
}

func (n neighbours) addBitop(s *script, dest string, bitmaps [][]int, i int) {
	length := max(slices.Max(bitmaps[i]), slices.Max(bitmaps[i+1]))/8 + 1
	s.add(integer(length), "BITOP", n.op, dest, bitmapKey(i), bitmapKey(i+1))
}

// combinedCount is the number of bits in a AND, OR or XOR b, given as ascending offsets.
func combinedCount(op string, a, b []int) int {
	both := 0
	for _, offset := range a {
		if _, found := slices.BinarySearch(b, offset); found {
			both++
		}
	}
	return map[string]int{"AND": both, "OR": len(a) + len(b) - both, "XOR": len(a) + len(b) - 2*both}[op]
}
