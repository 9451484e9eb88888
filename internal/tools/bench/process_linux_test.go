package main

import (
	"testing"
	"time"
)

func TestParseStatSkipsTheName(t *testing.T) {
	got, err := parseStat("42 (a) b (c) S 7 42 42 0 -1 4194304 90 0 0 0 100 20 3 4 20 0 1 0\n")
	if want := (processStat{42, 7, 1270 * time.Millisecond}); got != want || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
