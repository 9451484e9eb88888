package checkin

import (
	"runtime"

	"github.com/bitroll/bitroll/bitmap/internal/parallel"
)

// inParallel splits 0 to n-1 into stretches of at least grain, one for each core
// at most, and waits for work to finish them all.
func inParallel(n, grain int, work func(from, to int)) {
	parts := min(n/grain, runtime.GOMAXPROCS(0))
	if parts < 2 {
		work(0, n)
		return
	}
	parallel.Each(parts, func(i int) { work(n*i/parts, n*(i+1)/parts) })
}
