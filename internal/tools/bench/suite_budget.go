package main

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
)

const (
	budget      = 128 << 20
	emptyStart  = "an empty database"
	randomLoads = 400_000 // commands in a lane's script; together far more than the budget holds
)

// budgetRows hold ten times the memory budget in data, in three shapes.
func budgetRows() []row {
	ping := func(s *script, _ product) { s.add(integer(0), "GETBIT", "missing", "0") }
	return slices.Concat(
		[]row{{work: emptyStart, scene: &scene{sync: always, peers: []string{}}, gauge: elapsed{job: ping, restart: true}}},
		shape{keys: 30_000_000, size: 4}.rows("30M monthly keys"),
		shape{keys: 4096, size: 320 << 10}.rows("4,096 bitmaps of 320 KB"),
		shape{keys: 1, size: 1280 << 20}.rows("one bitmap of 1.25 GB"),
	)
}

// A shape is some keys of the same size, with half of their bits set at random.
type shape struct{ keys, size int }

func (sh shape) rows(what string) []row {
	sc := &scene{sync: always, maxMemory: strconv.Itoa(budget), cached: true, peers: []string{"Kvrocks"}, fill: sh.fill, skip: whyNoMemory}
	first := func(s *script, _ product) { s.add(anyInteger, "GETBIT", monthKey(0), "0") }
	return []row{
		{work: "GETBIT over " + what + " in 128 MB", scene: sc, target: 2, gauge: throughput{conns: 8, depth: 128, load: sh.read}},
		{work: "SETBIT over " + what + " in 128 MB", scene: sc, target: 2, gauge: throughput{conns: 8, depth: 128, load: sh.write}},
		{work: "loading, GETBIT, SETBIT, SCAN and BITOP on " + what, scene: sc, target: 1, bound: 2 * budget, gauge: peak{sh.scanAndCombine}},
		{work: "first reply with " + what, scene: sc, target: 0.1, against: emptyStart, gauge: elapsed{job: first, restart: true}},
	}
}

// word returns 32 bits of a key's value as fill stores it.
func (sh shape) word(key, index int) uint32 {
	return uint32(rand.NewPCG(uint64(key), uint64(index)).Uint64())
}

func (sh shape) bit(key, offset int) int { return int(sh.word(key, offset/32) >> (31 - offset%32) & 1) }

// span is how many bytes of each key a product holds. Kvrocks's offsets end at 2^32.
func (sh shape) span(p product) int {
	if p.isBitroll() {
		return sh.size
	}
	return min(sh.size, maxStringBytes)
}

const maxStringBytes = 512 << 20

func (sh shape) fill(s *script, p product) error {
	switch {
	case sh.size == 4:
		for first := 0; first < sh.keys; first += 1000 {
			args := []string{"MSET"}
			for key := first; key < first+1000; key++ {
				args = append(args, monthKey(key), string(sh.appendBytes(nil, key, 0, 4)))
			}
			s.add(okReply, args...)
		}
	case !p.isBitroll():
		sh.fillSegments(s, p)
	default:
		for key := range sh.keys {
			for start := 0; start < sh.size; start += megabyte {
				part := sh.appendBytes(nil, key, start, min(megabyte, sh.size-start))
				s.add(anyInteger, "BITMAP.IMPORT", monthKey(key), string(portable64(start, part)), "64", "MERGE")
			}
		}
	}
	return nil
}

// fillSegments gives Kvrocks the data as its bitmap type, which only bit commands create.
// Writing every word would take hours, so each 1 KB segment gets its last one. That
// gives the segment its full size, but one that compresses far better than Bitroll's data.
func (sh shape) fillSegments(s *script, p product) {
	const segment, perCommand = 1024, 256
	for key := range sh.keys {
		args := []string{"BITFIELD", monthKey(key)}
		for end := segment; end <= sh.span(p); end += segment {
			index := end/4 - 1
			args = append(args, "SET", "u32", strconv.Itoa(32*index), strconv.Itoa(int(sh.word(key, index))))
			if len(args) >= 4*perCommand || end+segment > sh.span(p) {
				s.add(anyArray, args...)
				args = args[:2]
			}
		}
	}
}

func (sh shape) appendBytes(p []byte, key, start, n int) []byte {
	for index := start / 4; index < (start+n)/4; index++ {
		p = binary.BigEndian.AppendUint32(p, sh.word(key, index))
	}
	return p
}

// portable64 encodes whole 8 KB chunks of dense bytes, placed from byte start on and
// within one range of 2^32 bits, in Roaring's 64-bit format.
func portable64(start int, dense []byte) []byte {
	const chunk, cookie = 8192, 12346
	le, chunks := binary.LittleEndian, len(dense)/chunk
	p := le.AppendUint32(le.AppendUint64(nil, 1), uint32(start>>29))
	p = le.AppendUint32(le.AppendUint32(p, cookie), uint32(chunks))
	for i := range chunks {
		count := 0
		for _, b := range dense[i*chunk:][:chunk] {
			count += bits.OnesCount8(b)
		}
		p = le.AppendUint16(le.AppendUint16(p, uint16(start/chunk+i)), uint16(count-1))
	}
	for i := range chunks {
		p = le.AppendUint32(p, uint32(8+8*chunks+i*chunk))
	}
	for _, b := range dense {
		p = append(p, bits.Reverse8(b))
	}
	return p
}

// pick draws a place uniformly, among the bytes of the lane's own.
func (sh shape) pick(random *rand.Rand, p product, l lane) (key, offset int) {
	place := random.IntN(sh.keys*sh.span(p)/l.count)*l.count + l.index
	return place / sh.span(p), place%sh.span(p)*8 + random.IntN(8)
}

func (sh shape) read(s *script, p product, l lane) error {
	random := rand.New(rand.NewPCG(1, uint64(l.index)))
	for range randomLoads {
		key, offset := sh.pick(random, p, l)
		want := anyInteger
		if p.isBitroll() || sh.size == 4 {
			want = integer(sh.bit(key, offset))
		}
		s.add(want, "GETBIT", monthKey(key), strconv.Itoa(offset))
	}
	s.disposable = true
	return nil
}

// write flips random bits. If the script runs out, it flips them back.
func (sh shape) write(s *script, p product, l lane) error {
	for pass := range 2 {
		random := rand.New(rand.NewPCG(2, uint64(l.index)))
		for range randomLoads {
			key, offset := sh.pick(random, p, l)
			old := 0
			if p.isBitroll() || sh.size == 4 {
				old = sh.bit(key, offset)
			}
			s.add(anyInteger, "SETBIT", monthKey(key), strconv.Itoa(offset), strconv.Itoa(old^pass^1))
		}
	}
	s.disposable = true
	return nil
}

// scanAndCombine walks all keys and combines neighbours, which for a lone key leaves no bit.
func (sh shape) scanAndCombine(s *server) error {
	if err := scanAll(s, sh.keys); err != nil {
		return err
	}
	var job script
	for key := range min(sh.keys, 4096) {
		job.add(anyInteger, "BITOP", "XOR", "result", monthKey(key), monthKey((key+1)%sh.keys))
	}
	job.add(okReply, "SAVE")
	return s.play(&job)
}
