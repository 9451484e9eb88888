package poller

import (
	"errors"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// idleAfter is how long a poller of a few sockets waits for input before it ends.
	idleAfter = 10 * time.Millisecond
	// spinFor is how long a busy poller looks for input before it sleeps. Waking a
	// thread takes a good part of that, much of it on the sender's core.
	spinFor = 40 * time.Microsecond
)

// epoll finds the sockets that have input.
type epoll struct {
	fd     int
	spins  bool // there is another core for input to come from
	busy   bool // the last wait was short
	events []unix.EpollEvent
}

func newEpoll() (*epoll, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return &epoll{fd: fd, spins: runtime.GOMAXPROCS(0) > 1, events: make([]unix.EpollEvent, 256)}, err
}

func (e *epoll) add(fd int) error {
	return unix.EpollCtl(e.fd, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)})
}

// remove fails only for a socket that is not there.
func (e *epoll) remove(fd int) { _ = unix.EpollCtl(e.fd, unix.EPOLL_CTL_DEL, fd, nil) }

func (e *epoll) close() { _ = unix.Close(e.fd) }

// wait returns no events after idleAfter. Otherwise it returns those of all the
// sockets, of which there are at most so many, so that they share one sync.
func (e *epoll) wait(sockets int) []unix.EpollEvent {
	if sockets > len(e.events) {
		e.events = make([]unix.EpollEvent, 2*sockets)
	}
	start := time.Now()
	for e.busy && time.Since(start) < spinFor {
		n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(e.fd), uintptr(unsafe.Pointer(&e.events[0])), uintptr(len(e.events)), 0, 0, 0)
		if errno == 0 && n > 0 {
			return e.events[:n]
		}
	}
	for {
		n, err := unix.EpollWait(e.fd, e.events, int(idleAfter.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			e.busy = e.spins && time.Since(start) < 2*spinFor
			return e.events[:max(n, 0)]
		}
	}
}
