//go:build unix

package server

import (
	"net"
	"syscall"
)

// eagerWriter writes what a socket takes without blocking.
type eagerWriter struct {
	raw syscall.RawConn
	// The callback and its data are fields so that a write allocates nothing.
	attempt func(fd uintptr) bool
	data    []byte
	sent    int
}

// newEagerWriter returns nil for anything but a plain socket. A wrapper may
// expose the descriptor too, but writing to that would bypass the wrapper.
func newEagerWriter(socket net.Conn) *eagerWriter {
	var plain syscall.Conn
	switch s := socket.(type) {
	case *net.TCPConn:
		plain = s
	case *net.UnixConn:
		plain = s
	default:
		return nil
	}
	raw, err := plain.SyscallConn()
	if err != nil {
		return nil
	}
	w := &eagerWriter{raw: raw}
	w.attempt = func(fd uintptr) bool {
		n, _ := syscall.Write(int(fd), w.data)
		w.sent = max(n, 0)
		return true
	}
	return w
}

// write returns how much of p was sent. It leaves errors for the ordinary write
// of the rest to report.
func (w *eagerWriter) write(p []byte) int {
	if w == nil {
		return 0
	}
	w.data, w.sent = p, 0
	_ = w.raw.Write(w.attempt)
	w.data = nil
	return w.sent
}
