// Package parallel spreads the parts of one job over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every part from 0 to parts-1, and waits for them all. A
// panic, such as a piece.Fault that the store must recover, reaches the caller.
func Each(parts int, work func(part int)) {
	var taken atomic.Int64
	var failure atomic.Pointer[any]
	var group sync.WaitGroup
	for range min(parts, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			for part := taken.Add(1) - 1; part < int64(parts); part = taken.Add(1) - 1 {
				work(int(part))
			}
		})
	}
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
