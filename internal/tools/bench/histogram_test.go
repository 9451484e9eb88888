package main

import (
	"testing"
	"time"
)

func TestPercentilesAreAtMostTwoPercentHigh(t *testing.T) {
	for _, step := range []time.Duration{1, time.Microsecond, time.Minute} {
		var halves [2]histogram
		for i := range 1000 {
			halves[i%2].record(time.Duration(i+1) * step)
		}
		halves[0].merge(&halves[1])
		for _, p := range []float64{1, 50, 99, 100} {
			exact := time.Duration(p*10) * step
			if got := halves[0].percentile(p); got < exact || got > exact+exact/50 {
				t.Errorf("p%v = %v, want %v", p, got, exact)
			}
		}
	}
}
