package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// whyNoMemory is the reason to skip rows that need anonymousMemory: here, none.
const whyNoMemory = ""

// dieWithParent covers the exits that run no deferred call, such as SIGKILL.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// cpuTime includes the process's children, in which Redis rewrites its log.
func cpuTime(pid int) (time.Duration, error) {
	paths, err := filepath.Glob("/proc/[0-9]*/stat")
	if err != nil {
		return 0, err
	}
	var total time.Duration
	for _, path := range paths {
		line, err := os.ReadFile(path)
		if err != nil {
			continue // that process has just ended
		}
		stat, err := parseStat(string(line))
		if err != nil {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
		if stat.pid == pid || stat.parent == pid {
			total += stat.cpu
		}
	}
	return total, nil
}

type processStat struct {
	pid, parent int
	cpu         time.Duration // user and system time, with that of children already waited for
}

func parseStat(line string) (processStat, error) {
	const tick = time.Second / 100
	// The second field is a name in brackets, and may hold spaces and brackets itself.
	pid, _, _ := strings.Cut(line, " ")
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if len(fields) < 15 {
		return processStat{}, fmt.Errorf("too few fields in %q", line)
	}
	var numbers [6]int
	for i, text := range append([]string{pid, fields[1]}, fields[11:15]...) {
		var err error
		if numbers[i], err = strconv.Atoi(text); err != nil {
			return processStat{}, err
		}
	}
	ticks := numbers[2] + numbers[3] + numbers[4] + numbers[5]
	return processStat{pid: numbers[0], parent: numbers[1], cpu: time.Duration(ticks) * tick}, nil
}

// anonymousMemory is the resident bytes that no file backs, and so the kernel cannot drop.
func anonymousMemory(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(status, []byte("RssAnon:"))
	var kib int64
	if _, err := fmt.Sscan(string(rest), &kib); err != nil {
		return 0, fmt.Errorf("reading RssAnon: %w", err)
	}
	return kib << 10, nil
}
