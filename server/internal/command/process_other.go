//go:build !linux

package command

import "time"

func residentBytes() (bytes int64, known bool) { return 0, false }

func processorTime() (system, user time.Duration, known bool) { return 0, 0, false }
