//go:build unix

package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// abortOnCrash makes a panic or a lack of memory end the process with SIGABRT.
// Go would exit with status 2, which service managers and scripts take for a
// wrong call that is not worth repeating.
func abortOnCrash() {
	debug.SetTraceback("crash")
	if os.Getenv("GOTRACEBACK") != "crash" {
		// A core file would hold the password, and writing it would delay the restart.
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	}
}
