package poller

import (
	"net"
	"syscall"
)

// Plain returns the descriptor of a plain socket, and nil for anything else. A
// wrapper may expose the descriptor too, but using that would bypass the wrapper.
func Plain(conn net.Conn) syscall.RawConn {
	switch conn.(type) {
	case *net.TCPConn, *net.UnixConn, interface{ isPlain() }:
		if raw, err := conn.(syscall.Conn).SyscallConn(); err == nil {
			return raw
		}
	}
	return nil
}
