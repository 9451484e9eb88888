package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	heapInterval = 100 * time.Millisecond
	// Garbage may grow to a fifth of the live heap, or to minGarbage if that is more.
	// Go's default, as much again as is live, would double the memory budget. The
	// heap has few pointers, so collecting more often costs little.
	garbagePercent = 20
	minGarbage     = 32 << 20
	// After restTicks intervals with hardly any allocation, free memory goes back to the system.
	restTicks     = 5
	restingGrowth = 64 << 10
	worthFreeing  = 4 << 20
)

// paceCollector keeps the process's memory close to its live heap until ctx ends.
// That is a setting of the whole process, so the server package leaves it alone.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	var percent, resting int
	var before heap
	for tick := time.Tick(heapInterval); ; {
		now := readHeap()
		if wanted := now.gcPercent(); wanted > percent+percent/8 || wanted < percent-percent/8 {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		if resting++; now.allocated-before.allocated > restingGrowth {
			resting = 0
		}
		if resting == restTicks && now.resident-min(now.resident, now.live) > max(worthFreeing, now.live/50) {
			debug.FreeOSMemory()
		}
		before = now
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// heap describes Go's heap, in bytes.
type heap struct {
	live      uint64 // at the last collection
	resident  uint64 // live, garbage or free, but not returned to the system
	allocated uint64 // since the start
}

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) uint64 { return samples[i].Value.Uint64() }
	return heap{live: value(0), allocated: value(1), resident: value(2) + value(3)}
}

func (h heap) gcPercent() int {
	const smallest = 4 << 20 // Go reckons with at least this much.
	return int(max(garbagePercent, 100*minGarbage/max(h.live, smallest)))
}
