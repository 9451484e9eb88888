package main

import (
	"math"
	"math/bits"
	"time"
)

// mantissaBits keeps a bucket's width under 2% of its value.
const mantissaBits = 7

// A histogram counts durations by their bit length and leading bits.
type histogram [(64 - mantissaBits) << mantissaBits]int64

func (h *histogram) record(d time.Duration) {
	shift := max(bits.Len64(uint64(d))-mantissaBits, 0)
	h[shift<<mantissaBits|int(d>>shift)]++
}

func (h *histogram) merge(other *histogram) {
	for i, n := range other {
		h[i] += n
	}
}

func (h *histogram) count() (total int64) {
	for _, n := range h {
		total += n
	}
	return total
}

// percentile returns the duration that p percent of the records do not exceed.
func (h *histogram) percentile(p float64) time.Duration {
	rank := int64(math.Ceil(float64(h.count()) * p / 100))
	bucket := 0
	for ; rank > h[bucket]; bucket++ {
		rank -= h[bucket]
	}
	shift, mantissa := bucket>>mantissaBits, bucket&(1<<mantissaBits-1)
	return time.Duration(mantissa+1)<<shift - 1
}
