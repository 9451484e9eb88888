//go:build unix

package conn

import (
	"net"
	"syscall"

	"github.com/bitroll/bitroll/server/internal/conn/poller"
)

// eagerWriter writes what a socket takes without blocking.
type eagerWriter struct {
	raw syscall.RawConn
	// The callback and its data are fields so that a write allocates nothing.
	attempt func(fd uintptr) bool
	data    []byte
	sent    int
}

// newEagerWriter returns nil for anything but a plain socket.
func newEagerWriter(socket net.Conn) *eagerWriter {
	raw := poller.Plain(socket)
	if raw == nil {
		return nil
	}
	w := &eagerWriter{raw: raw}
	w.attempt = func(fd uintptr) bool {
		w.sent = poller.Send(int(fd), w.data)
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
