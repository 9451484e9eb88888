//go:build unix && !linux

package poller

import "syscall"

// Send returns how much of p the socket took at once.
func Send(fd int, p []byte) int {
	n, _ := syscall.Write(fd, p)
	return max(n, 0)
}
