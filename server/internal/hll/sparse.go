package hll

import "slices"

// A run of a sparse sketch takes one of three forms, with its length and rank less one:
//
//	00llllll           up to 64 zeros
//	01llllll llllllll  more zeros
//	1rrrrrll           up to 4 registers of a rank up to 32
const (
	longZeros = 0x40
	ranked    = 0x80

	maxShortZeros = 64
	maxRankedRun  = 4
	maxSparseRank = 32
	// maxSparseSize is the default of Redis's hll-sparse-max-bytes.
	maxSparseSize = 3000
)

// readRun describes the run at the start of p, and returns its size in bytes. That is
// beyond p if the run is cut short.
func readRun(p []byte) (rank uint8, length, size int) {
	switch first := p[0]; {
	case first >= ranked:
		return first>>2%maxSparseRank + 1, int(first%maxRankedRun) + 1, 1
	case first < longZeros:
		return 0, int(first) + 1, 1
	case len(p) == 1:
		return 0, 0, 2
	}
	return 0, int(p[0]-longZeros)<<8 + int(p[1]) + 1, 2
}

func appendRun(dst []byte, rank uint8, length int) []byte {
	switch last := length - 1; {
	case length == 0:
		return dst
	case rank > 0:
		return append(dst, ranked|(rank-1)<<2|byte(last))
	case length > maxShortZeros:
		return append(dst, longZeros|byte(last>>8), byte(last))
	default:
		return append(dst, byte(last))
	}
}

func (r *Registers) mergeSparse(runs []byte) (ok bool) {
	register := 0
	for len(runs) > 0 {
		rank, length, size := readRun(runs)
		if size > len(runs) || register+length > registerCount {
			return false
		}
		for at := register; rank > 0 && at < register+length; at++ {
			r[at] = max(r[at], rank)
		}
		register, runs = register+length, runs[size:]
	}
	return register == registerCount
}

// addSparse splits the run of an observation's register, if the result fits a sparse sketch.
func (s *Sketch) addSparse(o Observation) (changed, fits, ok bool) {
	if o.rank > maxSparseRank {
		return false, false, true
	}
	for at, previous, first := HeaderSize, HeaderSize, 0; at < len(*s); {
		rank, length, size := readRun((*s)[at:])
		if first+length <= o.register {
			at, previous, first = at+size, at, first+length
			continue
		}
		if rank >= o.rank {
			return false, true, true
		}
		var buffer [5]byte
		parts := appendRun(appendRun(appendRun(buffer[:0], rank, o.register-first), o.rank, 1), rank, first+length-o.register-1)
		if len(parts) > size && len(*s)+len(parts)-size > maxSparseSize {
			return false, false, true
		}
		*s = slices.Replace(*s, at, at+size, parts...)
		s.joinRuns(previous)
		return true, true, true
	}
	return false, false, false
}

// joinRuns makes one run of neighbours with the same rank. It looks exactly as far as
// Redis does, or the bytes would differ.
func (s *Sketch) joinRuns(at int) {
	const steps = 5
	for step := 0; step < steps && at+1 < len(*s); step++ {
		rank, length, size := readRun((*s)[at:])
		if next, more, _ := readRun((*s)[at+1:]); rank > 0 && next == rank && length+more <= maxRankedRun {
			*s = slices.Replace(*s, at, at+2, appendRun(make([]byte, 0, 1), rank, length+more)...)
		} else {
			at += size
		}
	}
}
