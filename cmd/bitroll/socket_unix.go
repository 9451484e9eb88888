//go:build unix

package main

import (
	"io/fs"
	"net"
	"syscall"
)

const errRefused = syscall.ECONNREFUSED

// createSocket sets the mode through the umask: before a chmod, anyone could
// connect. Nothing else in the process is creating files yet.
func createSocket(path string, mode fs.FileMode) (net.Listener, error) {
	defer syscall.Umask(syscall.Umask(int(fs.ModePerm &^ mode)))
	return net.Listen("unix", path)
}
