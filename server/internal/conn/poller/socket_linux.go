package poller

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Socket is a connection taken away from Go's runtime, which would otherwise wake a
// thread for each of its packets. It never waits.
type Socket struct {
	fd            int
	local, remote net.Addr
	readable      bool
	unsent        []byte
	attachment    *attachment // nil until it is attached
}

// FromConn closes conn and returns its socket. It returns nil, and leaves conn as it
// is, for anything but a plain socket or if no descriptor is free.
func FromConn(conn net.Conn) *Socket {
	raw := Plain(conn)
	if raw == nil {
		return nil
	}
	var err error
	s := &Socket{local: conn.LocalAddr(), remote: conn.RemoteAddr()}
	if raw.Control(func(fd uintptr) { s.fd, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }) != nil || err != nil {
		return nil
	}
	_ = conn.Close()
	return s
}

// Read asks the kernel once in a turn. If that leaves input, another turn follows.
func (s *Socket) Read(p []byte) (int, error) {
	if !s.readable {
		return 0, NoInputError{}
	}
	s.readable = false
	switch n, errno := transfer(unix.SYS_RECVFROM, s.fd, p, 0); {
	case errno == unix.EAGAIN || errno == unix.EINTR:
		return 0, NoInputError{}
	case errno != 0:
		return 0, errno
	case n == 0:
		return 0, io.EOF
	default:
		return n, nil
	}
}

// Write keeps what the socket does not take. Sending that later reports any error.
func (s *Socket) Write(p []byte) (int, error) {
	sent := 0
	if !s.Blocked() {
		sent = Send(s.fd, p)
	}
	s.unsent = append(s.unsent, p[sent:]...)
	return len(p), nil
}

// HandOff is for a handler that is about to wait in its turn. The turn keeps its
// goroutine, the poller goes on at once with another, and the socket stays attached.
func (s *Socket) HandOff() {
	if s.attachment != nil {
		p := s.attachment.poller
		p.mu.Lock()
		defer p.mu.Unlock()
		p.handOff(s.attachment)
	}
}

// Blocked reports whether written bytes have yet to be sent.
func (s *Socket) Blocked() bool { return len(s.unsent) > 0 }

// Send returns how much of p the socket took at once.
func Send(fd int, p []byte) int {
	n, _ := transfer(unix.SYS_SENDTO, fd, p, unix.MSG_NOSIGNAL)
	return n
}

// transfer does not tell Go's scheduler of the call, which cannot block. It
// would take a send of some length for a blocked one, and start another thread.
func transfer(call uintptr, fd int, p []byte, flags uintptr) (int, syscall.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

// ToConn gives a detached socket back to Go's runtime. The caller must send
// unsent before anything else.
func (s *Socket) ToConn() (conn net.Conn, unsent []byte) {
	return &fileConn{os.NewFile(uintptr(s.fd), "socket"), s.local, s.remote}, s.unsent
}

// fileConn is a socket that Go's runtime watches again. net.FileConn would need a second
// descriptor, and so could fail.
type fileConn struct {
	*os.File
	local, remote net.Addr
}

// Read reports a deadline as the net.Error that TLS survives.
func (r *fileConn) Read(p []byte) (int, error) {
	n, err := r.File.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

func (*fileConn) isPlain() {}

func (r *fileConn) LocalAddr() net.Addr { return r.local }

func (r *fileConn) RemoteAddr() net.Addr { return r.remote }

// CloseWrite tells the client that nothing more will come.
func (r *fileConn) CloseWrite() error {
	raw, err := r.SyscallConn()
	if err != nil {
		return err
	}
	failed := raw.Control(func(fd uintptr) { err = unix.Shutdown(int(fd), unix.SHUT_WR) })
	return errors.Join(failed, err)
}
