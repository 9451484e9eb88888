//go:build !unix

package conn

import "net"

// eagerWriter sends nothing here: sockets have no non-blocking write.
type eagerWriter struct{}

func newEagerWriter(net.Conn) *eagerWriter { return nil }

func (*eagerWriter) write([]byte) int { return 0 }
