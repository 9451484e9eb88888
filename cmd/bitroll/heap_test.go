package main

import "testing"

func TestGarbageIsAFifthOfALargeHeap(t *testing.T) {
	for live, want := range map[uint64]int{0: 800, 32 << 20: 100, 64 << 20: 50, 1 << 30: 20} {
		if got := (heap{live: live}).gcPercent(); got != want {
			t.Errorf("with %d live bytes: %d%%, want %d%%", live, got, want)
		}
	}
}
