package checkin

import (
	"runtime"
	"sync"
)

// inParallel splits 0 to n-1 into stretches of at least grain, one for each core
// at most, and waits for work to finish them all.
func inParallel(n, grain int, work func(from, to int)) {
	parts := min(n/grain, runtime.GOMAXPROCS(0))
	if parts < 2 {
		work(0, n)
		return
	}
	panics := make([]any, parts)
	var group sync.WaitGroup
	for i := range parts {
		group.Go(func() {
			defer func() { panics[i] = recover() }()
			work(n*i/parts, n*(i+1)/parts)
		})
	}
	group.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause) // A piece.Fault must reach the store, which recovers it.
		}
	}
}
