package command

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// residentBytes includes the pages of the database file that are mapped at present.
func residentBytes() (bytes int64, known bool) {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, false
	}
	var mapped, resident int64
	_, err = fmt.Sscan(string(statm), &mapped, &resident)
	return resident * int64(os.Getpagesize()), err == nil
}

func processorTime() (system, user time.Duration, known bool) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Stime.Nano()), time.Duration(usage.Utime.Nano()), err == nil
}
