package main

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
)

const (
	largeBits   = 100_000_000
	largeInputs = 8
)

// largeRows work on bitmaps of 100M bits.
func largeRows() []row {
	thin, middling, thick := newLarge(0.0001), newLarge(0.01), newLarge(0.3)
	return slices.Concat(
		thin.bitopRows("0.01%", 10), middling.bitopRows("1%", 2),
		[]row{{work: "bitmaps of 100M bits at 30%", scene: thick.scene, target: 1 / 1.1, gauge: memory{item: "bitmap", items: constant(largeInputs)}}},
		thick.bitopRows("30%", 2), thick.denseRows(),
	)
}

func constant(n int) func(product) int { return func(product) int { return n } }

// large is a scene of random bitmaps of one density.
type large struct {
	scene   *scene
	bitmaps func() [][]byte
}

func newLarge(density float64) large {
	l := large{bitmaps: sync.OnceValue(func() (bitmaps [][]byte) {
		for seed := range uint64(largeInputs) {
			bitmaps = append(bitmaps, randomBits(density, seed))
		}
		return bitmaps
	})}
	l.scene = &scene{sync: always, fill: func(s *script, _ product) error {
		for i, value := range l.bitmaps() {
			s.add(okReply, "SET", bitmapKey(i), string(value))
		}
		return nil
	}}
	return l
}

// randomBits jumps from each set bit to the next.
func randomBits(density float64, seed uint64) []byte {
	value, random, rate := make([]byte, largeBits/8), rand.New(rand.NewPCG(seed, 7)), -math.Log1p(-density)
	for at := -1; ; {
		if at += 1 + int(random.ExpFloat64()/rate); at >= largeBits {
			return value
		}
		value[at/8] |= 0x80 >> (at % 8)
	}
}

// count is the number of bits in the result of op on the first inputs, from byte first to end.
func (l large) count(op string, inputs, first, end int) (count int) {
	bitmaps := l.bitmaps()[:inputs]
	for at := first; at < end; at += 4 {
		word := binary.BigEndian.Uint32(bitmaps[0][at:])
		for _, other := range bitmaps[1:] {
			switch next := binary.BigEndian.Uint32(other[at:]); op {
			case "AND":
				word &= next
			case "OR":
				word |= next
			default:
				word ^= next
			}
		}
		count += bits.OnesCount32(word)
	}
	return count
}

func withInputs(inputs int, args ...string) []string {
	for i := range inputs {
		args = append(args, bitmapKey(i))
	}
	return args
}

func (l large) bitopRows(density string, target float64) (rows []row) {
	for _, c := range []struct {
		op     string
		inputs int
	}{{"AND", 2}, {"XOR", 2}, {"OR", largeInputs}} {
		rows = append(rows, row{
			work: "BITOP " + c.op + " of " + strconv.Itoa(c.inputs) + " × 100M bits at " + density, scene: l.scene, target: target, brief: true,
			gauge: elapsed{
				job: func(s *script, _ product) {
					s.add(integer(largeBits/8), withInputs(c.inputs, "BITOP", c.op, "result")...)
				},
				check: func(s *script, _ product) {
					s.add(integer(l.count(c.op, c.inputs, 0, largeBits/8)), "BITCOUNT", "result")
				},
			},
		})
	}
	return rows
}

func (l large) denseRows() []row {
	timed := func(work string, target float64, job func(*script, product)) row {
		return row{work: work, scene: l.scene, target: target, brief: true, gauge: elapsed{job: job}}
	}
	const from, to = 1_000_004, 11_000_004
	return []row{
		timed("BITCOUNT of 100M bits", 5, func(s *script, _ product) {
			s.add(integer(l.count("OR", 1, 0, largeBits/8)), "BITCOUNT", bitmapKey(0))
		}),
		timed("BITCOUNT of a range of 80M bits", 5, func(s *script, _ product) {
			s.add(integer(l.count("OR", 1, from, to)), "BITCOUNT", bitmapKey(0), strconv.Itoa(from), strconv.Itoa(to-1))
		}),
		{work: "BITPOS to bit 100M", scene: l.scene, target: 5, brief: true, gauge: elapsed{
			setup: func(s *script, _ product) { s.add(anyInteger, "SETBIT", "far", strconv.Itoa(largeBits), "1") },
			job:   func(s *script, _ product) { s.add(integer(largeBits), "BITPOS", "far", "1") },
		}},
		timed("BITMAP.COUNT AND at 30%, against BITOP and BITCOUNT", 8, l.countBoth),
		{work: "GETBIT while a dense BITOP loops", scene: l.scene, target: 5, gauge: tail{throughput{
			conns: 1, depth: 1, load: l.readHot,
			beside: func(s *script) { s.add(integer(largeBits/8), "BITOP", "XOR", "result", bitmapKey(1), bitmapKey(2)) },
		}}},
		{work: "GETBIT on one bitmap of 100M bits", scene: l.scene, target: 1.5, gauge: throughput{conns: 8, depth: 128, load: l.readHot}},
		{work: "SETBIT on one bitmap of 100M bits", scene: l.scene, target: 1.5, gauge: throughput{conns: 8, depth: 128, load: l.flipHot}},
	}
}

func (l large) countBoth(s *script, p product) {
	want := integer(l.count("AND", 2, 0, largeBits/8))
	if p.isBitroll() {
		s.add(want, withInputs(2, "BITMAP.COUNT", "AND")...)
		return
	}
	s.add(anyInteger, withInputs(2, "BITOP", "AND", "result")...)
	s.add(want, "BITCOUNT", "result")
}

// hotBits visits a lane's share of a million bits of the first bitmap, in random order.
func (l large) hotBits(own lane, visit func(offset string, bit int)) {
	const spacing = 100
	value := l.bitmaps()[0]
	for _, item := range own.shuffled(largeBits/spacing, 0) {
		offset := item*spacing + item%spacing
		visit(strconv.Itoa(offset), int(value[offset/8]>>(7-offset%8)&1))
	}
}

func (l large) readHot(s *script, _ product, own lane) error {
	l.hotBits(own, func(offset string, bit int) { s.add(integer(bit), "GETBIT", bitmapKey(0), offset) })
	s.disposable = true
	return nil
}

func (l large) flipHot(s *script, _ product, own lane) error {
	for pass := range 2 {
		l.hotBits(own, func(offset string, bit int) {
			s.add(integer(bit^pass), "SETBIT", bitmapKey(0), offset, strconv.Itoa(bit^pass^1))
		})
	}
	return nil
}
