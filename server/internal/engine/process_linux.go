package engine

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

func processStats() ProcessStats {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return ProcessStats{}
	}
	var mapped, resident int64
	var usage syscall.Rusage
	if _, err := fmt.Sscan(string(statm), &mapped, &resident); err != nil || syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return ProcessStats{}
	}
	return ProcessStats{
		Known: true, ResidentBytes: resident * int64(os.Getpagesize()),
		SystemTime: time.Duration(usage.Stime.Nano()), UserTime: time.Duration(usage.Utime.Nano()),
	}
}
