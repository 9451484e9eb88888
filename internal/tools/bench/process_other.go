//go:build !linux

package main

import (
	"errors"
	"syscall"
	"time"
)

const whyNoMemory = "needs Linux"

func dieWithParent() *syscall.SysProcAttr { return nil }

// cpuTime is always zero, which the table shows as not measured.
func cpuTime(int) (time.Duration, error) { return 0, nil }

func anonymousMemory(int) (int64, error) { return 0, errors.ErrUnsupported }
