//go:build !amd64 || purego

package bitmap

// Without vector code, the portable loops do all the work.

func vectorCountCommon(_, _ []byte) (count, done int) { return 0, 0 }

func vectorApply(_ rule, _, _, _ []byte) (done int) { return 0 }

func vectorMark(_ *block, _ array) (done int) { return 0 }

func vectorMerge(_ *arrayMerger, _ rule, _, _ array) (result array, done bool) { return nil, false }

func vectorOrFour(_, _, _, _, _ []byte) (done int) { return 0 }
